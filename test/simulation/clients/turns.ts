import assert from 'node:assert/strict';
import type { Sent } from '../model/text.js';
import type { Version } from '../model/version.js';
import { secrets } from '../model/words.js';
import type { World } from '../world/world.js';
import type { Action, Request } from './request.js';
import { userOf } from './users.js';

function said({ ledger: { words }, conditions, random }: World, role: string): Sent {
  const isStatement = conditions.hasUsers && random.chance(role === 'user' ? 0.7 : 0.4);
  return { role, content: isStatement ? words.statement('message') : words.sentence('message') };
}

/** Nothing but a secret, so that once it is redacted its mask fits almost any message. */
function terseReply({ random }: World): Sent {
  return { role: 'assistant', content: `${random.oneOf(...secrets)}.` };
}

function call(world: World): Sent {
  const { content } = said(world, 'assistant');
  const id = `call_${world.random.between(0, 2 ** 30)}`;
  const made = {
    id,
    type: 'function',
    function: { name: 'look_up', arguments: JSON.stringify({ content }) },
  };
  return { role: 'assistant', content: null, tool_calls: [made] };
}

export const bulkRow = ' A row of the table.';

function resultOf(world: World, { tool_calls }: Sent, bulkChance = 0.15): Sent {
  const bulk = world.random.chance(bulkChance) ? bulkRow.repeat(60) : '';
  return { role: 'tool', tool_call_id: tool_calls![0]!.id, content: said(world, 'tool').content + bulk };
}

/** An agent at work, long enough to fill spans. Now and then a call gets no result. */
function toolLoop(world: World): Sent[] {
  return Array.from({ length: world.random.between(2, 6) }, () => call(world)).flatMap((made) =>
    world.random.chance(0.1) ? [made] : [made, resultOf(world, made, 0.6)],
  );
}

function newTurn(world: World): Sent[] {
  const messages = [said(world, 'user')];
  if (world.random.chance(world.conditions.longTurnShare)) return [...messages, ...toolLoop(world)];
  const shape = world.random.oneOf('reply', 'reply', 'reply', 'terse', 'tools', 'open call', 'unanswered');
  if (shape === 'tools' || shape === 'open call') messages.push(call(world));
  if (shape === 'tools') messages.push(resultOf(world, messages[1]!));
  if (shape === 'tools' || shape === 'reply') messages.push(said(world, 'assistant'));
  if (shape === 'terse') messages.push(terseReply(world));
  return messages;
}

function expecting(expected: number | undefined, version: Version) {
  return expected !== undefined && expected !== version.historyRevision && 'revision_conflict';
}

function sometimesExpected({ random }: World, seen: Version) {
  return random.chance(0.2) ? seen.historyRevision : undefined;
}

/** New turns, more of the latest, or a late or repeated result of a call that may be many turns old. */
export function append(world: World, seen: Version): Request {
  const { random } = world;
  const { longTurnShare, hasUsers } = world.conditions;
  const calls = seen.messages.filter(({ sent }) => sent.tool_calls);
  const open = calls.filter((made) => !seen.messages.some((other) => seen.callOf(other) === made));
  const summarized = calls.filter((made) =>
    [...seen.summaries.values()].some((summary) => seen.isInSpan(summary, made)),
  );
  const late = random.chance(0.3) && random.any([...open, ...summarized]);
  const turns = () =>
    Array.from({ length: random.between(1, hasUsers ? 2 : 4) }, () => newTurn(world)).flat();
  const messages = late
    ? [resultOf(world, late.sent)]
    : random.chance(0.1)
      ? [said(world, 'assistant')]
      : random.chance(longTurnShare)
        ? toolLoop(world)
        : turns();
  return appendOf(messages, userOf(world, seen), {
    expectedHistoryRevision: sometimesExpected(world, seen),
    isKeyed: random.chance(0.85),
  });
}

