import assert from 'node:assert/strict';
import type { NewEvent, Stream } from '#store';
import { unseal } from '../../../libs/memory/src/core/log/seal.js';
import type { World } from '../world/world.js';
import { applyBackground, type Seen } from './background.js';
import { Chat, type Version } from './version.js';
import { Words, wordsIn } from './words.js';

/** What a request does to a conversation, by the rules of the API. `events` gives it only the ids that it was given. */
export type Effect = (version: Version, events: readonly Seen[]) => void;

/**
 * The model of all conversations. It watches appends as they commit, and so learns the order in which concurrent
 * requests took effect: each request has an actor of its own. What a request did is worked out from the request.
 */
export class Ledger {
  readonly words: Words;
  readonly chats: Chat[] = [];
  /** By actor. */
  readonly effects = new Map<string, Effect>();
  /** By a summary's word: the words of the messages and the inputs that the summarizer was given. */
  readonly readBy = new Map<string, string[]>();

  constructor(private readonly world: World) {
    this.words = new Words(world.random);
  }

  /** The conversation now, which may not exist. */
  latest(conversationId: string) {
    return this.since(conversationId, Infinity)[0]!;
  }

  /** Each version that was the present one at some step from `start` on. An answer must fit one of them. */
  since(conversationId: string, start: number): Version[] {
    const versions = this.chats
      .filter((chat) => chat.conversationId === conversationId)
      .flatMap((chat) => chat.versions);
    versions.unshift(new Chat(conversationId, 0, 0).latest);
    return versions.slice(versions.findLastIndex(({ at }) => at <= start));
  }

  /** A request that is sent again after a deletion puts its words in a new conversation, where they may stand. */
  goneFrom(conversationId: string, start: number) {
    const chats = this.chats.filter((chat) => chat.conversationId === conversationId);
    return (word: string) => {
      const chat = chats.findLast(({ sealed }) => sealed.some(({ words }) => words.includes(word)));
      return (chat?.gone.get(word) ?? Infinity) <= start;
    };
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
    const streamId = (await store.directory.ofStream(stream.id))!.events.id;
    if (type === 'ConversationStarted') {
      this.chats.push(new Chat(JSON.parse(content).conversationId, streamId, scheduler.step));
      this.chats.at(-1)!.tag = data.tag;
    }
    const chat = this.chats.find((known) => known.streamId === streamId)!;
    for (const event of events) {
      chat.sealed.push({
        streamId: stream.id,
        revision: event.revision,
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
    if (stream.id !== streamId) return;

    const before = chat.latest;
    assert(!before.isDeleted, 'A deleted conversation was written to.');
    const version = before.copy(scheduler.step);
    for (const event of events) {
      version.revision = event.revision;
      version.historyRevision = event.data.historyRevision ?? version.historyRevision;
      if (event.type === 'ContentErased') chat.erasureRevision = event.revision;
      if (event.type.startsWith('Message'))
        chat.writtenAt.set(event.data.turn, { recorded: event.at, actual: scheduler.now });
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
  }
}
