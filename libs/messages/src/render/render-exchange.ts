import { isBlank, sameItems, withParts, type Entry } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import { objectOf, parseJson, wellFormedJson } from '../content/json.js';
import { restoreMessage, type Message } from '../message.js';
import { adapt } from './adapt.js';
import { mendEntry } from './mend-entry.js';
import { decidedCalls, mendRound } from './mend-round.js';
import type { Mend, Origin, SentMessage, Rendering, Report, Target, TurnMessage } from './rendering.js';
import { roundsOf, type Outgoing } from './rounds.js';
import type { Stub } from './stubs/stub.js';
import { stubbed } from './stubs/stubbed.js';
import { takesSignatures, withoutForeignSignatures, withSignedCall } from './thought-signatures.js';
import { systemEntry } from './system-entry.js';

/** Fitting tries a few sizes of one exchange, and a conversation is rarely sent to more than two models. */
const renderingsKept = 4;
const none: readonly never[] = [];

/** Where an exchange stands in its prompt. */
interface Position {
  readonly isLast?: boolean;
  readonly takenIds?: Iterable<string>;
}

/** The stored message with only the fields that a request allows. */
function forRequest(stored: TurnMessage, { format, counter }: Target): TurnMessage {
  const codec = codecs[format];
  if (!counter.rules || !codec.forRequest || stored.message.format !== format) return stored;
  if (codec.mayHaveRefusedFields?.(stored.message.json) === false) return stored;
  const value = objectOf(parseJson(stored.message.json));
  const allowed = codec.forRequest(value, counter.vendor === undefined || counter.vendor === codec.maker);
  return allowed === value ? stored : { ...stored, message: restoreMessage(format, JSON.stringify(allowed)) };
}

function prepare(given: TurnMessage, target: Target, mends: Mend[]): Outgoing[] {
  const stored = forRequest(given, target);
  const { message, messageId, stub } = stored;
  const report: Report = (kind) => void mends.push({ kind, messageId });
  if (stored !== given) report('fields_mended');
  const { vendor, rules } = target.counter;
  const movesSignatures = rules !== undefined && takesSignatures(target.format, vendor);
  const conversion = { from: message.format, to: target.format, vendor, movesSignatures };
  const entries = stub ? stubbed(message.entries, stub, message.format) : message.entries;
  if (!sameItems(entries, message.entries)) report('stubbed');

  return entries.map((short, index) => {
    if (short.faulty && conversion.from === conversion.to) report('fields_mended');
    if (short.parts.length === 0 && !short.setup) report('blank_mended');
    const mended = mendEntry(adapt(short, conversion, report), stored, codecs[target.format], report);
    const entry = mended.role === 'system' ? systemEntry(mended, stored, target, report) : mended;
    return { entry, stored, original: message.entries[index]!, report };
  });
}

function sentMessageOf(message: Message, { counter }: Target, origin: Origin): SentMessage {
  const cacheMarks = codecs[message.format].cacheMarks?.countIn(message.json) ?? 0;
  return { message, tokens: counter.countMessage(message), cacheMarks, ...origin };
}

/** The messages that an entry becomes, where its parts are already mended and in the target's format. */
export function writeEntry(entry: Entry, target: Target, origin: Origin = {}): SentMessage[] {
  const { format } = target;
  const values = codecs[format].write(entry);
  return values.map((value) => sentMessageOf(restoreMessage(format, JSON.stringify(value)), target, origin));
}

function write({ entry, stored, original, report }: Outgoing, target: Target): SentMessage[] {
  const { format } = target;
  const { message, messageId } = stored;
  const origin = { messageId, isTurnScoped: original.isTurnScoped, isInPlace: entry.isInPlace };
  const texts = entry.verbatim
    ? [message.json]
    : codecs[format].write(entry).map((value) => JSON.stringify(value));
  return texts.map((text) => {
    const unsigned = withoutForeignSignatures(text, target);
    if (unsigned !== text) report('signature_dropped');
    const json = wellFormedJson(unsigned);
    if (json !== unsigned) report('surrogate_mended');
    // Reading back what was written makes the count that of the very bytes that are sent.
    const written = entry.verbatim && json === text ? message : restoreMessage(format, json);
    const sent = sentMessageOf(written, target, origin);
    return stored.reasoningTokens ? { ...sent, tokens: sent.tokens + stored.reasoningTokens } : sent;
  });
}

/** The entry with only its last compaction block, or with only its other parts. */
function only(entry: Entry, isCompaction: boolean): Entry {
  const parts = entry.parts.filter(({ kind }) => (kind === 'compaction') === isCompaction);
  return withParts(entry, isCompaction ? parts.slice(-1) : parts);
}