export function appendOf(
  messages: readonly Sent[],
  userId: string,
  { expectedHistoryRevision, isKeyed }: { expectedHistoryRevision?: number; isKeyed: boolean },
): Request {
  const lateCall = messages[0]!.tool_call_id;
  const placed = new Map<Version, number[]>();
  return {
    operation: 'appendMessages',
    fields: { messages, expectedHistoryRevision, userId },
    creates: true,
    isKeyed,
    isSentOnce: !isKeyed,
    refusals: (version) => [
      expecting(expectedHistoryRevision, version),
      lateCall !== undefined && version.turnOfCall(lateCall) === undefined && 'invalid_request',
      (version.userId ?? userId) !== userId && 'invalid_request',
    ],
    effect(version) {
      version.userId = userId;
      placed.set(version, version.append(messages));
    },
    check({ historyRevision, firstTurn, lastTurn, messageIds }) {
      const [version, turns] = [...placed].find(([{ chat }]) => messageIds[0].includes(chat.tag))!;
      assert.deepEqual(
        [historyRevision, firstTurn, lastTurn, messageIds.length],
        [version.historyRevision, turns[0], turns.at(-1), messages.length],
      );
    },
  };
}

export const edit: Action = (world, seen) => {
  const turn = world.random.any([...seen.turns.keys()]);
  return turn ? editOf(world, turn, sometimesExpected(world, seen)) : undefined;
};

export function editOf(world: World, turn: number, expectedHistoryRevision?: number): Request {
  const messages = newTurn(world);
  return {
    operation: 'editTurn',
    fields: { turn, messages, expectedHistoryRevision },
    isKeyed: true,
    refusals: (version) => [
      !version.turns.has(turn) && 'not_found',
      expecting(expectedHistoryRevision, version),
    ],
    effect(version) {
      const texts = messages.map((sent, place) => {
        const before = version.turns.get(turn)![place];
        return before?.readAt(version.at) === JSON.stringify(sent) ? before : version.text(sent, turn);
      });
      version.setTurn(turn, texts);
    },
  };
}

/** Changes one result of a turn, or cuts the turn short, and sends its other messages back as they are. */
export const editPart: Action = (world, seen) => {
  const result = world.random.any(seen.messages.filter(({ sent }) => sent.role === 'tool'));
  const turn = result?.turn ?? 0;
  const texts = seen.turns.get(turn) ?? [];
  const isIntact =
    texts.every((text) => text.readAt(seen.at) === text.json) && texts[0]?.sent.role === 'user';
  if (!result || !isIntact) return undefined;
  const place = texts.indexOf(result);
  const edited = resultOf(world, seen.callOf(result)!.sent, 0.6);
  const rest = world.random.chance(0.7) ? texts.slice(place + 1) : [];
  const messages = [...texts.slice(0, place), { sent: edited }, ...rest].map(({ sent }) => sent);
  return {
    operation: 'editTurn',
    fields: { turn, messages, expectedHistoryRevision: seen.historyRevision },
    isKeyed: true,
    refusals: (version) => [
      !version.turns.has(turn) && 'not_found',
      expecting(seen.historyRevision, version),
    ],
    effect: (version) =>
      version.setTurn(turn, [...texts.slice(0, place), version.text(edited, turn), ...rest]),
  };
};

function retractAfter(version: Version, toTurn: number) {
  // A rewind also counts as a change to the turns in its range that were retracted before.
  version.doubtOver(Array.from({ length: version.latestTurn - toTurn }, (_, index) => toTurn + 1 + index));
  for (const turn of version.turns.keys()) if (turn > toTurn) version.setTurn(turn, []);
}

export const rewind: Action = (world, seen) => {
  const toTurn = world.random.any([0, ...seen.turns.keys()].slice(-5))!;
  return rewindOf(toTurn, sometimesExpected(world, seen));
};

export function rewindOf(toTurn: number, expectedHistoryRevision?: number): Request {
  return {
    operation: 'rewind',
    fields: { toTurn, expectedHistoryRevision },
    isKeyed: true,
    refusals: (version) => [
      toTurn > 0 && !version.turns.has(toTurn) && 'not_found',
      expecting(expectedHistoryRevision, version),
    ],
    isIdle: ({ latestTurn }) => latestTurn === toTurn,
    effect: (version) => retractAfter(version, toTurn),
  };
}

