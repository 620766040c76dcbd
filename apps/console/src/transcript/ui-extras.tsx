import { type ReactNode, useMemo } from 'react';
import type { JsonObject } from '#client';
import { Message } from '../messages/message.js';
import type { Mark } from '../ui/marks.js';

/** The rest of a UI message repeats the model's steps, which the turn shows already. */
const uiOnlyType = /^(source|data)-/;

/** What a chat app showed that no model reads: the sources, data parts and metadata of a saved UI message. */
export function UiExtras({
  copy,
  mark,
  asJson,
}: {
  copy: JsonObject;
  mark: Mark | undefined;
  asJson: boolean;
}): ReactNode {
  const extras = useMemo(() => {
    const parts = (copy.parts as JsonObject[]).filter(({ type }) => uiOnlyType.test(String(type)));
    return parts.length > 0 || copy.metadata != null
      ? { role: 'UI only', parts, metadata: copy.metadata }
      : undefined;
  }, [copy]);
  if (asJson) return <Message message={copy} mark={mark} asJson />;
  return extras && <Message message={extras} mark={mark} />;
}
