import assert from 'node:assert/strict';
import { correctionsInForce, hasMemoryOn, isSourceOf, mayBeMemory, textsLent } from '../model/lending.js';
import type { Text } from '../model/text.js';
import type { Version } from '../model/version.js';
import type { World } from '../world/world.js';

interface Borrowing {
  /** The conversation that the prompt was built from. */
  readonly version: Version;
  readonly start: number;
  /** The words of the prompt that do not stand in that conversation. */
  readonly words: readonly string[];
  readonly parts: readonly { kind: string; memoryId?: string; conversationId?: string }[];
  readonly hasQuery: boolean;
}

/** All that a prompt holds from elsewhere was lent to it while it was built. Answers the texts that it may have used. */
export function expectLent(world: World, borrowing: Borrowing): Text[] {
  const { ledger } = world;
  const { version, start, words, parts, hasQuery } = borrowing;
  const { chat, userId } = version;
  const user = { tenant: chat.tenant, userId: userId! };
  const borrows = userId !== undefined && hasMemoryOn(ledger, version, start, 'some');
  const standing = borrows ? textsLent(ledger, user, start, 'some') : [];
  const foreign = standing.filter((text) => text.chat.family !== chat.family);
  // Its own statements may stand beside an older memory that they update. Those of its source and forks never do.
  const lent = [...foreign, ...standing.filter((text) => text.chat === chat)];

  const memories = parts.flatMap(({ memoryId }) => {
    if (memoryId === undefined) return [];
    const sources = lent.filter((text) => isSourceOf(memoryId, text));
    assert(sources.length > 0, `The prompt holds ${memoryId}, which is not lent to it.`);
    assert(sources.every(mayBeMemory), `${memoryId} is a memory, and not the user's words.`);
    return sources;
  });
  const recalledFrom = parts.flatMap(
    ({ kind, conversationId }) => (kind === 'recalled' && conversationId) || [],
  );
  assert(hasQuery || recalledFrom.length === 0, 'The prompt recalls other conversations, with no query.');
  // A part does not name a source that was deleted just as the prompt was answered.
  const recalled = foreign.filter(
    ({ chat: source }) =>
      hasQuery && (recalledFrom.includes(source.conversationId) || source.latest.isDeleted),
  );

  const borrowed = [...memories, ...recalled];
  const isOwn = (text: Text) => text.chat === chat;
  assert(
    borrowed.length === 0 || !borrowed.every(isOwn),
    'The prompt borrows its own words, and they update nothing.',
  );
  for (const word of words) {
    const isLent = borrowed.some((text) => text.readAt(start)?.includes(word));
    assert(isLent, `The prompt holds ${word}, which neither stands in its conversation nor is lent to it.`);
  }
  const corrections = borrows ? correctionsInForce(ledger, user, start) : [];
  for (const { text, by } of corrections) {
    if (!memories.some(({ origin }) => origin === text) || corrections.some((later) => later.text === by))
      continue;
    assert(words.includes(by.word), `The prompt holds ${text.word} without ${by.word}, which corrects it.`);
  }

  if (memories.some(({ sent }) => sent.role === 'user')) world.count('a prompt holds a quoted memory');
  if (memories.some(({ sent }) => sent.role === 'assertion'))
    world.count('a prompt holds an asserted memory');
  if (recalledFrom.length > 0) world.count('a prompt recalls another conversation');
  if (borrows) countWithdrawals(world, borrowing, lent);
  return borrowed;
}

/** Counts why texts that the conversation's last prompt could use are no longer lent, to show that runs get there. */
function countWithdrawals(world: World, { version, start }: Borrowing, lent: readonly Text[]) {
  const withdrawn = version.chat.prompts.at(-1)?.borrowed.filter((text) => !lent.includes(text)) ?? [];
  for (const cause of new Set(withdrawn.map((text) => causeOfWithdrawal(world, version, text, start))))
    world.count(`a prompt follows a source that was ${cause}`);
  if (withdrawn.length > 0 && world.scheduler.now < world.projectionsLagUntil)
    world.count('a prompt follows its sources while the projections lag');
}

function causeOfWithdrawal({ ledger }: World, borrower: Version, text: Text, start: number) {
  const source = text.chat.since(start)[0]!;
  if (source.isDeleted) return 'deleted';
  if (text.isErased) return 'erased';
  if (ledger.userLogs.some(({ forgotten }) => forgotten.some((entry) => entry.text === text.origin)))
    return 'forgotten';
  if (source.userId !== borrower.userId) return 'reassigned';
  if (!source.turns.has(text.turn!)) return 'rewound';
  return source.messages.includes(text) ? 'switched off' : 'edited';
}
