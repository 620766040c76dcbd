import assert from 'node:assert/strict';
import type { MemoryOperation } from '#memory';
import type { Version } from '../model/version.js';
import { wordsIn } from '../model/words.js';
import type { World } from '../world/world.js';
import { type Action, firstFit, type Request } from './request.js';

/** Reads the present, or the past version that is given. */
function read(
  operation: MemoryOperation,
  past: Version | undefined,
  expectFit: (answer: any, version: Version, start: number) => void,
): Request {
  return {
    operation,
    fields: { atRevision: past?.revision },
    refusals: ({ revision }) => [past && past.revision > revision && 'invalid_request'],
    check(answer, { start, versions }) {
      if (past && versions.some(({ chat }) => chat !== past.chat)) return;
      const candidates = past ? [past] : versions.filter(({ exists }) => exists);
      firstFit(candidates, (version) => expectFit(answer, version, start));
    },
  };
}

/** Promise 1: each message once, in order, as it was sent, but for what has been erased. */
export const readTurns = (past?: Version) =>
  read('listTurns', past, ({ turns, revision }, version, start) => {
    assert.equal(revision, version.revision);
    assert.deepEqual(
      turns.map(({ turn }: any) => turn),
      [...version.turns.keys()],
    );
    for (const { turn, messages } of turns) {
      const left = messages.map(({ message }: any) => JSON.stringify(message));
      for (const text of version.turns.get(turn)!) {
        const allowed = text.readSince(start);
        if (left.length > 0 && allowed.includes(left[0])) left.shift();
        else assert(allowed.includes(undefined), `Turn ${turn} has ${left[0]} for ${allowed.join(' or ')}.`);
      }
      assert.deepEqual(left, [], `Turn ${turn} has messages that it should not.`);
    }
  });

const readPins = (past?: Version) =>
  read('listPins', past, ({ pins }, version) => {
    assert.equal(pins.length, version.pins.size);
    for (const [place, [id, { word, isErased }]] of [...version.pins].entries()) {
      assert.equal(pins[place].pinId, version.publicId('pin', id));
      assert(isErased || pins[place].text.includes(word) || version.chat.erasureRevision > version.revision);
    }
  });

export const readSummaries = (past?: Version) =>
  read('listSummaries', past, ({ summaries }, version) => {
    assert.equal(summaries.length, version.summaries.size);
    for (const [place, { id, status, revisions }] of [...version.summaries.values()].entries()) {
      const listed = summaries[place];
      assert.deepEqual(
        [listed.summaryId, listed.summaryRevision],
        [version.publicId('sum', id), revisions.length],
      );
      if (status !== 'doubtful')
        assert.equal(listed.status, status, `${listed.summaryId} should be ${status}.`);
      if (!listed.erased) assert.equal(wordsIn(listed.text).at(-1), revisions.at(-1)!.word);
      else assert(version.chat.erasureRevision > 0, `${listed.summaryId} has lost its text.`);
    }
  });

export const verify = (): Request => ({
  operation: 'verify',
  fields: {},
  check: ({ ok, firstBadEvent }) => assert(ok, `Verification failed: ${JSON.stringify(firstBadEvent)}`),
});

export const readState: Action = ({ random }, seen) => {
  const past = random.chance(0.4) ? random.any(seen.chat.versions.filter(({ exists }) => exists)) : undefined;
  return random.oneOf(readTurns, readTurns, readSummaries, readSummaries, readPins, verify)(past);
};

/** The projections must have caught up: it names every conversation that stood from the asking to the answer. */
export const listConversations = ({ ledger }: World, { chat: { tenant } }: Version): Request => ({
  operation: 'listConversations',
  fields: {},
  creates: true,
  check({ conversations }, { start }) {
    const listed = conversations.map(({ conversationId }: any) => conversationId);
    for (const chat of ledger.chats.filter((known) => known.tenant === tenant)) {
      const stood = ledger.since(chat, start).every(({ exists }) => exists);
      assert(!stood || listed.includes(chat.conversationId), `The list lacks ${chat.conversationId}.`);
    }
    for (const conversationId of listed) {
      const isKnown = ledger.chats.some((chat) => chat.isAt({ tenant, conversationId }));
      assert(isKnown, `The list has ${conversationId}, which is no conversation of this tenant.`);
    }
  },
});

/** Like every answer, these must hold no erased word. */
export const browse: Action = ({ random }, seen) => {
  const word = random.any(seen.chat.texts)?.word || 'harbour';
  return random.oneOf<Request>(
    { operation: 'listEvents', fields: {} },
    { operation: 'listRepairs', fields: {} },
    { operation: 'listCases', fields: {} },
    { operation: 'getConversation', fields: {} },
    { operation: 'drift', fields: {} },
    { operation: 'searchConversation', fields: { query: `${word} approval` } },
  );
};
