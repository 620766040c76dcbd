import { dateOf, dayOf } from '#conversation';
import { recalledLines, recallHeading, recallNote, type RecalledText } from '../render/v2/recall-wording.js';
import { contentOf, type RecalledMessage } from '../request.js';
import type { SentTurn, TokenMeter } from './token-meter.js';

export interface Chosen extends RecalledText {
  /** Of its lines, and of its turn number and date where it was the first to need them. */
  readonly tokens: number;
}

export interface RecallNote {
  /** Best first. */
  readonly chosen: readonly Chosen[];
  readonly text: string;
  readonly tokens: number;
}

function lineTokens({ known, plan }: TokenMeter, recalled: RecalledText): number {
  const sizes = recalled.passages ? undefined : known.recalledMessages;
  const tokens =
    sizes?.get(recalled.content) ?? plan.target.counter.countText(recalledLines(recalled, plan.tag));
  sizes?.set(recalled.content, tokens);
  return tokens;
}

function oldestFirst(chosen: readonly Chosen[]): Chosen[] {
  return chosen.toSorted(
    ({ content: a }, { content: b }) => a.turn - b.turn || a.entry.messageId - b.entry.messageId,
  );
}

/** The best messages whose lines fit. A message that comes again, whole, replaces its passages. */
function choose(meter: TokenMeter, bestFirst: readonly RecalledMessage[], roomTokens: number): Chosen[] {
  const { counter } = meter.plan.target;
  const chosen = new Map<number, Chosen & { readonly labelTokens: number }>();
  const labelled = { days: new Set<number>(), turns: new Set<number>() };
  let left = roomTokens - meter.note(`${recallHeading(meter.plan.latestSentAt)}\n`);
  for (const { revision, passages } of bestFirst) {
    const content = contentOf(meter.contents, 'message', revision);
    const earlier = chosen.get(revision);
    if (!content || (earlier && (passages || !earlier.passages))) continue;
    const textTokens = lineTokens(meter, { content, passages });
    const spare = left + (earlier?.tokens ?? 0);
    if (textTokens === 0 || textTokens > spare) continue;
    const { turn, entry } = content;
    const dateLabel = labelled.days.has(dayOf(entry.sentAt)) ? '' : `${dateOf(entry.sentAt)}\n`;
    const turnLabel = labelled.turns.has(turn) ? '' : `#${turn}`;
    const labelTokens = earlier?.labelTokens ?? counter.countText(dateLabel + turnLabel);
    const tokens = textTokens + labelTokens;
    if (tokens > spare) continue;
    chosen.set(revision, { content, passages, tokens, labelTokens });
    labelled.days.add(dayOf(entry.sentAt));
    labelled.turns.add(turn);
    left = spare - tokens;
  }
  return [...chosen.values()];
}

/** The note of the best messages that fit, by its exact count. */
export function fitRecalled(
  meter: TokenMeter,
  bestFirst: readonly RecalledMessage[],
  roomTokens: number,
): RecallNote {
  const chosen = choose(meter, bestFirst, roomTokens);
  while (chosen.length > 0) {
    const text = recallNote(oldestFirst(chosen), meter.plan.tag, meter.plan.latestSentAt);
    const tokens = meter.note(text);
    if (tokens <= roomTokens) return { chosen, text, tokens };
    for (let excess = tokens - roomTokens; excess > 0 && chosen.length > 0;) excess -= chosen.pop()!.tokens;
  }
  return { chosen, text: '', tokens: 0 };
}

/** The note's messages by turn, oldest first. The first turn is charged for the heading. */
export function recalledTurns({ chosen, tokens }: RecallNote): SentTurn[] {
  const turns = new Map<number, SentTurn>();
  let unassigned = chosen.reduce((left, own) => left - own.tokens, tokens);
  for (const {
    content: { turn, entry },
    tokens: own,
  } of oldestFirst(chosen)) {
    const { entries = [], tokens: before = 0 } = turns.get(turn) ?? {};
    const share = Math.max(-own, unassigned);
    turns.set(turn, { turn, entries: [...entries, entry], tokens: before + own + share });
    unassigned -= share;
  }
  return [...turns.values()];
}
