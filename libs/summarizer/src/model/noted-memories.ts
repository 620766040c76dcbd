import type { NotedMemory } from '#conversation';
import { forbiddenIn } from '../content/check-summary.js';
import { fold } from '../languages/lexicon.js';
import { quotableRange } from '../memories/quotable-range.js';
import type { SourcePassage, SummaryTask } from '../ports/summarizer.js';
import { bringsNewDetails } from '../memories/paraphrase.js';
import type { ClaimedMemory } from './read-answer.js';
import { patternOf } from './verify-quotes.js';

const maxMemories = 40;
const longestParaphrase = 200;
const longestAttribute = 40;

/** A roll-up reads only notes, in which a quote proves nothing. */
export function asksForMemories({ wantsMemories, passages }: SummaryTask): boolean {
  return wantsMemories === true && passages.some(({ role }) => role === 'user');
}

/** The model's memories that a user really said, in the source's own spelling. The others are dropped. */
export function verifyMemories(task: SummaryTask, claims: readonly ClaimedMemory[]): NotedMemory[] {
  const verified = new Map<string, NotedMemory>();
  for (const claim of claims.slice(0, maxMemories)) {
    const said = locate(claim, task.passages);
    if (!said || forbiddenIn(task, said.quote) !== undefined) continue;
    const { quote, source } = said;
    const key = `${source.turn} ${quote}`;
    if (!verified.has(key)) verified.set(key, { quote, turn: source.turn, ...remarksOf(claim, said, task) });
  }
  return [...verified.values()].sort((a, b) => a.turn - b.turn);
}

interface Said {
  readonly quote: string;
  readonly source: SourcePassage;
}

/** Models miscount turns, so the claimed one is only tried first. */
function locate(claim: ClaimedMemory, passages: readonly SourcePassage[]): Said | undefined {
  const pattern = patternOf(claim.quote);
  const sources = passages
    .filter(({ role }) => role === 'user')
    .sort((a, b) => Number(b.turn === claim.turn) - Number(a.turn === claim.turn));
  for (const source of sources) {
    const match = pattern.exec(source.text);
    if (!match || !/\p{L}/u.test(match[0])) continue;
    const range = quotableRange(source.text, { start: match.index, end: match.index + match[0].length });
    if (range) return { quote: source.text.slice(range.start, range.end), source };
  }
  return undefined;
}

/** The model's own words about a quote. Each is dropped by itself where it fails its check. */
function remarksOf(
  claim: ClaimedMemory,
  { quote, source }: Said,
  task: SummaryTask,
): Omit<NotedMemory, 'quote' | 'turn'> {
  const isAllowed = (text: string): boolean => text !== '' && forbiddenIn(task, text) === undefined;
  const paraphrase = (claim.paraphrase ?? '').replaceAll(/[\s\u0085]+/g, ' ').trim();
  const isFaithful =
    paraphrase.length <= longestParaphrase &&
    !bringsNewDetails(paraphrase, `${source.speaker ?? ''} ${quote}`);
  const attribute = fold(claim.attribute ?? '')
    .replaceAll(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
  const hasAttribute = isAllowed(attribute) && attribute.length <= longestAttribute;
  return {
    ...(isAllowed(paraphrase) && isFaithful && { paraphrase }),
    ...(hasAttribute && { attribute }),
    ...(hasAttribute && claim.replaces && { replaces: true }),
  };
}
