import { writeJson } from '#contracts';
import { type Message, parseMessage } from '#messages';
import type { History } from '../../import/formats/history.js';

export interface Question {
  readonly question: string;
  /** False for a rule that must hold whatever is asked. `question` then only names it, and is never sent. */
  readonly isAsked: boolean;
  /** Texts that a prompt must hold, sentence by sentence. */
  readonly facts: readonly string[];
  /** The texts of the messages that a prompt must hold whole. */
  readonly evidence: readonly string[];
  /** Whether the assistant wrote any of the evidence. */
  readonly isAboutAssistant?: boolean;
  /** The answer, where the evidence says it word for word. */
  readonly verbatimAnswer?: string;
  /** What a right reply says, or what it must respect. */
  readonly expected?: { readonly kind: 'answer' | 'preference'; readonly text: string };
  readonly category?: string;
  /** The time of the conversation that it opens, which gives "last week" its meaning. */
  readonly askedAt?: string;
}

/** How many unrelated turns go around a history, to push its facts into the past. */
export interface FillerLength {
  readonly turnsBefore: number;
  readonly turnsAfter: number;
}

/** A conversation to measure. One with no questions can only be replayed. */
export interface Case {
  readonly id: string;
  /** Its position among all the cases that were read, from 0. */
  readonly index: number;
  readonly history: History;
  /** How many messages each session has, where the history was given as `sessions`. */
  readonly sessionLengths?: readonly number[];
  readonly filler?: FillerLength;
  readonly questions: readonly Question[];
}

export function parsedMessages({ format, messages }: History): Message[] {
  return messages.map(({ message }, index) => parseMessage(format, writeJson(message), ['messages', index]));
}