/** Takes back the end of an agent's work, within one of the last turns. */
export const rewindToMessage: Action = ({ random }, seen) => {
  const last = random.any(seen.messages.slice(-12, -1));
  if (!last) return undefined;
  const turn = last.turn!;
  const texts = seen.turns.get(turn)!;
  return {
    operation: 'rewind',
    fields: {
      toMessageId: seen.publicId('msg', seen.idOf(last)!),
      expectedHistoryRevision: seen.historyRevision,
    },
    isKeyed: true,
    refusals: (version) => [
      (version.chat !== seen.chat ||
        !version.turns.has(turn) ||
        !version.messageIds.get(turn)!.includes(seen.idOf(last)!)) &&
        'not_found',
      expecting(seen.historyRevision, version),
    ],
    effect(version) {
      retractAfter(version, turn);
      version.setTurn(turn, texts.slice(0, texts.indexOf(last) + 1));
    },
  };
};

/** A chat UI sends its own copy, which no erasure has reached: as it is, with a new turn, or with one changed. */
export const resend: Action = (world, seen) => {
  const { random, conditions } = world;
  const questions = seen.messages.filter(({ sent }) => sent.role === 'user');
  const masked = questions.filter(({ turn }) => seen.turns.get(turn!)!.some(({ masks }) => masks.length > 0));
  const target = random.any(masked.length > 0 && random.chance(0.7) ? masked : questions);
  if (!target) return undefined;
  const isEditable = !target.isErased;
  const intent = random.oneOf('same', 'extend', isEditable ? 'edit and regenerate' : 'extend');
  const edited =
    intent === 'edit and regenerate' &&
    [said(world, 'user'), said(world, 'assistant')].slice(0, random.oneOf(1, 2, 2));
  const kept = edited ? seen.messages.slice(0, seen.messages.indexOf(target)) : seen.messages;
  const added = intent === 'extend' ? newTurn(world) : [];
  // With other writers about, only the expected revision says which history the copy is of.
  const isAlone = conditions.clients === 1 && !conditions.faults && !conditions.settings.retention;
  const expectedHistoryRevision = isAlone && !edited ? undefined : seen.historyRevision;
  return {
    operation: 'resendMessages',
    fields: {
      messages: [...kept.map(({ sent }) => sent), ...(edited || added)],
      expectedHistoryRevision,
    },
    refusals: (version) => [expecting(expectedHistoryRevision, version)],
    // Where the part that would line the copy up is erased.
    mayFailWith: seen.chat.erasureRevision > 0 ? ['revision_conflict'] : [],
    isIdle: () => intent === 'same',
    effect(version) {
      assert(intent !== 'same', 'An identical resend was recorded.');
      if (!edited) return void version.append(added);
      retractAfter(version, target.turn!);
      version.setTurn(
        target.turn!,
        edited.map((sent) => version.text(sent, target.turn)),
      );
    },
  };
};

export const instruct: Action = (world) => {
  const sent = said(world, 'system');
  return {
    operation: 'putConversation',
    fields: { instructions: sent.content },
    creates: true,
    isSentOnce: true,
    effect: (version) => void (version.instructions = [version.text(sent, 0)]),
  };
};

export const pin: Action = ({ random, ledger }, seen) => {
  const text = ledger.words.sentence('pin');
  const sourceTurn = random.chance(0.5) ? random.any(seen.readableTurns) : undefined;
  return {
    operation: 'addPin',
    fields: { text, sourceTurn },
    creates: true,
    isKeyed: true,
    refusals: (version) => [sourceTurn !== undefined && !version.isReadable(sourceTurn) && 'invalid_request'],
    effect: (version) =>
      version.pins.set(version.revision, version.text({ role: 'pin', content: text }, sourceTurn)),
  };
};

export const unpin: Action = ({ random }, seen) => {
  const id = random.any([...seen.pins.keys()]);
  if (!id) return undefined;
  return {
    operation: 'removePin',
    fields: { pinId: seen.publicId('pin', id) },
    isKeyed: true,
    refusals: ({ chat, pins }) => [(chat !== seen.chat || !pins.has(id)) && 'not_found'],
    effect: ({ pins }) => pins.delete(id),
  };
};
