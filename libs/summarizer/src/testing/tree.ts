import { constraintLine, fitConstraints } from '#conversation';
import { countTokens, type Role } from '#messages';
import { createSummarizer } from '../create-summarizer.js';
import type { SourcePassage, SourceSummary, Summarizer, SummaryTask } from '../ports/summarizer.js';

export type Turn = readonly { role: Role; text: string; calls?: boolean }[];

export const extractive = createSummarizer({ kind: 'extractive' });
export const unaborted = new AbortController().signal;

export function said(text: string, reply = 'Understood, I have noted that and will go on from there.'): Turn {
  return [
    { role: 'user', text },
    { role: 'assistant', text: reply },
  ];
}

export function passagesOf(turns: readonly Turn[], firstTurn = 1): SourcePassage[] {
  return turns.flatMap((turn, index) =>
    turn.map(({ role, text }) => ({ role, text, turn: firstTurn + index })),
  );
}

const sizes = new WeakMap<Turn, number>();

function tokensOf(turn: Turn): number {
  if (!sizes.has(turn))
    sizes.set(
      turn,
      turn.reduce((sum, { text }) => sum + countTokens(text) + 4, 0),
    );
  return sizes.get(turn) ?? 0;
}

export function taskOf(
  turns: readonly Turn[],
  overrides: Partial<SummaryTask> = {},
  firstTurn = 1,
): SummaryTask {
  return {
    passages: passagesOf(turns, firstTurn),
    inputs: [],
    sourceTokens: turns.reduce((sum, turn) => sum + tokensOf(turn), 0),
    summaryTokens: 1200,
    proseTokens: 160,
    mustInclude: [],
    mustNotInclude: [],
    ...overrides,
  };
}

/** The coarsest cover of a tree whose leaves hold 800 tokens or 16 turns, and whose roll-ups hold four summaries. */
export async function coverOf(
  turns: readonly Turn[],
  summarizer: Summarizer = extractive,
): Promise<SourceSummary[]> {
  const cover: (SourceSummary & { level: number; sourceTokens: number })[] = [];
  let first = 0;
  let tokens = 0;
  for (const [index, turn] of turns.entries()) {
    tokens += tokensOf(turn);
    if (tokens < 800 && index - first < 15 && index < turns.length - 1) continue;
    const { content } = await summarizer.summarize(
      taskOf(turns.slice(first, index + 1), {}, first + 1),
      unaborted,
    );
    cover.push({ firstTurn: first + 1, lastTurn: index + 1, content, level: 0, sourceTokens: tokens });
    [first, tokens] = [index + 1, 0];
    while (cover.at(-4)?.level === cover.at(-1)?.level) {
      const inputs = cover.splice(-4);
      const sourceTokens = inputs.reduce((sum, input) => sum + input.sourceTokens, 0);
      const rollUp = await summarizer.summarize(taskOf([], { inputs, sourceTokens }), unaborted);
      const { firstTurn, level } = inputs[0]!;
      cover.push({ firstTurn, lastTurn: index + 1, content: rollUp.content, level: level + 1, sourceTokens });
    }
  }
  return cover;
}

/** The constraint lines that a prompt has room for. */
export function promptOf(cover: readonly SourceSummary[], allowanceTokens: number): string {
  const constraints = cover.flatMap(({ content }) => content.constraints);
  return fitConstraints(
    constraints,
    allowanceTokens,
    (constraint) => countTokens(constraintLine(constraint)) + 1,
  )
    .map(constraintLine)
    .join('\n');
}
