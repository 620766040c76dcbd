import type { ReactNode } from 'react';
import { previewGaps } from '#contracts';
import { useHref } from '../navigation/route.js';
import { number } from '../ui/format.js';
import type { Preview } from './use-next-prompt.js';

type Basis = Preview['basis'];

/** What a preview was built from, and where the app's real prompt may differ. */
export function PreviewBasis({ basis: { receiptId, notReproduced } }: { basis: Basis }): ReactNode {
  const href = useHref();
  return (
    <p className="muted basis">
      {receiptId !== undefined && (
        <>
          The preview repeats the request of{' '}
          <a href={href({ view: 'prompts', receipt: receiptId })}>the last recorded prompt</a>.{' '}
        </>
      )}
      {receiptId === undefined &&
        notReproduced.length === 0 &&
        'No prompt is recorded, so the preview uses the settings. It lacks whatever the app sends with a request. '}
      {notReproduced.length > 0 && <strong>The real prompt may differ. </strong>}
      {notReproduced.map((gap) => previewGaps[gap]).join(' ')}
    </p>
  );
}

/** For a preview that has no prompt. */
export function overBudgetText({ budget, requiredTokens = 0 }: Basis): string {
  return `The instructions, tools, pins, documents and latest message need ${number(requiredTokens)} tokens, and the budget is ${number(budget)}.`;
}
