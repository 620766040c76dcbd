import type { ConversationStreams, Projections, UserKey } from '#store';
import {
  type Conversation,
  type Conversations,
  inBatches,
  Locks,
  type Ports,
  unlessDeleted,
  userIdOf,
} from '../../core/index.js';
import { restMs, type SharedIndex } from '../../recall/shared-index.js';
import { type Lender, readLender } from '../sources/lender.js';
import type { StatementIndex } from '../sources/statement-index.js';
import { MemorySet } from './memory-set.js';

const memberBytes = 256;

export interface Services {
  readonly ports: Ports;
  readonly conversations: Conversations;
  readonly statements: StatementIndex;
}

/** A conversation that the catalog lists for the user. It may have user memory off, or no longer be theirs. */
interface Member {
  readonly streams: ConversationStreams;
  /** The catalog's batch in which it last changed. */
  readonly batch: number;
}

/**
 * What one user's conversations and log lend, as this instance last read them. The catalog tells what to read again,
 * so keeping up costs what has changed. It may lag, so a prompt checks what it takes against the logs: see `refresh`.
 */
export class RememberedUser {
  private readonly members = new Map<number, Member>();
  private readonly lenders = new Map<number, Lender>();
  private readonly unread = new Set<number>();
  /** Streams whose text an erasure has dropped, and that have not been read since. */
  private readonly dropped = new Map<number, ConversationStreams>();
  private readonly logs = new Map<number, ConversationStreams>();
  private readonly locks = new Locks<'read'>();
  private lastBatch = -1;
  private lenderBytes = 0;
  private set?: MemorySet;

  constructor(
    private readonly services: Services,
    private readonly key: UserKey,
    /** The tenant's setting. */
    private readonly isOnByDefault: boolean,
    readonly index: SharedIndex,
  ) {}

  get memories(): MemorySet {
    if (this.set) return this.set;
    const lenders = [...this.lenders.values()];
    return (this.set = new MemorySet(
      lenders.flatMap(({ mentions }) => mentions),
      lenders.flatMap(({ forgotten }) => forgotten),
    ));
  }

  get bytes(): number {
    return memberBytes * (1 + this.members.size) + this.lenderBytes + this.index.byteLength;
  }

  /** False while `memories` lacks those of a stream that has just had an erasure. `refresh` reads them. */
  get isWhole(): boolean {
    return this.dropped.size === 0;
  }

  lender(streamId: number): Lender | undefined {
    return this.lenders.get(streamId);
  }

  /**
   * Reads what the catalog says has changed. Only where it `isCaughtUp` can it tell that a conversation has gone.
   * The conversation `except` changes with each of its own prompts, and is read when another needs it.
   */
  follow(
    projections: Projections,
    { isCaughtUp, except }: { isCaughtUp: boolean; except?: number },
  ): Promise<void> {
    return this.locks.run('read', async () => {
      this.note(await projections.changesOfUser({ ...this.key, afterBatch: this.lastBatch }));
      if (isCaughtUp && (await projections.countOfUser(this.key)) !== this.members.size) {
        const all = await projections.changesOfUser({ ...this.key, afterBatch: -1 });
        const listed = new Set(all.map(({ streams }) => streams.events.id));
        for (const id of this.members.keys()) if (!listed.has(id)) this.forget(id);
        this.note(all);
      }
      const unread = [...this.unread].filter((id) => id !== except);
      await this.readAll(unread.flatMap((id) => this.members.get(id)?.streams ?? []));
    });
  }

  /** `log` is what the user's id led to a moment ago. Another that is known has been deleted, or is newer still. */
  followLog(log: Conversation | undefined): Promise<void> {
    return this.locks.run('read', async () => {
      const id = log?.streams.events.id;
      for (const [known, streams] of this.logs) if (known !== id) await this.readAgain(streams);
      if (!log) return;
      this.logs.set(id!, log.streams);
      if ((this.lenders.get(id!)?.revision ?? 0) < log.state.head.revision) await this.read(log);
    });
  }

