import { objectOf, parseJson, type JsonObject } from '../content/json.js';
import type { CacheMarks } from '../formats/codec/codec.js';
import { restoreMessage } from '../message.js';
import type { SentMessage, Report } from '../render/rendering.js';

function changed(
  { message, tokens, isInPlace }: SentMessage,
  change: (message: JsonObject) => JsonObject,
): SentMessage {
  const json = JSON.stringify(change(objectOf(parseJson(message.json))));
  return { message: restoreMessage(message.format, json), tokens, cacheMarks: 0, isInPlace };
}

/**
 * Keeps a prompt within the provider's limit on cache breakpoints, by keeping the latest. Breakpoints that are
 * asked for, as indexes into `pieces`, replace the stored ones.
 */
export function placeCacheMarks(
  pieces: SentMessage[],
  marks: CacheMarks,
  { wanted, tools, report }: { wanted: readonly number[]; tools: string | undefined; report: Report },
): void {
  const allowed = marks.allowedBeside(tools);
  let left = wanted.length > 0 ? 0 : allowed;
  for (let index = pieces.length - 1; index >= 0; index--) {
    const piece = pieces[index]!;
    if (piece.cacheMarks <= left) left -= piece.cacheMarks;
    else {
      pieces[index] = piece.unmarked ??= changed(piece, marks.removeFrom);
      report('cache_marks_dropped');
    }
  }
  // A system message that is empty or for one turn takes no breakpoint, so the message before it gets that.
  const markable = wanted.map((at) =>
    pieces.findLastIndex(({ isInPlace }, index) => index <= at && !isInPlace),
  );
  for (const index of [...new Set(markable)]
    .filter((at) => at >= 0)
    .reverse()
    .slice(0, allowed))
    pieces[index] = pieces[index]!.marked ??= changed(pieces[index]!, marks.addTo);
}
