import type { Message } from '#messages';
import type { Prompt } from '../prompts/prompt.js';
import { sumOf } from '../prompts/share.js';

/** The tokens of the leading messages that are the same as in the prompt before, which a provider's cache can serve. */
export function reusedTokens(prompt: Prompt, previous: Prompt | undefined): number {
  const firstNew = prompt.messages.findIndex(({ json }, index) => json !== previous?.messages[index]?.json);
  return sumOf(firstNew < 0 ? prompt.messages : prompt.messages.slice(0, firstNew), ({ tokens }) => tokens);
}

/** Why a provider would refuse the prompt, or the model could not answer it. */
export function defectsOf({ tokens, messages }: Prompt, budget: number, request: Message): string[] {
  const defects = new Set<string>();
  if (tokens > budget) defects.add(`it has ${tokens} tokens, over the budget`);

  const awaited = new Set<string>();
  for (const { calls, results } of messages) {
    if (results.length === 0 && awaited.size > 0) defects.add('a call has no result');
    if (results.length === 0) awaited.clear();
    for (const id of results) if (!awaited.delete(id)) defects.add('a result has no call');
    for (const id of calls) awaited.add(id);
  }
  if (awaited.size > 0) defects.add('a call has no result');

  // Its parts may be joined in another way in the prompt's format, so white space is not compared.
  const isRequest = ({ role, unspacedText }: Message): boolean =>
    role === 'user' && unspacedText.includes(request.unspacedText);
  if (!messages.findLast(isRequest)) defects.add("the user's latest message is missing");
  return [...defects];
}
