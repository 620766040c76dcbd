import { invalidField, TurnlogError } from '#contracts';
import { type ConversationState, evolve, familyOf, initialState, type Recorded } from '#conversation';
import { type NewEvent, type Stream, StreamConflict } from '#store';
import { joinFamily } from '../catalog/families.js';
import { type Call, Conversations, decodeEvent, HandlesCommand, Ports } from '../core/index.js';
import { decodeReceiptEvent } from '../receipts/receipt-events.js';
import type { StreamName, Verdict } from './log-check.js';
import { readArchive } from './verify-archive.js';

/** A stream goes in as one append, so that a conversation is never half there. That append is held in memory. */
const maxArchiveBytes = 512 * 1024 * 1024;

@HandlesCommand('importArchive')
export class ImportArchiveHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
  ) {}

  async execute(call: Call<'importArchive'>): Promise<Verdict> {
    const events: Record<StreamName, NewEvent[]> = { events: [], receipts: [] };
    let bytes = 0;
    const { conversationId, verdict } = await readArchive(call.lines, {}, (stream, event) => {
      bytes += event.header.length + (event.sealed?.length ?? 0);
      if (bytes > maxArchiveBytes)
        throw new TurnlogError('too_large', 'The archive holds over 512 MiB. Move it with turnlog migrate.');
      events[stream].push(event);
    });
    const bad = verdict.firstBadEvent;
    if (bad)
      throw invalidField('archive', `revision ${bad.revision} of its ${bad.stream} is bad. ${bad.problem}`);
    if (conversationId !== call.request.conversationId)
      throw invalidField('conversationId', 'is not the id that the archive was exported with.');
    const state = foldUsable(events);

    const { streams, exists } = await this.conversations.open(call);
    if (exists && !(await this.holds(streams.events, events.events))) throw idTaken();
    // Its forks or its source may be in this store, now or later.
    await joinFamily(this.ports.store, familyOf(state), { tag: state.head.tag, streams });
    // The conversation exists once its events do, so they go last.
    await this.write(streams.receipts, events.receipts);
    await this.write(streams.events, events.events);
    return verdict;
  }

  private async write(stream: Stream, events: readonly NewEvent[]): Promise<void> {
    try {
      if (!(await this.holds(stream, events))) await this.ports.store.log.append(stream, 0, events);
    } catch (error) {
      throw error instanceof StreamConflict ? idTaken() : error;
    }
  }

  private async holds(stream: Stream, events: readonly NewEvent[]): Promise<boolean> {
    const last = events.at(-1);
    if (!last) return true;
    const [stored] = await this.ports.store.log.read(stream, {
      from: last.revision,
      limit: 1,
      sealed: false,
    });
    return stored?.hash.equals(last.hash) ?? false;
  }
}

function idTaken(): TurnlogError {
  return new TurnlogError(
    'revision_conflict',
    'conversationId: another history has this id. Import the archive into another tenant or store. Deleting that history would free the id, but cannot be undone.',
    { path: 'conversationId' },
  );
}

/** Anyone can write a sound chain, so its events must also be ones that a conversation could have had. */
function foldUsable({ events, receipts }: Record<StreamName, NewEvent[]>): ConversationState {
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
    ...(type === 'MemoryMarked' ? [data.of] : []),
  ];
  const inputs = type === 'ContentErased' ? data.receiptRevisions.flat() : [];
  return (
    numbers.every((number) => number >= 0 && number <= revision) &&
    inputs.every((number) => number >= 0 && number <= receipts)
  );
}
