import { hash } from 'node:crypto';
import { redactionMark } from '#contracts';
import { type CharRange, type Masks, masksAround } from '#conversation';
import { countTokens, type Message } from '#messages';
import type { Indexed } from '#recall';
import { findMemories, type MemoryRating, rateMemory } from '#summarizer';

/** For the name of the speaker before it, and the line break. */
const labelTokens = { said: 3, named: 7, asserted: 7 };
/** A statement with less than this beside a redaction's mark has lost what it was about. */
const fewestCharsBesideMask = 30;

/** Some of the text of one event, as it may become a memory. */
export interface Statement extends Indexed, MemoryRating {
  readonly start: number;
  readonly end: number;
  /** Of the whole text. */
  readonly textLength: number;
  readonly masks?: Masks;
  readonly text: string;
  /** Equal for one speaker's texts that differ only in case, spacing or their closing punctuation. */
  readonly key: string;
  /** As a line of a prompt. */
  readonly tokens: number;
  readonly speaker?: string;
}

/** Some formats put the user's words in one message with a tool's result. */
export function mayHoldOwnWords({ role }: Pick<Message, 'role'>): boolean {
  return role === 'user' || role === 'tool';
}

/** What the user wrote in a message, each with its place in the message's clean text. Tool results and documents are not. */
function* ownWordsIn(message: Message): Generator<{ offset: number; text: string }> {
  let offset = 0;
  for (const { role, text } of message.cleanPassages) {
    if (role === 'user') yield { offset, text };
    offset += text.length + 1;
  }
}

/** Where the user wrote exactly this in the message. */
export function rangeOfQuote(message: Message, quote: string): CharRange | undefined {
  for (const { offset, text } of ownWordsIn(message)) {
    const at = text.indexOf(quote);
    if (at >= 0) return { start: offset + at, end: offset + at + quote.length };
  }
  return undefined;
}

export function statementsIn(source: Indexed, message: Message): Statement[] {
  return [...ownWordsIn(message)].flatMap(({ offset, text }) =>
    findMemories(text)
      .filter(({ start, end }) => !isGutted(text.slice(start, end)))
      .map(({ start, end, ...rating }) =>
        quoted(source, message, { start: offset + start, end: offset + end }, rating),
      ),
  );
}

export function quoted(
  { revision, holder, turn }: Indexed,
  { cleanText, speaker }: Message,
  { start, end }: CharRange,
  rating?: MemoryRating,
): Statement {
  // A slice would keep the whole message in memory.
  const text = structuredClone(cleanText.slice(start, end));
  const { worth, subject } = rating ?? rateMemory(text);
  const tokens = countTokens(text) + labelTokens[speaker === undefined ? 'said' : 'named'];
  return {
    revision,
    holder,
    turn,
    start,
    end,
    textLength: cleanText.length,
    masks: masksAround(cleanText, { start, end }),
    text,
    key: keyOf(text, speaker),
    tokens,
    worth,
    subject,
    speaker,
  };
}

export function asserted(source: Indexed, text: string): Statement {
  const { worth, subject } = rateMemory(text);
  const tokens = countTokens(text) + labelTokens.asserted;
  return {
    ...source,
    start: 0,
    end: text.length,
    textLength: text.length,
    masks: masksAround(text, { start: 0, end: text.length }),
    text,
    key: keyOf(text),
    tokens,
    worth,
    subject,
  };
}

function keyOf(text: string, speaker = ''): string {
  const words = text.toLowerCase().replaceAll('’', "'").trim().split(/\s+/).join(' ');
  return hash('sha256', JSON.stringify([speaker, words.replace(/[.!。！]{1,3}$/, '')]), 'base64').slice(
    0,
    16,
  );
}

export function isGutted(text: string): boolean {
  return text.includes(redactionMark) && text.replaceAll(redactionMark, '').length < fewestCharsBesideMask;
}
