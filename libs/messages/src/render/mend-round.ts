import { mayBeChunk } from '../chunks.js';
import { redactionMark } from '#contracts';
import { namedCall, sameItems, textPart, withParts } from '../content/entry.js';
import type { Call, Entry, Part, Result } from '../content/entry.js';
import { without } from '../content/json.js';
import { codecs } from '../formats/codecs.js';
import { isReasoningReference } from '../reply-items.js';
import { asFunctionCall, splitAnswers } from './adapt.js';
import { idFor } from './call-ids.js';
import type { Target } from './rendering.js';
import type { CallPair, Outgoing, Round } from './rounds.js';

const noResult = '[No result was recorded for this call.]';

export interface RoundContext {
  readonly target: Target;
  /** The call ids that are in use. Each round adds its own. */
  readonly takenIds: Set<string>;
  /** Whether the exchange ends the prompt, where the AI SDK still runs a call that was just approved. */
  readonly isLast: boolean;
}

function rewrite(outgoing: Outgoing, change: (part: Part) => Part | undefined): Outgoing {
  const parts = outgoing.entry.parts.flatMap((part) => change(part) ?? []);
  return { ...outgoing, entry: withParts(outgoing.entry, parts) };
}

function partsOf(entries: readonly Outgoing[]): Part[] {
  return entries.flatMap(({ entry }) => entry.parts);
}

/** The ids of the calls that a user approved or denied, and that have no result yet. */
export function decidedCalls({ reply, answers, pairs }: Round): Set<string> {
  const approvals = partsOf([...reply, ...answers]).filter((part) => part.kind === 'approval');
  const decided = new Set(approvals.flatMap((part) => (part.callId === undefined ? part.approvalId : [])));
  const callIds = new Set(approvals.flatMap((part) => (decided.has(part.approvalId) ? part.callId : [])));
  return new Set(pairs.flatMap(({ call, result }) => (!result && callIds.has(call.id) ? call.id : [])));
}

/** Whether a call of its own dialect and its result are both just as their provider knows them. */
function keepsDialect({ call, result, stored }: CallPair): boolean {
  const isUntouched = stored.message.entries.some(({ parts }) => parts.includes(call));
  return isUntouched && result?.source !== undefined && result.dialect === call.dialect;
}

function isLinked(part: Part): boolean {
  if (part.kind === 'reasoning') return part.vendor === 'openai';
  return part.kind === 'opaque' || ('itemId' in part && part.itemId !== undefined);
}

/** OpenAI refuses an item without the reasoning that led to it, and the reverse, unless the ids are gone. */
function linksAreBroken(reply: readonly Outgoing[]): boolean {
  const before = reply.flatMap(({ original }) => original.parts).filter(isLinked);
  if (!before.some((part) => part.kind === 'reasoning')) return false;
  return partsOf(reply).filter(isLinked).length < before.length;
}

/**
 * Whether the provider must not be sent a reply's ids. It keeps nothing of a reply that was cut off, or that it was told
 * not to store. And what it keeps of a redacted reply, the reasoning above all, still has the text.
 */
function idsAreUnusable(reply: readonly Outgoing[], { format, counter: { rules } }: Target): boolean {
  if (!rules || !codecs[format].messagesAreItems) return false;
  return reply.some(({ stored: { message, finish = 'complete' }, original }) => {
    if (isReasoningReference(message) && (rules.needsEncryptedReasoning || finish !== 'complete'))
      return true;
    if (!original.parts.some(isLinked)) return false;
    const isUnfinished = finish !== 'complete' && original.source?.status === 'in_progress';
    return isUnfinished || message.json.includes(redactionMark);
  });
}

/** Whether it is an item of the provider's that has no tie to the reasoning before it. */
function standsAlone({ source }: Part, { counter }: Target): boolean {
  if (source?.type === 'compaction') return true;
  return (
    counter.rules !== undefined &&
    (source?.type === 'mcp_approval_request' || source?.type === 'mcp_list_tools')
  );
}

/** A custom, shell or patch call is valid without its id, and stays a call of that tool. */
function withoutItemId(call: Call, { counter }: Target): Call {
  const needsId = call.dialect === 'computer_call' || call.dialect === 'local_shell_call';
  if (!counter.rules || !call.dialect || !call.source || needsId)
    return { ...asFunctionCall(call), itemId: undefined };
  return { ...call, itemId: undefined, source: without(call.source, ['id']) };
}

function unlink(outgoing: Outgoing, target: Target): Outgoing {
  return rewrite(outgoing, (part) => {
    if (!isLinked(part) || standsAlone(part, target)) return part;
    if (part.kind === 'text') return { ...part, itemId: undefined };
    if (part.kind === 'call') return withoutItemId(part, target);
    outgoing.report(part.kind === 'reasoning' ? 'reasoning_dropped' : 'part_dropped');
    return undefined;
  });
}

