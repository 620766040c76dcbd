import { TurnlogError } from '#contracts';
import type { Copy, Proposed } from '#conversation';
import type { Conversation } from '../core/index.js';

/** A fork goes in as one append, so that it is never half there. That append is held in memory. */
const maxForkLength = 256 * 1024 * 1024;

/** Gives the copies their text. Undefined if the source erases anything meanwhile, since they may then hold it. */
export async function readCopies(
  source: Conversation,
  copies: readonly Copy[],
): Promise<Proposed[] | undefined> {
  const { lastErasure } = source;
  const contents = source.contents.scan(copies.flatMap((copy) => ('reads' in copy ? copy.reads : [])));
  const events: Proposed[] = [];
  let length = 0;
  for (const copy of copies) {
    if (!('reads' in copy)) {
      events.push(copy);
      continue;
    }
    const { value: original } = await contents.next();
    if (source.lastErasure !== lastErasure) return undefined;
    if (!original) throw new TypeError(`Event ${copy.reads} has no content to copy.`);
    length += original.json.length;
    if (length > maxForkLength)
      throw new TurnlogError(
        'too_large',
        'The fork would hold over 256 Mi characters. Fork at an earlier turn.',
      );
    events.push(copy.make(original));
  }
  return events;
}
