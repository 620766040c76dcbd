import { estimatedBytes, familyOf, type StatementRef } from '#conversation';
import { type Conversation, conversationIdOf } from '../../core/index.js';
import { isSameMention, type Mention, mentionsOf } from './mentions.js';
import { type NamedStatements, namedStatementsIn } from './named-statements.js';
import type { Statement } from './statement.js';
import { bytesOfStatements } from './statement-index.js';

/** A conversation that shares its memories, or a user's log, as it was read at one revision. */
export interface Lender {
  readonly conversation: Conversation;
  readonly revision: number;
  /** Absent for a user's log. */
  readonly conversationId?: string;
  readonly family: string;
  /** The same list for as long as none of them changes. */
  readonly mentions: readonly Mention[];
  readonly forgotten: readonly StatementRef[];
  readonly named: NamedStatements;
  readonly bytes: number;
}

/** `previous` is the same stream at an earlier revision, with nothing erased since. */
export async function readLender(
  conversation: Conversation,
  { revision, found, previous }: { revision: number; found: readonly Statement[]; previous?: Lender },
): Promise<Lender> {
  const { state } = conversation;
  const named = await namedStatementsIn(conversation, previous?.named);
  const mentions = await mentionsOf(conversation, found, [...named.values()].flat());
  const before = previous?.mentions;
  const isSame =
    before?.length === mentions.length && before.every((each, at) => isSameMention(each, mentions[at]!));
  return {
    conversation,
    revision,
    conversationId: state.head.isUserLog ? undefined : await conversationIdOf(conversation),
    family: familyOf(state),
    mentions: isSame ? before : mentions,
    forgotten: [...state.memoryEvents.ascending()].flatMap(({ type, data }) =>
      type === 'MemoryForgotten' ? data.statements : [],
    ),
    named,
    bytes: estimatedBytes(state) + 2 * bytesOfStatements(mentions),
  };
}