/** No provider takes reasoning that led to nothing. */
function withoutTrailingReasoning(reply: readonly Outgoing[]): Outgoing[] {
  const parts = partsOf(reply);
  const trailing = new Set(parts.slice(parts.findLastIndex(({ kind }) => kind !== 'reasoning') + 1));
  return reply.map((outgoing) =>
    rewrite(outgoing, (part) => {
      if (!trailing.has(part)) return part;
      outgoing.report('reasoning_dropped');
      return undefined;
    }),
  );
}

/** The reply as it is sent, and the pair behind each of its calls, in their order. */
type MendedReply = { reply: Outgoing[]; sent: CallPair[] };

/** A call for a format that needs no ids. It keeps one only from that format, since Vertex AI has refused them. */
function pairedByPosition(call: Call): Call {
  return call.pairsBy === undefined ? { ...asFunctionCall(call), id: call.name, pairsBy: call.name } : call;
}

function mendReply(round: Round, context: RoundContext): MendedReply {
  const pairs = new Map(round.pairs.map((pair) => [pair.call as Part, pair]));
  const sent: CallPair[] = [];
  const sentIds = new Map<string, string>();
  const reply = round.reply.map((outgoing) =>
    rewrite(outgoing, (part) => {
      if (part.kind === 'approval') {
        const callId = sentIds.get(part.callId ?? '');
        return callId === undefined ? undefined : callId === part.callId ? part : { ...part, callId };
      }
      const pair = pairs.get(part);
      if (!pair) return part;
      if (!pair.result && (outgoing.stored.finish ?? 'complete') !== 'complete') {
        outgoing.report('partial_call_dropped');
        return undefined;
      }
      sent.push(pair);
      if (codecs[context.target.format].resultsPairByPosition) return pairedByPosition(pair.call);
      // The old function call has no id to pair by, so it stays only where it is the one call. Open models lack it.
      const canStay =
        pair.call.dialect !== namedCall ||
        (round.pairs.length === 1 && context.target.counter.rules?.vendor !== 'other');
      const call = pair.call.dialect && canStay && keepsDialect(pair) ? pair.call : asFunctionCall(pair.call);
      const id = call.dialect === namedCall ? call.id : idFor(pair, context.target, context.takenIds);
      if (call.dialect !== namedCall) context.takenIds.add(id);
      sentIds.set(call.id, id);
      if (id === call.id) return call;
      outgoing.report('call_id_replaced');
      return { ...call, id };
    }),
  );
  const trimmed = withoutTrailingReasoning(reply);
  const { target } = context;
  if (!linksAreBroken(trimmed) && !idsAreUnusable(trimmed, target)) return { reply: trimmed, sent };
  return { reply: trimmed.map((outgoing) => unlink(outgoing, target)), sent };
}

function answering(call: Call, result: Result, { format }: Target): Result {
  const { id, name, pairsBy } = call;
  if (result.dialect !== call.dialect) return { kind: 'result', id, name, pairsBy, content: result.content };
  const isNamedRight = !codecs[format].resultsNameTheirTool || result.name === name;
  const isPairedRight = result.id === id && result.pairsBy === pairsBy;
  return isPairedRight && isNamedRight ? result : { ...result, id, name, pairsBy };
}

function asksApproval(reply: readonly Outgoing[], { id }: Call): boolean {
  return partsOf(reply).some((part) => part.kind === 'approval' && part.callId === id);
}

/** The entries that answer a reply, and their results in the order of the calls. */
type MendedAnswers = { answers: Outgoing[]; inCallOrder: Result[] };

/** Gives each call of the reply one result, and leaves nothing else that needs a call. */
function mendAnswers(round: Round, { reply, sent }: MendedReply, context: RoundContext): MendedAnswers {
  const results = new Map<Part, Result>();
  const placeholders: Outgoing[] = [];
  const awaited = context.isLast ? decidedCalls(round) : undefined;
  let position = 0;
  for (const outgoing of reply) {
    for (const call of outgoing.entry.parts) {
      if (call.kind !== 'call') continue;
      const pair = sent[position++]!;
      if (pair.result) results.set(pair.result, answering(call, pair.result, context.target));
      // Gemini wants a response to have the id of its call, or none where that has none.
      if (call.source && call.pairsBy !== undefined && pair.result && pair.result.id !== call.id)
        outgoing.report('fields_mended');
      // A request for approval that stood before its call has been dropped, so the SDK would not run that call.
      const isAwaited =
        awaited?.has(pair.call.id) && (!context.target.counter.rules || asksApproval(reply, call));
      if (pair.result || isAwaited) continue;
      outgoing.report('call_abandoned');
      const { id, name, pairsBy } = call;
      const result: Result = { kind: 'result', id, name, pairsBy, content: [textPart(noResult)] };
      results.set(result, result);
      placeholders.push({ ...outgoing, entry: { role: 'tool', parts: [result] } });
    }
  }

  const replyParts = partsOf(reply);
  const requested = new Set(replyParts.flatMap((part) => (part.kind === 'approval' ? part.approvalId : [])));
  // An opaque answer is to a hosted call, except in a user message, where it is the user's own part.
  const { resultsInUserMessage, resultsPairByPosition } = codecs[context.target.format];
  const keepsOpaque =
    resultsInUserMessage || resultsPairByPosition || replyParts.some(({ kind }) => kind === 'opaque');
  const own = new Set(round.said);
  const answers = round.answers.map((outgoing) =>
    rewrite(outgoing, (part) => {
      if (part.kind === 'result') return results.get(part);
      if (!own.has(outgoing)) return undefined;
      if (part.kind === 'approval' ? requested.has(part.approvalId) : part.kind !== 'opaque' || keepsOpaque)
        return part;
      outgoing.report('part_dropped');
      return undefined;
    }),
  );
  return { answers: [...answers, ...placeholders].filter(hasParts), inCallOrder: [...results.values()] };
}

