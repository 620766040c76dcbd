import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { otherBranches } from '../branch.js';
import type { History, HistoryMessage, LeftOut } from '../history.js';
import {
  anyObject,
  isObject,
  listOf,
  optionalId,
  optionalText,
  optionalTime,
  parseRecord,
} from '../record-fields.js';
import { responsesItemOf } from './items.js';

const lineSchema = z.object({
  type: z.string().trim().toLowerCase(),
  timestamp: optionalTime,
  payload: anyObject,
  metadata: z.object({ compaction_output: z.boolean().nullish() }).nullish(),
});

const headerSchema = z.object({
  id: optionalId,
  timestamp: optionalTime,
  forked_from_id: optionalId,
  /** A name, or an object for a thread that Codex started by itself. */
  source: z.unknown().optional(),
});

const eventSchema = z.object({
  type: optionalText,
  num_turns: z.int().min(0).nullish(),
  thread_name: optionalText,
});

type Header = z.infer<typeof headerSchema>;

interface Thread {
  readonly header: Header;
  /** Its own id, and those of the threads that it was forked from. A fork's log repeats their headers. */
  readonly lineage: Set<string | undefined>;
  readonly messages: (HistoryMessage & { message: JsonObject })[];
  title?: string;
}

const commonLineType = /^(?:session_meta|response_item|event_msg|turn_context)$/i;

function hasEnvelope({ type, payload }: JsonObject): boolean {
  return typeof type === 'string' && isObject(payload);
}

/** The first line of a log. In early versions it has no `type`, and the items after it have no envelope. */
function headerOf(value: JsonObject): Header | undefined {
  if (value.type === 'session_meta') return parseRecord(headerSchema, value.payload, ['payload']);
  return isBareHeader(value) ? parseRecord(headerSchema, value) : undefined;
}

function isBareHeader(value: JsonObject): boolean {
  const fields = Object.keys(value);
  const isOwn = (field: string): boolean => ['id', 'timestamp', 'instructions', 'git'].includes(field);
  return 'id' in value && 'timestamp' in value && fields.every(isOwn);
}

/** Gathers the lines of Codex's logs, which it calls rollouts. A later line can take back earlier ones. */
export class CodexLog {
  private readonly threads: Thread[] = [];
  private hasBareItems = false;

  constructor(private readonly leftOut: LeftOut) {}

  takes(value: JsonObject): boolean {
    if (hasEnvelope(value)) return this.threads.length > 0 || commonLineType.test(String(value.type));
    const isBareLine = ['type', 'role', 'record_type'].some((field) => field in value);
    return isBareHeader(value) || (this.hasBareItems && isBareLine);
  }

  add(record: JsonObject): void {
    const header = headerOf(record);
    if (header) {
      this.hasBareItems = !('payload' in record);
      return this.open(header);
    }
    if (this.threads.length === 0) this.open(parseRecord(headerSchema, {}));
    const thread = this.threads.at(-1)!;
    if (isSubagent(thread.header) || 'record_type' in record) return;
    if (!hasEnvelope(record)) return this.addItem(thread, record, undefined);
    const { type, timestamp, payload, metadata } = parseRecord(lineSchema, record);
    if (type === 'event_msg') this.addEvent(thread, payload);
    else if (type === 'compacted') this.dropSummary(thread, payload.message);
    else if (type === 'response_item' && !metadata?.compaction_output)
      this.addItem(thread, payload, timestamp);
  }

  histories(titles: ReadonlyMap<string, string> = new Map()): History[] {
    const own = this.threads.filter(({ header }) => !isSubagent(header));
    this.leftOut.add('logs of subagents', this.threads.length - own.length);
    return own.map(({ header, messages, title }) => ({
      conversationId: header.id,
      metadata: { source: 'codex', title: titles.get(header.id ?? '') ?? title },
      format: 'openai-responses',
      startedAt: header.timestamp,
      messages: this.withoutOrphanOutputs(messages),
    }));
  }

  /** The server refuses an output with no call, which a damaged line or a turn that was taken back can leave. */
  private withoutOrphanOutputs(messages: Thread['messages']): HistoryMessage[] {
    const called = new Set<unknown>();
    const kept = messages.filter(({ message }) => {
      if ('output' in message) return called.has(message.call_id);
      called.add(message.call_id);
      return true;
    });
    this.leftOut.add('tool results with no call', messages.length - kept.length);
    return kept;
  }

  private open(header: Header): void {
    const thread = this.threads.at(-1);
    // Early forks did not name their source, whose header comes right after their own.
    const isRepeated =
      thread &&
      (thread.lineage.has(header.id) || (thread.messages.length === 0 && isOlder(header, thread.header)));
    if (!isRepeated) this.threads.push({ header, lineage: new Set(), messages: [] });
    for (const id of [header.id, header.forked_from_id]) if (id) this.threads.at(-1)!.lineage.add(id);
  }

  private addItem({ messages }: Thread, item: JsonObject, sentAt: string | undefined): void {
    const message = responsesItemOf(item);
    if (typeof message === 'string') this.leftOut.add(message);
    else messages.push({ message, sentAt, sourceId: parseRecord(optionalId, item.id, ['id']) });
  }

  /** Most events repeat an item for the screen. */
  private addEvent(thread: Thread, payload: JsonObject): void {
    if (payload.type !== 'thread_rolled_back' && payload.type !== 'thread_name_updated') return;
    const { num_turns: turns, thread_name: title } = parseRecord(eventSchema, payload, ['payload']);
    thread.title = title ?? thread.title;
    if (!turns) return;
    const starts = thread.messages.flatMap(({ message }, index) => (message.role === 'user' ? index : []));
    this.leftOut.add(otherBranches, thread.messages.splice(starts.at(-turns) ?? 0).length);
  }

  /** The turns before a compaction are kept instead. Some versions log its summary as a reply, with no mark. */
  private dropSummary({ messages }: Thread, summary: unknown): void {
    this.leftOut.add('compaction summaries');
    const { role, content } = messages.at(-1)?.message ?? {};
    if (role !== 'assistant' || typeof summary !== 'string') return;
    if (summary === content || summary.endsWith(`\n${String(content)}`)) messages.pop();
  }
}

function isSubagent({ source }: Header): boolean {
  return isObject(source) && ('subagent' in source || 'internal' in source);
}

function isOlder(header: Header, other: Header): boolean {
  return (header.timestamp ?? '') < (other.timestamp ?? '');
}

const sessionSchema = z.object({ session: anyObject, items: listOf(anyObject) });

/** The first releases of Codex saved a session as one JSON document. */
export function readCodexSession(record: JsonObject, leftOut: LeftOut): History {
  const { session, items } = parseRecord(sessionSchema, record);
  const log = new CodexLog(leftOut);
  for (const line of [{ id: session.id, timestamp: session.timestamp }, ...items]) log.add(line);
  return log.histories()[0]!;
}
