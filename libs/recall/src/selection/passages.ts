import type { Message } from '#messages';
import { giveWay } from '#pacing';
import type { Query } from '../keywords/query.js';
import { type Term, termsIn } from '../keywords/terms.js';
import { topicsStatedBy, topicTraitsOf } from '../keywords/traits.js';
import { foldCase, withoutAccents } from '../language/words.js';
import { isLookupPassage } from '../lookups.js';
import { piecesOf, sentencesOf } from '../text.js';

type Range = readonly [start: number, end: number];

const maxSentenceChars = 400;
/** A passage grows to this length from the sentences around it, which often hold the answer. */
const passageChars = 240;
const maxPassages = 3;
/** A further passage must score this share of the best. */
const minShare = 0.5;
const blockChars = 4_000;
const maxBlocksRead = 6;
const blocksPerStep = 32;
const maxPrefixes = 48;

export interface Sought {
  readonly query: Query;
  readonly wordWeights: ReadonlyMap<Term, number>;
  /** Whether the sentences that state a fact about the speaker come first. */
  readonly factsFirst: boolean;
}

interface Span {
  readonly start: number;
  readonly text: string;
}

/** The parts of a message that best match a query, as ascending ranges of its clean passages joined by line breaks. */
export async function bestPassages(message: Message, sought: Sought): Promise<Range[]> {
  const sentences = (await likeliestBlocks(blocksOf(message), sought.query)).flatMap(sentencesIn);
  const scores = scoresOf(sentences, sought);
  const best = [...scores.keys()].sort((a, b) => scores[b]! - scores[a]!).slice(0, maxPassages);

  const taken = new Set<number>();
  for (const at of best) {
    if (scores[at] === 0 || scores[at]! < minShare * scores[best[0]!]!) break;
    taken.add(at);
    let chars = sentences[at]!.text.length;
    for (const other of [at + 1, at - 1, at + 2]) {
      const sentence = sentences[other];
      // Blocks that were not read lie between some sentences.
      const isNear = sentence && Math.abs(sentence.start - sentences[at]!.start) <= 2 * maxSentenceChars;
      if (!isNear || chars >= passageChars) continue;
      taken.add(other);
      chars += sentence.text.length;
    }
  }
  return rangesOf(sentences.filter((_, at) => taken.has(at)));
}

/** Cuts the text into blocks, at the ends of lines where it can. Lookups are left out. */
function blocksOf({ cleanPassages }: Message): Span[] {
  const blocks: Span[] = [];
  let offset = 0;
  for (const passage of cleanPassages) {
    const { text } = passage;
    for (let from = isLookupPassage(passage) ? text.length : 0; from < text.length;) {
      const [piece = ''] = piecesOf(text.slice(from, from + blockChars + 1), blockChars);
      const lastEnd = Math.max(piece.lastIndexOf('\n'), piece.lastIndexOf('. ') + 1) + 1;
      const isCut = from + piece.length < text.length && lastEnd > blockChars / 2;
      const block = isCut ? piece.slice(0, lastEnd) : piece;
      blocks.push({ start: offset + from, text: block });
      from += block.length;
    }
    offset += text.length + 1;
  }
  return blocks;
}

/** Stemming megabytes would take seconds, so the blocks of a huge text are first tested for the starts of words. */
async function likeliestBlocks(blocks: Span[], { words }: Query): Promise<Span[]> {
  if (blocks.length <= maxBlocksRead) return blocks;
  // The last letter of a stem may not be in the word: "city" becomes "citi".
  const stems = words.flatMap(({ mainStem, otherStems }) => [mainStem ?? [], ...otherStems.keys()].flat());
  const prefixes = [...new Set(stems.map((stem) => stem.replace(/(?<=..)i$/, '')))]
    .sort((a, b) => b.length - a.length)
    .slice(0, maxPrefixes);
  const found: string[][] = [];
  for (const { text } of blocks) {
    if (found.length % blocksPerStep === blocksPerStep - 1) await giveWay();
    const plain = withoutAccents(foldCase(text));
    found.push(prefixes.filter((prefix) => plain.includes(prefix)));
  }
  const scores = scoresByRarity(found, () => 1);
  const best = [...blocks.keys()].sort((a, b) => scores[b]! - scores[a]!).slice(0, maxBlocksRead);
  return best.sort((a, b) => a - b).map((at) => blocks[at]!);
}

function sentencesIn(block: Span): Span[] {
  const sentences: Span[] = [];
  let { start } = block;
  for (const sentence of sentencesOf(block.text)) {
    for (const text of piecesOf(sentence, maxSentenceChars)) {
      sentences.push({ start, text });
      start += text.length;
    }
  }
  return sentences;
}

function scoresOf(sentences: readonly Span[], { wordWeights, factsFirst }: Sought): number[] {
  const found = sentences.map(({ text }) => [...termsIn(text)].filter((term) => wordWeights.has(term)));
  const scores = scoresByRarity(found, (term) => wordWeights.get(term)!);
  if (!factsFirst) return scores;
  const top = scores.reduce((most, score) => Math.max(most, score), 1);
  const statesFact = ({ text }: Span): boolean =>
    topicsStatedBy(topicTraitsOf([withoutAccents(text)])).length > 0;
  return sentences.map((sentence, at) => scores[at]! + (statesFact(sentence) ? top : 0));
}

/** Sums the weights of what each part has. A word on every line of a log says little about any one of them. */
function scoresByRarity<Word>(parts: readonly Word[][], weightOf: (word: Word) => number): number[] {
  const counts = new Map<Word, number>();
  for (const words of parts) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const scoreOf = (word: Word): number => weightOf(word) / Math.sqrt(counts.get(word)!);
  return parts.map((words) => words.reduce((sum, word) => sum + scoreOf(word), 0));
}

/** Joins the sentences that follow each other, and leaves out the white space at the end of each range. */
function rangesOf(sentences: readonly Span[]): Range[] {
  const joined: Span[] = [];
  for (const sentence of sentences) {
    const last = joined.at(-1);
    if (last && last.start + last.text.length === sentence.start)
      joined[joined.length - 1] = { start: last.start, text: last.text + sentence.text };
    else joined.push(sentence);
  }
  return joined
    .map(({ start, text }): Range => [start, start + text.trimEnd().length])
    .filter(([start, end]) => end > start);
}
