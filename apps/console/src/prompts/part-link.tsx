import type { ReactNode } from 'react';
import { useChat } from '../api/chat.js';
import type { Receipt } from '../api/types.js';
import { hrefOf, type Route } from '../navigation/route.js';
import { count, historyRange, turnRange } from '../ui/format.js';
import { partNames } from './budget-bar.js';

type Part = Receipt['parts'][number];

interface Described {
  readonly words: ReactNode;
  readonly route?: Route;
}

/** A memory, or a message of another conversation. Its turn numbers are not this conversation's. */
export function isFromElsewhere({ kind, conversationId, firstTurn }: Part): boolean {
  // Once its source is deleted, a recalled part has neither that conversation's id nor its turns.
  return (
    kind === 'memory' || conversationId !== undefined || (kind === 'recalled' && firstTurn === undefined)
  );
}

/** One part of a prompt, linked to what it was made from. `at` is the revision at which a recorded prompt was built. */
export function PartLink({ part, at }: { part: Part; at?: number }): ReactNode {
  const { conversationId, userId } = useChat().conversation;
  const { kind, tokens } = part;
  const { words, route } = isFromElsewhere(part)
    ? describeForeign(part, userId)
    : describeOwn(part, conversationId, at);
  const content = (
    <>
      <i data-kind={kind} /> {words} {tokens > 0 && <span className="muted">· {count(tokens, 'token')}</span>}
    </>
  );
  return route ? <a href={hrefOf(route)}>{content}</a> : <span>{content}</span>;
}

function describeOwn(part: Part, conversation: string, at: number | undefined): Described {
  const { kind, firstTurn, lastTurn, summaryId, summaryRevision } = part;
  const range =
    firstTurn !== undefined && lastTurn !== undefined && historyRange({ ...part, firstTurn, lastTurn });
  const words = {
    ...partNames,
    pin: 'Pin',
    document: 'Document',
    summary: `Summary r${summaryRevision} of ${range}`,
    recalled: `Recalled ${range}`,
    turns: `Verbatim ${range}`,
    omitted: `Omitted ${range}`,
  }[kind];
  if (kind === 'pin') return { words, route: { conversation, view: 'pins', at } };
  if (!range) return { words };
  const target: Route = summaryId
    ? { view: 'summaries', summary: summaryId, summaryRevision }
    : { turn: firstTurn, at };
  return { words, route: { conversation, ...target } };
}

function describeForeign(part: Part, userId: string | undefined): Described {
  const { kind, conversationId, memoryId, firstTurn, lastTurn } = part;
  if (conversationId !== undefined) {
    const words = (
      <>
        {kind === 'memory' ? 'Memory' : 'Recalled'} from <bdi>{conversationId}</bdi>
        {firstTurn !== undefined && lastTurn !== undefined && `, ${turnRange({ firstTurn, lastTurn })}`}
      </>
    );
    return { words, route: { conversation: conversationId, turn: firstTurn } };
  }
  if (kind !== 'memory') return { words: 'Recalled from a deleted conversation' };
  // It was asserted, or its source is deleted. A receipt does not tell which, but the memory's page does.
  return { words: 'Memory', route: userId === undefined ? undefined : { user: userId, memory: memoryId } };
}
