import type { SourcePassage } from '../ports/summarizer.js';
import { Analysis } from '../text/analysis.js';

/** What one speaker said before another spoke: a message, or several short ones in a row. */
export interface Utterance {
  readonly messages: readonly SourcePassage[];
  /** Their texts, a line each. */
  readonly text: string;
  /** False for a model, whose "I" states no fact about anyone. */
  readonly isPerson: boolean;
}

/** An agent's turn may have thousands of messages. Its first and last say what was asked and what came of it. */
const maxUtterances = 96;

/** Short messages in a row are read as one, up to this length. */
const longestBurst = 600;

/** A model writes many times as much as it is sent. One who writes at most this many times as much is a person. */
const peerLengthRatio = { named: 4, unnamed: 2 };

/** A greeting and a name are at the start of a message. */
const greeting = /^([\p{L} ]{2,12}?),? (\p{L}{2,20})(?:[,.!]|$)/u;

/** The words of the users and the assistant, in the order said. */
export function utterancesOf(passages: readonly SourcePassage[]): Utterance[] {
  const isPeer = assistantIsPerson(passages);
  const utterances: { messages: SourcePassage[]; text: string; isPerson: boolean }[] = [];
  for (const [index, passage] of passages.entries()) {
    const { role, speaker, date, text } = passage;
    if (role !== 'user' && role !== 'assistant') continue;
    const [last, before] = [utterances.at(-1), passages[index - 1]];
    const goesOn = before?.role === role && before.speaker === speaker && before.date === date;
    if (goesOn && last?.isPerson && last.text.length + text.length < longestBurst) {
      last.messages.push(passage);
      last.text += `\n${text}`;
    } else {
      utterances.push({ messages: [passage], text, isPerson: role === 'user' || isPeer });
    }
  }
  const half = maxUtterances / 2;
  return utterances.length <= maxUtterances
    ? utterances
    : [...utterances.slice(0, half), ...utterances.slice(-half)];
}

/** A chat between two people is stored with one of them as the assistant. */
function assistantIsPerson(passages: readonly SourcePassage[]): boolean {
  if (passages.some(({ role }) => role === 'tool')) return false;
  const lengthOf = (own: SourcePassage['role']): number =>
    passages.reduce((sum, { role, text }) => sum + (role === own ? text.length : 0), 0);
  const isNamed = passages.some(({ role, speaker }) => role === 'assistant' && speaker !== undefined);
  return lengthOf('assistant') <= peerLengthRatio[isNamed ? 'named' : 'unnamed'] * lengthOf('user');
}

/** The names by which the speakers call each other, in lower case. "I agree, Mel." tells nothing by its name. */
export function namesOf(messages: readonly SourcePassage[]): Set<string> {
  const names = new Set<string>();
  for (const { speaker, text } of messages) {
    if (speaker) names.add(speaker.toLowerCase());
    const [, opener, name] = greeting.exec(text.slice(0, 40).split('\n')[0]!) ?? [];
    if (opener && name && new Analysis(opener).hasMark('smallTalk')) names.add(name.toLowerCase());
  }
  return names;
}
