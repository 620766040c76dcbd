import type { MessageRef } from '#conversation';
import { sentenceAround } from '#summarizer';
import { type Content, type Conversation, isMessageEvent, scanMessages } from '../core/index.js';
import type { Phrase } from './phrase.js';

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

export async function findStanding(conversation: Conversation, phrase: Phrase): Promise<PhraseMatches> {
  return collect(scanMessages(conversation, conversation.state.transcript.standing(0)), phrase);
}

/** Searches the messages that have been edited or retracted. */
export async function findSuperseded(conversation: Conversation, phrase: Phrase): Promise<PhraseMatches> {
  const revisions = Array.from(conversation.state.transcript.numbered(0)).flatMap(
    ({ superseded = [] }) => superseded,
  );
  async function* versions(): AsyncGenerator<Content['asMessage']> {
    for await (const content of conversation.contents.scan(revisions))
      if (content && isMessageEvent(content.event)) yield content.asMessage;
  }
  return collect(versions(), phrase);
}

/** The sentence of a message that has the phrase. Undefined if the message has been erased meanwhile. */
export async function sentenceOf(
  conversation: Conversation,
  { revision }: Saying,
  phrase: Phrase,
): Promise<string | undefined> {
  const content = await conversation.contents.readOne(revision);
  for (const { text } of content?.asMessage.message.passages ?? []) {
    const match = phrase.findIn(text);
    if (match) return sentenceAround(text, match);
  }
  return undefined;
}

async function collect(
  messages: AsyncIterable<Content['asMessage']>,
  phrase: Phrase,
): Promise<PhraseMatches> {
  const found: Saying[] = [];
  let quote: string | undefined;
  for await (const { turn, entry, message } of messages) {
    for (const { text } of message.passages) {
      const match = phrase.findIn(text);
      if (!match) continue;
      found.push({ turn, messageId: entry.messageId, revision: entry.revision });
      quote ??= match.quote;
      break;
    }
  }
  return { turns: [...new Set(found.map(({ turn }) => turn))], messages: found, quote };
}
