import { countTokens, type Role } from '#messages';
import { createSummarizer } from '../create-summarizer.js';
import type { SummaryTask } from '../ports/summarizer.js';

export type Turn = readonly { role: Role; text: string; calls?: boolean; name?: string; sentAt?: string }[];

export const extractive = createSummarizer({ kind: 'extractive' });
export const unaborted = new AbortController().signal;

export function said(text: string, reply = 'Understood, I have noted that and will go on from there.'): Turn {
  return [
    { role: 'user', text },
    { role: 'assistant', text: reply },
  ];
}

/** The task of summarizing the turns as one leaf. */
export function taskOf(
  turns: readonly Turn[],
  overrides: Partial<SummaryTask> = {},
  firstTurn = 1,
): SummaryTask {
  const passages = turns.flatMap((turn, index) =>
    turn.map(({ role, text, name }) => ({ role, text, speaker: name, turn: firstTurn + index })),
  );
  return {
    passages,
    inputs: [],
    sourceTokens: passages.reduce((sum, { text }) => sum + countTokens(text) + 4, 0),
    summaryTokens: 1200,
    proseTokens: 160,
    mustInclude: [],
    mustNotInclude: [],
    ...overrides,
  };
}
