import assert from 'node:assert/strict';
import { copyInto, type Point, turnsUpTo } from '../model/forking.js';
import type { Version } from '../model/version.js';
import type { World } from '../world/world.js';
import { type Action, firstFit } from './request.js';

/** More would leave each conversation too few requests. */
const maxAddresses = 6;

function anyPoint({ random }: World, seen: Version): Point {
  const kind = random.oneOf('all', 'all', 'turn', 'turn', 'message');
  const last = random.any(seen.messages.slice(-12));
  if (kind === 'all' || !last) return {};
  if (kind === 'turn') return { turn: random.chance(0.1) ? 0 : last.turn };
  return { turn: last.turn, messageId: seen.idOf(last) };
}

/** Forks to a new id, which the clients then use like any other, or now and then to one that may be taken. */
export const fork: Action = (world, seen) => {
  const { random, ledger, scheduler, addresses } = world;
  const { tenant } = seen.chat;
  const others = addresses.filter((address) => address.tenant === tenant && !seen.chat.isAt(address));
  const used = random.chance(0.15) || addresses.length >= maxAddresses ? random.any(others) : undefined;
  const target = used ?? { tenant, conversationId: `fork ${++world.forkIds}` };
  const point = anyPoint(world, seen);
  const askedAt = scheduler.step;
  const hasPoint = (source: Version) =>
    (point.messageId === undefined || source.chat === seen.chat) && turnsUpTo(source, point) !== undefined;
  return {
    operation: 'forkConversation',
    fields: {
      forkId: target.conversationId,
      ...(point.messageId === undefined
        ? { toTurn: point.turn }
        : { toMessageId: seen.publicId('msg', point.messageId) }),
    },
    isRepeatable: true,
    shows: target,
    refusals: (source) => [
      !hasPoint(source) && 'not_found',
      (used || source.chat !== seen.chat || seen.revision === 0) && 'revision_conflict',
    ],
    // The fork itself may be deleted before it is described.
    mayRefuse: () =>
      ledger.since(target, askedAt).some(({ isDeleted }) => isDeleted) ? 'not_found' : undefined,
    isIdle: (source) =>
      ledger.since(target, askedAt).some(({ chat }) => chat.forkedFrom?.chat === source.chat),
    effect(version, events) {
      assert(version.chat.isAt(target), 'A fork was written to another conversation.');
      const { tag } = events.at(-1)!.data.ancestors.at(-1);
      const sources = ledger
        .since(seen.chat, askedAt)
        .filter(({ exists, chat }) => exists && chat.tag === tag);
      // It may have read its source at any step since it was asked for, and each try needs a fresh copy.
      const source = firstFit(sources.toReversed(), (candidate) =>
        copyInto(version.scratch(), candidate, point, events),
      );
      copyInto(version, source, point, events);
      if (source.chat.forkedFrom) world.count('a fork of a fork');
      if (version.summaries.size > 0) world.count('a fork with summaries');
    },
    check({ forkedFrom }) {
      const { conversationId = seen.chat.conversationId } = forkedFrom;
      assert.equal(conversationId, seen.chat.conversationId, 'A fork names another source.');
      if (!addresses.includes(target)) addresses.push(target);
    },
  };
};
