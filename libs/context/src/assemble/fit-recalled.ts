import { readableMessages, type Turn } from '#conversation';
import { dateLine, recalledLines, recallHeading } from '../render/v1/wording.js';
import type { MessageContent } from '../request.js';
import { sum } from '../sum.js';
import type { TokenMeter, SentTurn } from './token-meter.js';

function lineTokens({ known, plan }: TokenMeter, content: MessageContent): number {
  const tokens = known.recalledMessages.get(content) ?? plan.target.counter.countText(recalledLines(content));
  known.recalledMessages.set(content, tokens);
  return tokens;
}

/** The best turns that fit, oldest first. The heading is counted with the best one, and each date only once. */
export function fitRecalled(meter: TokenMeter, bestFirst: readonly Turn[], roomTokens: number): SentTurn[] {
  const { counter } = meter.plan.target;
  const chosen: SentTurn[] = [];
  const dates = new Set<string>();
  let left = roomTokens;
  for (const turn of bestFirst) {
    const entries = readableMessages(turn);
    const messages = meter.messagesOf(entries);
    const textTokens = sum(messages, (content) => lineTokens(meter, content));
    if (textTokens === 0 || textTokens > left) continue;
    const date = dateLine(messages[0]!);
    const headingTokens = chosen.length === 0 ? meter.note(`${recallHeading}\n`) : 0;
    const tokens =
      headingTokens + counter.countText(`${dates.has(date) ? '' : date}#${turn.turn}`) + textTokens;
    if (tokens > left) continue;
    chosen.push({ turn: turn.turn, entries, tokens });
    dates.add(date);
    left -= tokens;
  }
  return chosen.sort((a, b) => a.turn - b.turn);
}
