import { ascending, familyOf, originOf } from '#conversation';
import { type MessageVectors, unpackVectors } from '#recall';
import { memberTagged } from '../catalog/families.js';
import { type Conversation, unseal } from '../core/index.js';

/**
 * By holder: the vectors that the originals of a fork's messages have, so that it need not embed them again. Absent
 * where the original is erased or has none yet.
 */
export async function originalVectors(
  { store, streams: { tenant }, state }: Conversation,
  model: number,
  messages: readonly { readonly holder: number }[],
): Promise<Map<number, MessageVectors['vectors']>> {
  const copies = messages
    .map(({ holder }) => ({ holder, ...originOf(state, holder) }))
    .filter(({ tag }) => tag !== state.head.tag);
  const found = new Map<number, MessageVectors['vectors']>();
  for (const tag of new Set(copies.map((copy) => copy.tag))) {
    const source = await memberTagged(store, { tenant, family: familyOf(state), tag });
    if (!source) continue;
    const holders = new Map(
      copies.filter((copy) => copy.tag === tag).map((copy) => [copy.revision, copy.holder]),
    );
    const revisions = ascending(holders.keys());
    const [stored, keys] = await Promise.all([
      store.vectors.readEach(source.events, model, revisions),
      store.keys.read(source.events, revisions),
    ]);
    for (const { revision, sealed } of stored) {
      const opened = unseal(sealed, keys.get(revision));
      if (opened) found.set(holders.get(revision)!, unpackVectors(opened.plain).vectors);
    }
  }
  return found;
}
