import { countTokens } from '#messages';
import { betweenCharacters } from '../text/sentences.js';

/** A message, or the notes on a range of turns. */
export type Source = { readonly text: string } & (
  | { readonly turn: number; readonly date?: string; readonly role: string; readonly name?: string }
  | { readonly notesOnTurns: string }
);

export interface Batch {
  /** One JSON object each, so that no text can pose as another line or as the request. */
  readonly lines: readonly string[];
  readonly tokens: number;
}

const charactersPerToken = 6;

/** Every character of the sources, in order, in batches of at most `batchTokens`. Lazy, as a source may be huge. */
export function* batchesOf(sources: readonly Source[], batchTokens: number): Generator<Batch> {
  let batch = { lines: [] as string[], tokens: 0 };
  for (const source of sources) {
    for (const { line, tokens } of linesOf(source, batchTokens)) {
      if (batch.tokens + tokens > batchTokens) {
        yield batch;
        batch = { lines: [], tokens: 0 };
      }
      batch.lines.push(line);
      batch.tokens += tokens;
    }
  }
  if (batch.lines.length > 0) yield batch;
}

function* linesOf(source: Source, batchTokens: number): Generator<{ line: string; tokens: number }> {
  let start = 0;
  let length = batchTokens * charactersPerToken;
  while (start < source.text.length) {
    const end = pieceEnd(source.text, start, length);
    const line = JSON.stringify({ ...source, text: source.text.slice(start, end) });
    const tokens = countTokens(line) + 1;
    length = Math.max(2, Math.floor(((end - start) * batchTokens * 0.9) / tokens));
    if (tokens > batchTokens && end - start > 2) continue;
    yield { line, tokens };
    start = end;
  }
}

/** After a sentence where one ends nearby, else after a word, and always between characters. */
function pieceEnd(text: string, start: number, length: number): number {
  const latest = start + length;
  if (latest >= text.length) return text.length;
  const earliest = latest - Math.min(400, Math.floor(length / 4));
  const tail = text.slice(earliest, latest);
  const afterSentence = Math.max(...['\n', '. ', '。'].map((mark) => tail.lastIndexOf(mark)));
  const boundary = afterSentence >= 0 ? afterSentence : tail.lastIndexOf(' ');
  return boundary >= 0 ? earliest + boundary + 1 : betweenCharacters(text, latest);
}
