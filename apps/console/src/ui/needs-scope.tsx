import type { ReactNode } from 'react';
import type { Scope } from '#contracts';
import { useCan } from '../api/scopes.js';

interface NeedsScopeProps {
  readonly scope: Scope;
  /** What the operator came to do, such as "read the log". */
  readonly to: string;
  readonly children?: ReactNode;
}

/** Its children if the key has the scope, and otherwise a note that says what is missing. */
export function NeedsScope({ scope, to, children }: NeedsScopeProps): ReactNode {
  if (useCan(scope)) return children;
  return (
    <p className="note needs-scope" data-tone="plain">
      To {to}, use a key with the scope <code>{scope}</code>.
    </p>
  );
}
