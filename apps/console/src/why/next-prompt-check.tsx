import type { ReactNode } from 'react';
import { useHref } from '../navigation/route.js';
import { overBudgetText, PreviewBasis } from '../prompts/preview-basis.js';
import { promptHolds } from '../prompts/prompt-body.js';
import { type Preview, useNextPrompt } from '../prompts/use-next-prompt.js';
import { number } from '../ui/format.js';
import { Loaded } from '../ui/states.js';

/** Builds the prompt that the app would get now, and looks for each quote in it. */
export function NextPromptCheck({ quotes }: { quotes: readonly string[] }): ReactNode {
  return (
    <Loaded query={useNextPrompt()} label="Building the next prompt">
      {(preview) => (
        <div className="stack check" role="status">
          <Outcome preview={preview} quotes={quotes} />
          <PreviewBasis basis={preview.basis} />
        </div>
      )}
    </Loaded>
  );
}

function Outcome({
  preview: { basis, prompt },
  quotes,
}: {
  preview: Preview;
  quotes: readonly string[];
}): ReactNode {
  const href = useHref();
  if (!prompt) {
    return (
      <p className="note" data-tone="bad">
        The next prompt will fail. {overBudgetText(basis)}
      </p>
    );
  }
  const lacking = quotes.filter((quote) => !promptHolds(prompt, quote));
  const holds = lacking.length === 0;
  const named = holds ? quotes : lacking;
  const isExact = basis.notReproduced.length === 0;
  const { tokens, budget, strategy } = prompt.receipt;
  return (
    <p className="note row" data-tone={holds ? (isExact ? 'good' : 'plain') : 'warn'}>
      <span>
        {isExact ? 'The next prompt' : 'The preview'} {holds ? 'holds' : 'still lacks'}{' '}
        {named.map((quote, index) => (
          <span key={index}>
            <q dir="auto">{quote}</q>{' '}
          </span>
        ))}
        ({strategy} strategy, {number(tokens)} of {number(budget)} tokens).
      </span>
      <a className="push" href={href({ view: 'prompts', text: named[0] })}>
        Inspect the prompt
      </a>
    </p>
  );
}
