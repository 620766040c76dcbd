import { type ResponseOf, timeOf } from '#contracts';
import { publicId } from '#conversation';
import { giveWay } from '#pacing';
import { excerptOf, type Match, matchedWordsIn } from '#recall';
import { type Conversation, conversationIdOf } from '../core/index.js';
import { isUnerased } from './indexable.js';
import type { Found } from './recall.js';

type Answer = ResponseOf<'searchConversation'>;

const hitsPerStep = 16;

/** Reads the best matches, one at a time because any may be huge. */
export async function hitsOf(
  { matches, wordWeights, degraded }: Found,
  { limit, highlight }: { limit: number; highlight?: boolean },
): Promise<Answer> {
  const ids = new Map<Conversation, string>();
  const read: (Match<Conversation> & { hit: Answer['hits'][number] })[] = [];
  for (const match of matches.slice(0, limit)) {
    if (read.length % hitsPerStep === hitsPerStep - 1) await giveWay();
    const { source, revision, turn, score } = match;
    const content = source.exists
      ? (await source.contents.read([revision], { keep: false })).get(revision)
      : undefined;
    if (!content) continue;
    const { message, entry } = content.asMessage;
    if (!ids.has(source)) ids.set(source, await conversationIdOf(source));
    const text = await excerptOf(message, wordWeights);
    const hit = {
      conversationId: ids.get(source)!,
      turn,
      messageId: publicId(source.state, 'message', entry.messageId),
      text,
      score: Number(score.toPrecision(6)),
      sentAt: timeOf(entry.sentAt),
      ...(highlight && { matchedWords: matchedWordsIn(text, wordWeights) }),
    };
    read.push({ ...match, hit });
  }
  // An erasure may have come while the search ran.
  const standing = read.filter(
    ({ source, revision, holder }) => source.exists && isUnerased(source, revision, holder),
  );
  return { hits: standing.map(({ hit }) => hit), ...(degraded && { degraded }) };
}
