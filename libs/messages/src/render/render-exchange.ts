import { isBlank, sameItems, withParts, type Entry } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import { wellFormedJson } from '../content/json.js';
import { restoreMessage, type Message } from '../message.js';
import { adapt } from './adapt.js';
import { mendEntry, systemAsUser } from './mend-entry.js';
import { decidedCalls, mendStep } from './mend-step.js';
import { hasStrictRoles } from './rendering.js';
import type { Mend, Piece, Rendering, Report, Stub, Target, TurnMessage } from './rendering.js';
import { stepsOf, type Placed } from './steps.js';
import { stubbed } from './stub.js';

/** Selection tries a few sizes of one exchange, and a conversation is rarely sent to more than two models. */
const renderingsKept = 4;
const none: readonly never[] = [];

/** Where an exchange stands. A system message outside a turn is an instruction. */
export interface Setting {
  readonly isInstructions?: boolean;
  readonly isLast?: boolean;
  readonly takenIds?: Iterable<string>;
}

function prepare(stored: TurnMessage, target: Target, setting: Setting, mends: Mend[]): Placed[] {
  const { message, messageId, stub } = stored;
  const report: Report = (kind) => void mends.push({ kind, messageId });
  const route = { from: message.format, to: target.format, vendor: target.counter.vendor };
  const entries = stub ? stubbed(message.entries, stub, message.format) : message.entries;
  if (!sameItems(entries, message.entries)) report('stubbed');

  return entries.map((short, index) => {
    if (short.faulty && route.from === route.to) report('fields_mended');
    if (short.parts.length === 0) report('blank_mended');
    let entry = mendEntry(adapt(short, route, report), stored, report);
    if (
      entry.role === 'system' &&
      entry.parts.length > 0 &&
      !setting.isInstructions &&
      hasStrictRoles(target)
    ) {
      report('system_as_user');
      entry = systemAsUser(entry);
    }
    return { entry, stored, original: message.entries[index]!, report };
  });
}

function pieceOf(message: Message, { counter }: Target): Piece {
  const cacheMarks = codecs[message.format].cacheMarks?.countIn(message.json) ?? 0;
  return { message, tokens: counter.countMessage(message), cacheMarks };
}

function write({ entry, stored: { message }, report }: Placed, target: Target): Piece[] {
  const { format } = target;
  const texts = entry.verbatim
    ? [message.json]
    : codecs[format].write(entry).map((value) => JSON.stringify(value));
  return texts.map((text) => {
    const json = wellFormedJson(text);
    if (json !== text) report('surrogate_mended');
    // Reading back what was written makes the count that of the very bytes that are sent.
    return pieceOf(entry.verbatim && json === text ? message : restoreMessage(format, json), target);
  });
}

function only(entry: Entry, isCompaction: boolean): Entry {
  const parts = entry.parts.filter(({ kind }) => (kind === 'compaction') === isCompaction);
  return withParts(entry, isCompaction ? parts.slice(-1) : parts);
}

/** Most exchanges are one message of plain words, for which all the mending would find nothing. */
function renderPlain(inputs: readonly TurnMessage[], target: Target): Rendering | undefined {
  const { message, stub } = inputs[0]!;
  const { verbatim, name, role, parts } = message.entries[0]!;
  const isSpeech = (role === 'user' || role === 'assistant') && name === undefined;
  if (inputs.length > 1 || stub || !verbatim || !isSpeech) return undefined;
  if (message.format !== target.format || wellFormedJson(message.json) !== message.json) return undefined;
  if (parts.length === 0 || parts.some((part) => part.kind !== 'text' || isBlank(part))) return undefined;
  const piece = pieceOf(message, target);
  return {
    format: target.format,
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
export function renderAnew(inputs: readonly TurnMessage[], target: Target, setting: Setting): Rendering {
  const mends: Mend[] = [];
  let entries = inputs.flatMap((stored) => prepare(stored, target, setting, mends));

  const holder = entries.findLast(({ entry }) => entry.parts.some(({ kind }) => kind === 'compaction'));
  const [compaction] = holder ? write({ ...holder, entry: only(holder.entry, true) }, target) : [];
  if (holder) entries = entries.map((placed) => ({ ...placed, entry: only(placed.entry, false) }));

  const takenIds = new Set(setting.takenIds);
  const takenBefore = takenIds.size;
  const steps = stepsOf(entries);
  const sent = steps.flatMap((step) =>
    mendStep(step, { target, takenIds, isLast: setting.isLast === true && step === steps.at(-1) }),
  );
  const pieces = sent.flatMap((placed) => write(placed, target));
  return {
    format: target.format,
    counterKey: target.counter.key,
    inputs,
    pieces,
    compaction,
    tokens: pieces.reduce((sum, { tokens }) => sum + tokens, compaction?.tokens ?? 0),
    callIds: [...takenIds].slice(takenBefore),
    mends,
    hasReasoning: sent.some(({ entry }) => entry.parts.some(({ kind }) => kind === 'reasoning')),
    awaitsExecution: steps.slice(-1).some((step) => decidedCalls(step).size > 0),
  };
}

function sameStub(a: Stub | undefined, b: Stub | undefined): boolean {
  if (!a || !b) return a === b;
  return (
    a.scope === b.scope && a.maxTokens === b.maxTokens && a.turn === b.turn && a.messageId === b.messageId
  );
}

function sameInput(a: TurnMessage, b: TurnMessage): boolean {
  return (
    a.message === b.message &&
    a.messageId === b.messageId &&
    a.finish === b.finish &&
    a.dropReasoning === b.dropReasoning &&
    sameStub(a.stub, b.stub) &&
    (a.reusedCalls === b.reusedCalls || sameItems(a.reusedCalls ?? [], b.reusedCalls ?? []))
  );
}

function isFor(rendering: Rendering, inputs: readonly TurnMessage[], target: Target): boolean {
  if (rendering.counterKey !== target.counter.key || rendering.format !== target.format) return false;
  if (rendering.inputs.length !== inputs.length) return false;
  for (let index = 0; index < inputs.length; index++) {
    if (!sameInput(rendering.inputs[index]!, inputs[index]!)) return false;
  }
  return true;
}

/** The caller may change its own objects later, and may hang much else on them. */
function copyOf({ message, messageId, finish, reusedCalls, stub, dropReasoning }: TurnMessage): TurnMessage {
  const reused = reusedCalls?.length ? [...reusedCalls] : undefined;
  return { message, messageId, finish, reusedCalls: reused, stub: stub && { ...stub }, dropReasoning };
}

/** The id under which what is in no turn is rendered, which also keeps its renderings apart in the cache. */
export const outsideTurns = -1;

/** Renders one exchange, or finds its rendering cached on its first message. */
export function renderExchange(inputs: readonly TurnMessage[], target: Target): Rendering {
  const { message, messageId } = inputs[0]!;
  const known = (message.renderings ?? none) as readonly Rendering[];
  for (const rendering of known) if (isFor(rendering, inputs, target)) return rendering;
  const copies = inputs.map(copyOf);
  const rendering =
    renderPlain(copies, target) ?? renderAnew(copies, target, { isInstructions: messageId === outsideTurns });
  message.renderings = [rendering].concat(known.slice(0, renderingsKept - 1));
  return rendering;
}
