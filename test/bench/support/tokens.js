import { countTokens } from 'gpt-tokenizer';
import { sum } from './timing.js';

/** What a provider adds for the role and the ends of a message. */
const tokensPerMessage = 4;

/** Counts the messages with these texts, with a tokenizer that neither system uses. */
export const tokensIn = (texts) =>
  sum(texts.map((text) => tokensPerMessage + countTokens(text, { disallowedSpecial: new Set() })));

export const tokensPerTurn = (messages) =>
  (2 * tokensIn(messages.map(({ content }) => content))) / messages.length;
