import assert from 'node:assert/strict';
import type { Seen } from './background.js';
import type { Chat } from './chat.js';
import type { Text } from './text.js';
import type { Summary, Version } from './version.js';
import { isWordOf, wordsIn } from './words.js';

/** The messages that a fork takes, by turn. Undefined where the version has no such point. */
export function turnsUpTo(source: Version, { turn = source.latestTurn, messageId }: Point) {
  const place = messageId === undefined ? Infinity : (source.messageIds.get(turn)?.indexOf(messageId) ?? -1);
  if (place < 0 || (turn > 0 && !source.turns.has(turn))) return undefined;
  const turns = [...source.turns].filter(([number]) => number <= turn);
  return new Map(turns.map(([number, texts]) => [number, number < turn ? texts : texts.slice(0, place + 1)]));
}

/** With neither field, a fork takes all. */
export interface Point {
  readonly turn?: number;
  readonly messageId?: number;
}

/** Makes `fork` the copy of `source` up to the point. Throws unless the events hold just that. */
export function copyInto(fork: Version, source: Version, point: Point, events: readonly Seen[]) {
  const turns = turnsUpTo(source, point);
  assert(turns, 'A fork was made at a point that its source does not have.');
  const { userId, userMemory, writtenAt } = source;
  assert.deepEqual(
    profileIn(events),
    { userId, userMemory },
    "A fork's user or setting is not its source's.",
  );
  Object.assign(fork, { userId, userMemory, writtenAt: new Map(writtenAt) });
  const copier = new Copier(fork, source);
  fork.instructions = source.instructions.map((text) => copier.copy(text, source.messageIds.get(0)!.at(-1)));
  for (const [turn, texts] of turns)
    fork.turns.set(
      turn,
      texts.map((text) => copier.copy(text, source.idOf(text))),
    );
  expectSameText([...fork.instructions, ...fork.messages], events);
  const leftOut = source.messages.find((text) => !copier.copies.has(text));
  copier.copyPins(leftOut, eventsOf(events, 'PinAdded'));
  copier.copySummaries(leftOut, eventsOf(events, 'SummaryPublished'));

  // A pin or a summary may name a turn that was retracted, and no number is given out twice.
  fork.issuedTurn = Math.max(
    fork.latestTurn,
    ...Array.from(fork.pins.values(), ({ turn }) => turn ?? 0),
    ...Array.from(fork.summaries.values(), ({ lastTurn }) => lastTurn),
  );
  const { chat } = fork;
  chat.family = source.chat.family;
  chat.forkedFrom = { chat: source.chat, lastTurn: fork.issuedTurn };
  chat.erasureRevision = source.chat.erasureRevision && fork.revision;
  for (const [word, at] of source.chat.gone) if (at <= source.at) chat.gone.set(word, fork.at);
  for (const { text, at } of source.chat.marks) {
    const copy = copier.copies.get(text);
    if (copy && at <= source.at) chat.marks.push({ text: copy, at: fork.at });
  }
}

/** For a new fork, which may have read its source before an erasure that has since been acknowledged. */
export function expectNothingRevived(chat: Chat) {
  const revived = chat.sealed.flatMap(({ words }) => words).filter((word) => chat.family.redacted.has(word));
  assert.deepEqual(revived, [], 'A fork holds text whose redaction was acknowledged before it was written.');
  expectNotOutlivingUser(chat);
}

/** A fork that was being made while its user was erased must go with its source, or never be written. */
export function expectNotOutlivingUser(chat: Chat) {
  const source = chat.forkedFrom?.chat;
  if (!source?.isErasedWithUser || !chat.latest.exists) return;
  const { userId } = source.versions.findLast(({ exists }) => exists)!;
  const isUsers = chat.versions.every((version) => !version.exists || version.userId === userId);
  assert(!isUsers, `${chat.conversationId} is a fork that outlived the erasure of its user.`);
}

function eventsOf(events: readonly Seen[], ...types: string[]) {
  return events.filter(({ type }) => types.includes(type));
}