/** Most exchanges are one message of plain words, for which all the mending would find nothing. */
function renderPlain(inputs: readonly TurnMessage[], target: Target): Rendering | undefined {
  const stored = inputs[0]!;
  const { message, messageId, stub } = stored;
  const { verbatim, name, role, parts } = message.entries[0]!;
  const isSpeech = (role === 'user' || role === 'assistant') && name === undefined;
  if (inputs.length > 1 || stub || !verbatim || !isSpeech) return undefined;
  if (message.format !== target.format || wellFormedJson(message.json) !== message.json) return undefined;
  if (parts.length === 0 || parts.some((part) => part.kind !== 'text' || isBlank(part))) return undefined;
  if (
    forRequest(stored, target) !== stored ||
    withoutForeignSignatures(message.json, target) !== message.json
  )
    return undefined;
  const piece = sentMessageOf(message, target, { messageId });
  return {
    counterKey: target.counter.key,
    inputs,
    pieces: [piece],
    tokens: piece.tokens,
    callIds: none,
    mends: none,
    hasReasoning: false,
    awaitsExecution: false,
  };
}

/** Renders an exchange without the cache. */
export function renderUncached(
  inputs: readonly TurnMessage[],
  target: Target,
  position: Position = {},
): Rendering {
  const mends: Mend[] = [];
  let entries = inputs.flatMap((stored) => prepare(stored, target, mends));

  const holder = entries.findLast(({ entry }) => entry.parts.some(({ kind }) => kind === 'compaction'));
  const [compaction] = holder ? write({ ...holder, entry: only(holder.entry, true) }, target) : [];
  if (holder) entries = entries.map((outgoing) => ({ ...outgoing, entry: only(outgoing.entry, false) }));

  const takenIds = new Set(position.takenIds);
  const takenBefore = takenIds.size;
  const rounds = roundsOf(entries);
  const sent = rounds.flatMap((round) =>
    mendRound(round, { target, takenIds, isLast: position.isLast === true && round === rounds.at(-1) }),
  );
  const pieces = sent.flatMap((outgoing) => write(withSignedCall(outgoing, target), target));
  return {
    counterKey: target.counter.key,
    inputs,
    pieces,
    compaction,
    tokens: pieces.reduce((sum, { tokens }) => sum + tokens, compaction?.tokens ?? 0),
    callIds: [...takenIds].slice(takenBefore),
    mends,
    hasReasoning: sent.some(({ entry }) => entry.parts.some(({ kind }) => kind === 'reasoning')),
    awaitsExecution: rounds.slice(-1).some((round) => decidedCalls(round).size > 0),
  };
}

function sameStub(a: Stub | undefined, b: Stub | undefined): boolean {
  if (!a || !b) return a === b;
  return (
    a.version === b.version &&
    a.scope === b.scope &&
    a.maxTokens === b.maxTokens &&
    a.turn === b.turn &&
    a.messageId === b.messageId
  );
}

function sameInput(a: TurnMessage, b: TurnMessage): boolean {
  return (
    a.message === b.message &&
    a.messageId === b.messageId &&
    a.finish === b.finish &&
    a.reasoningTokens === b.reasoningTokens &&
    a.dropReasoning === b.dropReasoning &&
    sameStub(a.stub, b.stub) &&
    (a.reusedCalls === b.reusedCalls || sameItems(a.reusedCalls ?? [], b.reusedCalls ?? []))
  );
}

function isFor(rendering: Rendering, inputs: readonly TurnMessage[], target: Target): boolean {
  if (rendering.counterKey !== target.counter.key || rendering.inputs.length !== inputs.length) return false;
  return inputs.every((input, index) => sameInput(rendering.inputs[index]!, input));
}

/** The cache keeps a copy, since the caller's object may change later, or refer to much else. */
function copyOf(stored: TurnMessage): TurnMessage {
  const { message, messageId, finish, reasoningTokens, reusedCalls, stub, dropReasoning } = stored;
  const reused = reusedCalls?.length ? [...reusedCalls] : undefined;
  return {
    message,
    messageId,
    finish,
    reasoningTokens,
    reusedCalls: reused,
    stub: stub && { ...stub },
    dropReasoning,
  };
}

/** Renders one exchange, or finds its rendering cached on its first message. */
export function renderExchange(inputs: readonly TurnMessage[], target: Target): Rendering {
  const { message } = inputs[0]!;
  const known = (message.renderings ?? none) as readonly Rendering[];
  for (const rendering of known) if (isFor(rendering, inputs, target)) return rendering;
  const copies = inputs.map(copyOf);
  const rendering = renderPlain(copies, target) ?? renderUncached(copies, target);
  message.renderings = [rendering].concat(known.slice(0, renderingsKept - 1));
  return rendering;
}
