import type { ReactNode } from 'react';
import { useHref } from '../navigation/route.js';
import { holdsPhrase, messagesOf } from '../prompts/prompt-body.js';
import { type PromptChoices, useNextPrompt, useAppPromptChoices } from '../prompts/use-next-prompt.js';
import { number } from '../ui/format.js';
import { Loaded } from '../ui/states.js';

/** Builds the prompt that the app would get now, and looks for the phrase in it. */
export function NextPromptCheck({ phrase }: { phrase: string }): ReactNode {
  return (
    <Loaded query={useAppPromptChoices()}>{(choices) => <Check phrase={phrase} choices={choices} />}</Loaded>
  );
}

function Check({ phrase, choices }: { phrase: string; choices: PromptChoices }): ReactNode {
  const href = useHref();
  return (
    <Loaded query={useNextPrompt(choices)} label="Building the next prompt">
      {(prompt) => {
        const holds = messagesOf(prompt).some((message) => holdsPhrase(message, phrase));
        const { tokens, budget, strategy } = prompt.receipt;
        return (
          <p className="note row" data-tone={holds ? 'good' : 'warn'} role="status">
            <span>
              The next prompt {holds ? 'holds' : 'still lacks'} <q dir="auto">{phrase}</q> ({strategy}{' '}
              strategy, {number(tokens)} of {number(budget)} tokens).
            </span>
            <a className="push" href={href({ view: 'prompts', text: phrase })}>
              Inspect the prompt
            </a>
          </p>
        );
      }}
    </Loaded>
  );
}
