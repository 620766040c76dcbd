import assert from 'node:assert/strict';
import type { NewEvent, Stream } from '#store';
import { unseal } from '../../../libs/memory/src/core/log/seal.js';
import type { World } from '../world/world.js';
import { applyBackground, type Seen } from './background.js';
import { expectNothingRevived } from './forking.js';
import { type Address, Chat, type IndexKind } from './chat.js';
import type { Version } from './version.js';
import { isWordOf, isSecret, Words, wordsIn } from './words.js';

/** What a request does to a conversation, by the rules of the API. `events` gives it only the ids that it was given. */
export type Effect = (version: Version, events: readonly Seen[]) => void;

/**
 * The model of all conversations. It watches appends as they commit, and so learns the order in which concurrent
 * requests took effect: each request has an actor of its own. What a request did is worked out from the request.
 */
export class Ledger {
  readonly words: Words;
  readonly chats: Chat[] = [];
  /** Each holds what was asserted and forgotten for one user, until that user is deleted. */
  readonly userLogs: Chat[] = [];
  /** Each time that a tenant's default for `userMemory` was stored, newest last. */
  readonly defaults: { tenant: string; userMemory: boolean; at: number }[] = [];
  /** By actor. */
  readonly effects = new Map<string, Effect>();
  /** By a summary's word: the words of the messages and the inputs that the summarizer was given. */
  readonly readBy = new Map<string, string[]>();
  /** The model holds what a sweep does to conversations, and nothing of its own log. */
  private readonly sweepStreams = new Set<number>();

  constructor(private readonly world: World) {
    this.words = new Words(world.random);
  }

  /** The conversation now, which may not exist. */
  latest(address: Address) {
    return this.since(address, Infinity)[0]!;
  }

  /** Each version that was the present one at some step from `start` on. An answer must fit one of them. */
  since(address: Address, start: number): Version[] {
    const versions = this.chats.filter((chat) => chat.isAt(address)).flatMap((chat) => chat.versions);
    versions.unshift(new Chat(address, 0, 0).latest);
    return versions.slice(versions.findLastIndex(({ at }) => at <= start));
  }

  /** With the conversation itself. */
  familyOf({ family }: Chat) {
    return this.chats.filter((chat) => chat.family === family);
  }

  /** The conversations and users' logs of a tenant. */
  streamsOf(tenant: string) {
    return [...this.chats, ...this.userLogs].filter((chat) => chat.tenant === tenant);
  }

  /**
   * Whether a word is one that no answer at this address may hold: it was erased, or is kept only by another
   * tenant or by the rest of the family. A request that is sent again after a deletion puts its words in a new
   * conversation, where they may stand.
   */
  goneFrom(address: Address, start: number) {
    const own = this.since(address, start).flatMap(({ exists, chat }) => (exists ? chat : []));
    const mayShow = (chat: Chat) =>
      own.length === 0 || own.some((asked) => asked === chat || asked.family !== chat.family);
    return (word: string) => {
      const holders = [...this.chats, ...this.userLogs].filter((chat) => chat.hasHeld(word));
      const sources = holders.filter(mayShow);
      const isKept = (chat: Chat) =>
        chat.tenant === address.tenant && (chat.gone.get(word) ?? Infinity) > start;
      return holders.length > 0 && !sources.some(isKept);
    };
  }

  observeRecord(id: string, { userMemory }: { userMemory?: boolean }) {
    if (userMemory !== undefined)
      this.defaults.push({ tenant: id, userMemory, at: this.world.scheduler.step });
  }

  observeIndex(kind: IndexKind, stream: Stream, segment: Omit<Chat['indexes'][0], 'kind'>) {
    const chat = this.chats.find(({ streamId }) => streamId === stream.id);
    chat?.indexes.push({ ...segment, kind });
    this.world.count(`stored ${kind}`);
  }

  async observe(stream: Stream, appended: readonly NewEvent[]) {
    const { scheduler, store } = this.world;
    const events = appended.map(({ revision, type, header, sealed, key }): Seen & { by: string } => ({
      revision,
      type,
      ...JSON.parse(header.toString()),
      content: sealed ? unseal(sealed, [key!])!.plain.toString() : '',
    }));
    const [{ by, type, data, content }] = events as [(typeof events)[0]];
    if (data.isSweep) this.sweepStreams.add(stream.id);
    if (this.sweepStreams.has(stream.id)) return this.world.note(`${by} commits ${stream.id} ${type}`);
    const streams = (await store.directory.ofStream(stream.id))!;
    const streamId = streams.events.id;
    if (type === 'ConversationStarted') {
      const address = { tenant: streams.tenant, conversationId: JSON.parse(content).conversationId };
      const started = Object.assign(new Chat(address, streamId, scheduler.step), { tag: data.tag });
      (data.isUserLog ? this.userLogs : this.chats).push(started);
    }
    const chat = this.streamsOf(streams.tenant).find((known) => known.streamId === streamId);
    if (!chat) {
      assert.equal(type, 'ConversationDeleted', 'A stream begins without its first event.');
      this.world.note(`${by} deletes the empty stream ${stream.id}`);
      return this.world.count('an erasure stops a fork that is being made');
    }
    for (const event of events) {
      chat.sealed.push({
        streamId: stream.id,
        revision: event.revision,
        type: event.type,
        words: wordsIn(event.content),
        at: scheduler.step,
      });
      this.world.note(
        `${by} commits ${stream.id}/${event.revision} ${event.type} ${JSON.stringify(event.data)}`,
      );
      this.world.count(event.type);
      for (const field of ['span', 'lateResults'])
        if (event.data[field]) this.world.count(`${event.type} with ${field}`);
    }
    if (stream.id !== streamId) {
      const words = events.flatMap((event) => wordsIn(event.content));
      const copied = words.filter((word) => !isWordOf('input', word) && !isSecret(word));
      return assert.deepEqual(copied, [], 'A receipt holds a copy of text, which its erasure would miss.');
    }

    const before = chat.latest;
    assert(!before.isDeleted, 'A deleted conversation was written to.');
    const version = before.copy(scheduler.step);
    for (const event of events) {
      version.revision = event.revision;
      version.historyRevision = event.data.historyRevision ?? version.historyRevision;
      if (event.type === 'ContentErased') chat.erasureRevision = event.revision;
      if (event.type.startsWith('Message'))
        version.writtenAt.set(event.data.turn, { recorded: event.at, actual: scheduler.now });
    }
    if (by === 'system') applyBackground(this.world, version, events);
    else this.effects.get(by)!(version, events);
    for (const event of events) {
      const ids = version.messageIds.get(event.data.turn) ?? [];
      if (event.type === 'MessageAppended') version.messageIds.set(event.data.turn, [...ids, event.revision]);
      if ('keptMessages' in event.data)
        version.messageIds.set(event.data.turn, ids.slice(0, event.data.keptMessages));
    }
    const [was, is] = [before.messages, version.messages];
    if (!version.isDeleted && (was.length !== is.length || was.some((text, place) => text !== is[place]))) {
      assert.equal(version.historyRevision, before.historyRevision + 1, 'The history changed uncounted.');
    }
    chat.versions.push(version);
    if (type === 'ConversationStarted' && chat.forkedFrom) expectNothingRevived(chat);
  }
}
