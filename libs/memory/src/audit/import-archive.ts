import { invalidField, TurnlogError } from '#contracts';
import { type ConversationState, evolve, familyOf, initialState, type Recorded } from '#conversation';
import { type EventLog, type NewEvent, type Stream, StreamConflict } from '#store';
import { joinFamily } from '../catalog/families.js';
import { type Call, type Conversation, Conversations, decodeEvent, HandlesCommand } from '../core/index.js';
import { decodeReceiptEvent } from '../receipts/receipt-events.js';
import type { StreamName, Verdict } from './log-check.js';
import { readArchive } from './verify-archive.js';

/** A stream goes in as one append, so that a conversation is never half there. That append is held in memory. */
const maxArchiveBytes = 512 * 1024 * 1024;

/** Where an archive is to go. */
interface Target {
  readonly path: 'conversationId' | 'userId';
  readonly id: string;
  readonly open: () => Promise<Conversation>;
}

@HandlesCommand('importArchive')
export class ImportArchiveHandler {
  constructor(private readonly conversations: Conversations) {}

  execute(call: Call<'importArchive'>): Promise<Verdict> {
    const open = (): Promise<Conversation> => this.conversations.open(call);
    return importArchive(call.lines, { path: 'conversationId', id: call.request.conversationId, open });
  }
}

@HandlesCommand('importMemories')
export class ImportMemoriesHandler {
  constructor(private readonly conversations: Conversations) {}

  execute({ caller, request, lines }: Call<'importMemories'>): Promise<Verdict> {
    const open = (): Promise<Conversation> =>
      this.conversations.openLog({ tenant: caller.tenant, id: request.userId, owner: 'user' });
    return importArchive(lines, { path: 'userId', id: request.userId, open });
  }
}

async function importArchive(
  lines: AsyncIterable<string> | undefined,
  { path, id, open }: Target,
): Promise<Verdict> {
  const events: Record<StreamName, NewEvent[]> = { events: [], receipts: [] };
  let bytes = 0;
  const { conversationId, verdict } = await readArchive(lines, {}, (stream, event) => {
    bytes += event.header.length + (event.sealed?.length ?? 0);
    if (bytes > maxArchiveBytes)
      throw new TurnlogError('too_large', 'The archive holds over 512 MiB. Move it with turnlog migrate.');
    events[stream].push(event);
  });
  const bad = verdict.firstBadEvent;
  if (bad)
    throw invalidField('archive', `revision ${bad.revision} of its ${bad.stream} is bad. ${bad.problem}`);
  if (conversationId !== id) throw invalidField(path, 'is not the id that the archive was exported with.');
  const state = foldUsable(events, path === 'userId');

  const { store, streams, exists } = await open();
  if (exists && !(await holds(store.log, streams.events, events.events))) throw idTaken(path);
  // Its forks or its source may be in this store, now or later.
  if (!state.head.isUserLog) await joinFamily(store, familyOf(state), { tag: state.head.tag, streams });
  try {
    // The conversation exists once its events do, so they go last.
    for (const name of ['receipts', 'events'] as const)
      if (!(await holds(store.log, streams[name], events[name])))
        await store.log.append(streams[name], 0, events[name]);
  } catch (error) {
    throw error instanceof StreamConflict ? idTaken(path) : error;
  }
  return verdict;
}

async function holds(log: EventLog, stream: Stream, events: readonly NewEvent[]): Promise<boolean> {
  const last = events.at(-1);
  if (!last) return true;
  const [stored] = await log.read(stream, {
    from: last.revision,
    limit: 1,
    sealed: false,
  });
  return stored?.hash.equals(last.hash) ?? false;
}

function idTaken(path: Target['path']): TurnlogError {
  return new TurnlogError(
    'revision_conflict',
    `${path}: another history has this id. Import the archive into another tenant or store. Deleting that history would free the id, but cannot be undone.`,
    { path },
  );
}

/** Anyone can write a sound chain, so its events must also be ones that a conversation could have had. */
function foldUsable(
  { events, receipts }: Record<StreamName, NewEvent[]>,
  isUserLog: boolean,
): ConversationState {
  const state = initialState();
  try {
    receipts.forEach(decodeReceiptEvent);
    for (const event of events.map(decodeEvent)) {
      if (!isPlausible(event, receipts.length))
        throw new RangeError(`Event ${event.revision} is out of range.`);
      evolve(state, event);
    }
  } catch {
    throw invalidField('archive', 'has events that this release cannot read.');
  }
  if (events[0]?.type !== 'ConversationStarted' || state.head.deleted)
    throw invalidField('archive', 'holds no conversation.');
  if (isUserLog !== Boolean(state.head.isUserLog))
    throw invalidField(
      'archive',
      isUserLog
        ? "is a conversation's, and not of a user's memories."
        : "is of a user's memories, and not a conversation's.",
    );
  return state;
}

/** Each turn takes an event, so no number in an event can exceed its revision. */
function isPlausible({ type, data, revision }: Recorded, receipts: number): boolean {
  const numbers = [
    ...('turn' in data ? [data.turn ?? 0] : []),
    ...('lastTurn' in data ? [data.firstTurn, data.lastTurn] : []),
    ...('missingTurns' in data ? data.missingTurns.flat() : []),
    ...(type === 'ContentErased' ? [...data.turns, ...data.revisions].flat() : []),
    ...(type === 'ConversationForked'
      ? data.ancestors.flatMap((shared) => [shared.turn, shared.revision])
      : []),
    ...('of' in data ? [data.of] : []),
  ];
  const inputs = type === 'ContentErased' ? data.receiptRevisions.flat() : [];
  return (
    numbers.every((number) => number >= 0 && number <= revision) &&
    inputs.every((number) => number >= 0 && number <= receipts)
  );
}
