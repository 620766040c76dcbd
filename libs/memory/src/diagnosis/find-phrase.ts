import type { MessageRef } from '#conversation';
import { sentenceAround } from '#summarizer';
import { type Content, type Conversation, isMessageEvent, scanMessages } from '../core/index.js';

export interface Saying extends MessageRef {
  /** The event that holds the message's text. */
  readonly revision: number;
}

export interface PhraseMatches {
  readonly turns: number[];
  readonly messages: Saying[];
  /** The phrase as it first stands in the turns. */
  readonly quote?: string;
}

/** The caller types the phrase from memory, so letter case, spacing and the kind of quotation mark do not matter. */
export function patternOf(phrase: string): RegExp {
  const source = phrase
    .trim()
    .replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replaceAll(/['‘’]/g, "['‘’]")
    .replaceAll(/["“”]/g, '["“”]')
    .replaceAll(/\s+/g, '\\s+');
  return new RegExp(source, 'iu');
}

export async function findStanding(conversation: Conversation, pattern: RegExp): Promise<PhraseMatches> {
  return collect(scanMessages(conversation, conversation.state.transcript.standing(0)), pattern);
}

/** Searches the messages that have been edited or retracted. */
export async function findSuperseded(conversation: Conversation, pattern: RegExp): Promise<PhraseMatches> {
  const revisions = Array.from(conversation.state.transcript.numbered(0)).flatMap(
    ({ superseded = [] }) => superseded,
  );
  async function* versions(): AsyncGenerator<Content['asMessage']> {
    for await (const content of conversation.contents.scan(revisions))
      if (content && isMessageEvent(content.event)) yield content.asMessage;
  }
  return collect(versions(), pattern);
}

/** The sentence of a message that has the phrase. Undefined if the message has been erased meanwhile. */
export async function sentenceOf(
  conversation: Conversation,
  { revision }: Saying,
  pattern: RegExp,
): Promise<string | undefined> {
  const content = await conversation.contents.readOne(revision);
  for (const { text } of content?.asMessage.message.passages ?? []) {
    const match = pattern.exec(text);
    if (match) return sentenceAround(text, { start: match.index, end: match.index + match[0].length });
  }
  return undefined;
}

async function collect(
  messages: AsyncIterable<Content['asMessage']>,
  pattern: RegExp,
): Promise<PhraseMatches> {
  const found: Saying[] = [];
  let quote: string | undefined;
  for await (const { turn, entry, message } of messages) {
    for (const { text } of message.passages) {
      const [match] = pattern.exec(text) ?? [];
      if (match === undefined) continue;
      found.push({ turn, messageId: entry.messageId, revision: entry.revision });
      quote ??= match;
      break;
    }
  }
  return { turns: [...new Set(found.map(({ turn }) => turn))], messages: found, quote };
}