  /** Asks the logs of these conversations, or of all that lend, and reads those that have changed. */
  async refresh(streamIds: Iterable<number> = this.lenders.keys()): Promise<void> {
    const known = [...streamIds].flatMap((id) => (this.logs.has(id) ? [] : (this.lenders.get(id) ?? [])));
    const streams = known.map(({ conversation }) => conversation.streams);
    const revisions = known.length > 0 ? await this.services.ports.store.log.lastRevisions(streams) : [];
    const changed = streams.filter((_, at) => revisions[at] !== known[at]!.revision);
    if (changed.length === 0 && this.isWhole) return;
    await this.locks.run('read', () => this.readAll(changed));
  }

  /** Lets go of all that was made from a stream's text. It is read again on the next use. */
  dropText(streamId: number): void {
    const lender = this.lenders.get(streamId);
    if (!lender) return;
    // What a log has forgotten holds no text, and must stay forgotten for a prompt that is being built.
    const forgetting = { ...lender, revision: 0, mentions: [], named: new Map() };
    this.replace(streamId, this.logs.has(streamId) ? forgetting : undefined);
    this.dropped.set(streamId, lender.conversation.streams);
  }

  private note(changes: readonly Member[]): void {
    for (const member of changes) {
      const { id } = member.streams.events;
      if (this.members.get(id)?.batch !== member.batch) this.unread.add(id);
      this.members.set(id, member);
      this.lastBatch = Math.max(this.lastBatch, member.batch);
    }
  }

  private forget(streamId: number): void {
    this.members.delete(streamId);
    this.unread.delete(streamId);
    this.replace(streamId, undefined);
  }

  private async readAll(streams: readonly ConversationStreams[]): Promise<void> {
    await inBatches(streams, (each) => this.readAgain(each));
    await inBatches([...this.dropped.values()], (each) => this.readAgain(each));
  }

  private async readAgain(streams: ConversationStreams): Promise<void> {
    await this.read(await this.services.conversations.at(streams));
  }

  /** An erasure while it reads may have taken some of the text, so it then reads again. */
  private async read(conversation: Conversation): Promise<void> {
    const { id } = conversation.streams.events;
    let lender: Lender | undefined;
    for (let lastErasure = -1; lastErasure !== conversation.lastErasure;) {
      ({ lastErasure } = conversation);
      lender = await unlessDeleted(conversation, () => this.lenderOf(conversation));
    }
    this.replace(id, lender);
    this.unread.delete(id);
    this.dropped.delete(id);
    if (!lender) this.logs.delete(id);
  }

  private async lenderOf(conversation: Conversation): Promise<Lender | undefined> {
    const { ports, statements } = this.services;
    const { revision, settings, isUserLog, updatedAt } = conversation.state.head;
    const known = this.lenders.get(conversation.streams.events.id);
    // A state that was loaded again from a snapshot has not announced the erasures in that snapshot.
    const previous = known?.conversation === conversation ? known : undefined;
    if (!conversation.exists) return undefined;
    if (previous?.revision === revision) return previous;
    if (isUserLog) return readLender(conversation, { revision, found: [], previous });
    if (!(settings.userMemory ?? this.isOnByDefault) || !(await this.isUsers(conversation))) return undefined;
    if (ports.clock.now() - updatedAt >= restMs) await statements.store(conversation);
    return readLender(conversation, { revision, found: await statements.of(conversation), previous });
  }

  private async isUsers(conversation: Conversation): Promise<boolean> {
    const { tenant, userDigest } = this.key;
    const userId = await userIdOf(conversation);
    return userId !== undefined && conversation.store.directory.digest(tenant, userId).equals(userDigest);
  }

  private replace(streamId: number, lender: Lender | undefined): void {
    const before = this.lenders.get(streamId);
    if (before === lender) return;
    if (lender) this.lenders.set(streamId, lender);
    else this.lenders.delete(streamId);
    this.lenderBytes += (lender?.bytes ?? 0) - (before?.bytes ?? 0);

    const isLog = this.logs.has(streamId);
    const hasMentions = Boolean(lender?.mentions.length || before?.mentions.length);
    if (isLog || (hasMentions && lender?.mentions !== before?.mentions)) this.set = undefined;
    if (lender && !isLog) this.index.put(lender.conversation);
    else this.index.remove(streamId);
  }
}