function profileIn(events: readonly Seen[]) {
  const [assigned] = eventsOf(events, 'UserAssigned');
  return {
    userId: (assigned && JSON.parse(assigned.content).userId) ?? undefined,
    userMemory: eventsOf(events, 'SettingsChanged')[0]?.data.settings.userMemory,
  };
}

function expectSameText(texts: readonly Text[], events: readonly Seen[]) {
  const held = eventsOf(events, 'MessageAppended').map(({ revision, content }) => {
    const masked = eventsOf(events, 'ContentMasked').find(({ data }) => data.of === revision);
    return `${revision} ${wordsIn(masked?.content ?? content).join()} ${(masked?.content ?? content).includes('[redacted]')}`;
  });
  const expected = texts.map((text) => {
    const json = text.readAt(text.madeAt) ?? '';
    return `${text.revision} ${wordsIn(json).join()} ${json.includes('[redacted]')}`;
  });
  assert.deepEqual(held.sort(), expected.sort(), "A fork's messages are not those of its source.");
}

class Copier {
  /** By the source's text. */
  readonly copies = new Map<Text, Text>();

  constructor(
    private readonly fork: Version,
    private readonly source: Version,
  ) {}

  copy(text: Text, revision?: number) {
    const { fork, source } = this;
    const copy = Object.assign(fork.text(text.sent, text.turn), { origin: text.origin, copiedTo: revision });
    if (text.erasedAt <= source.at) copy.erasedAt = fork.at;
    for (const { secret, at } of text.masks) if (at <= source.at) copy.masks.push({ secret, at: fork.at });
    this.copies.set(text, copy);
    return copy;
  }

  /** Those that were there before the first message that is left out, and those about a turn that is copied whole. */
  copyPins(leftOut: Text | undefined, events: readonly Seen[]) {
    const { fork, source } = this;
    const pins = [...source.pins].filter(
      ([id, { turn = Infinity }]) => !leftOut || id < source.idOf(leftOut)! || turn < leftOut.turn!,
    );
    assert.deepEqual(
      events.map(({ content }) => wordsIn(content)),
      pins.map(([, pin]) => wordsIn(pin.readAt(source.at)!)),
      "A fork's pins are not those of its source.",
    );
    for (const [place, [, pin]] of pins.entries()) fork.pins.set(events[place]!.revision, this.copy(pin));
  }

  /** It has each valid summary of what it takes, so it needs no summarizer, and none of anything else. */
  copySummaries(leftOut: Text | undefined, events: readonly Seen[]) {
    const { fork, source } = this;
    const copied = new Set<number>();
    for (const { revision: id, data, content } of events) {
      const { firstTurn, lastTurn, span } = data;
      const target = {
        id,
        firstTurn,
        lastTurn,
        span,
        inputs: data.inputs.map(({ summaryId }: any) => summaryId),
      };
      // An input that has lost all its turns is copied without text.
      if (!content) {
        const revisions = [
          { word: '', knows: new Set<Text>(), json: '', summarizerVersion: data.summarizerVersion },
        ];
        fork.summaries.set(id, { ...target, revisions, status: 'invalid' });
        continue;
      }
      const word = wordsIn(JSON.parse(content).text).findLast((found) => isWordOf('summary', found))!;
      const original = [...source.summaries.values()].find(
        ({ revisions }) => revisions.at(-1)!.word === word,
      );
      assert(original && original.status !== 'invalid', 'A fork has a summary that was not valid.');
      const knows = Array.from(original.revisions.at(-1)!.knows, (text) => this.copies.get(text));
      assert(
        knows.every((text) => text !== undefined),
        'A fork has a summary of what it left out.',
      );
      const revisions = [
        { word, knows: new Set(knows), json: content, summarizerVersion: data.summarizerVersion },
      ];
      fork.summaries.set(id, { ...target, revisions, status: 'valid' });
      copied.add(original.id);
    }
    const isDue = ({ status, lastTurn, inputs }: Summary) =>
      status === 'valid' && lastTurn < (leftOut?.turn ?? Infinity) && inputs.every((id) => copied.has(id));
    const lacking = [...source.summaries.values()].find(
      (summary) => isDue(summary) && !copied.has(summary.id),
    );
    assert.equal(lacking?.id, undefined, 'A fork lacks a valid summary of its turns.');
  }
}