function merged(entries: readonly Outgoing[], parts = partsOf(entries)): Outgoing[] {
  const [first] = entries;
  return first ? [{ ...first, entry: withParts(first.entry, parts) }] : [];
}

function hasParts({ entry }: Outgoing): boolean {
  return entry.parts.length > 0 || (entry.isInPlace === true && entry.setup !== undefined);
}

/** Joins the answers, with the results first and in the order of their calls. */
function inOneMessage({ answers, inCallOrder }: MendedAnswers): Outgoing[] {
  const parts = partsOf(answers);
  const ordered = [...inCallOrder, ...parts.filter(({ kind }) => kind !== 'result')];
  if (!sameItems(parts, ordered)) answers[0]?.report('result_moved');
  return merged(answers, ordered);
}

/** Lays a reply and its answers out in as many messages as the format wants. */
function arrange(reply: readonly Outgoing[], mended: MendedAnswers, { format, counter }: Target): Outgoing[] {
  const codec = codecs[format];
  const answers = codec.resultsPairByPosition ? inOneMessage(mended) : mended.answers;
  if (codec.resultsInUserMessage) {
    const parts = partsOf(answers);
    const ordered = parts.toSorted((a, b) => Number(b.kind === 'result') - Number(a.kind === 'result'));
    if (ordered.some((part, index) => part !== parts[index])) answers[0]?.report('result_moved');
    return [...merged(reply), ...merged(answers, ordered)];
  }
  const results: Outgoing[] = [];
  const said: Outgoing[] = [];
  for (const outgoing of answers) {
    const { answers: entry, said: parts } = splitAnswers(
      outgoing.entry,
      format,
      outgoing.report,
      counter.rules?.mediaInResults,
    );
    results.push({ ...outgoing, entry });
    said.push({ ...outgoing, entry: { role: 'user', parts } });
  }
  if (codec.messagesAreItems) {
    const isChunked = reply.every(({ stored }) => mayBeChunk(stored.message));
    return [...(isChunked ? merged(reply) : reply), ...results, ...said];
  }
  return [...inBatches(merged(reply), results, codec.mostCallsPerMessage), ...said];
}

/** Divides a reply with more calls than one message may hold into several, each followed by its results. */
function inBatches(reply: readonly Outgoing[], results: readonly Outgoing[], mostCalls: number): Outgoing[] {
  const [whole] = reply;
  const calls = partsOf(reply).filter((part) => part.kind === 'call');
  if (!whole || calls.length <= mostCalls) return [...reply, ...results];
  whole.report('result_moved');
  const byId = new Map(partsOf(results).flatMap((part) => (part.kind === 'result' ? [[part.id, part]] : [])));
  const entries: Entry[] = [];
  for (let from = 0; from < calls.length; from += mostCalls) {
    const batch = calls.slice(from, from + mostCalls);
    const opening = from === 0 ? whole.entry.parts.filter(({ kind }) => kind !== 'call') : [];
    entries.push(withParts(whole.entry, [...opening, ...batch]));
    entries.push({ role: 'tool', parts: batch.map(({ id }) => byId.get(id)!) });
  }
  return entries.map((entry) => ({ ...whole, entry }));
}

/** The entries of a round as they are sent: the reply, a result for each call, then whatever else was said. */
export function mendRound(round: Round, context: RoundContext): Outgoing[] {
  const spoken = round.said.filter(({ entry }) => entry.role !== 'tool');
  if (round.reply.length === 0 && round.answers.length === 0) return spoken.filter(hasParts);
  const { reply, sent } = mendReply(round, context);
  const answers = mendAnswers(round, { reply, sent }, context);
  const arranged = arrange(reply.filter(hasParts), answers, context.target);
  return [...arranged, ...spoken].filter(hasParts);
}
