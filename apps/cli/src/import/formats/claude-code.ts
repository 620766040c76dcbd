import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { branchTo, otherBranches } from './branch.js';
import type { History, HistoryMessage, LeftOut } from './history.js';
import { anyObject, isObject, optionalText, optionalTime, parseRecord } from './record-fields.js';

const flag = z.boolean().nullish();

const entrySchema = z.object({
  type: z.string(),
  uuid: optionalText,
  parentUuid: optionalText,
  logicalParentUuid: optionalText,
  sessionId: optionalText,
  timestamp: optionalTime,
  isSidechain: flag,
  isMeta: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
  summary: optionalText,
  customTitle: optionalText,
});

const messageSchema = z.object({
  id: optionalText,
  content: z.union([z.string(), z.array(anyObject)]),
});

/** What the user types while a reply is running is logged only as an attachment. */
const queuedPromptSchema = z.object({
  attachment: z.object({
    type: z.literal('queued_command'),
    prompt: messageSchema.shape.content,
    commandMode: z.literal('prompt').optional(),
    origin: z.object({ kind: z.literal('human') }).optional(),
    isMeta: z.literal(false).optional(),
  }),
});

interface Entry extends Omit<HistoryMessage, 'message'> {
  readonly parent?: Entry;
  /** Absent from an entry that only links others. */
  readonly logged?: { readonly role: string } & z.infer<typeof messageSchema>;
}

const commandWrapper = /^\s*<(?:command-(?:name|message)|local-command-\w+)>/;

export function isLogEntry(value: unknown): value is JsonObject {
  const marks = ['sessionId', 'parentUuid', 'leafUuid'];
  if (!isObject(value) || typeof value.type !== 'string') return false;
  // Open WebUI's ratings have a `snapshot` too.
  return marks.some((mark) => mark in value) || ('snapshot' in value && !('user_id' in value));
}

/** Gathers the lines of a Claude Code log. Which of them are on the current branch is known only at its end. */
export class ClaudeCodeLog {
  private readonly entries: Entry[] = [];
  private readonly byId = new Map<string, Entry>();
  private readonly leaves = new Map<string | undefined, Entry>();
  private title?: string;

  constructor(private readonly leftOut: LeftOut) {}

  add(record: JsonObject): void {
    const queued = record.type === 'attachment' ? queuedPromptSchema.safeParse(record).data : undefined;
    if (queued) return this.add({ ...record, type: 'user', message: { content: queued.attachment.prompt } });
    const line = parseRecord(entrySchema, record);
    this.title = line.customTitle ?? this.title ?? line.summary ?? undefined;
    if (line.isSidechain) return this.leftOut.add('lines of subagents');
    if (line.uuid && this.byId.has(line.uuid)) return;
    const isMessage = line.type === 'user' || line.type === 'assistant';
    if (!isMessage && !line.uuid) return;

    const message = isMessage ? parseRecord(messageSchema, record.message, ['message']) : undefined;
    const isNote =
      line.isMeta ||
      line.isCompactSummary ||
      line.isApiErrorMessage ||
      (line.type === 'user' && isCommand(message));
    if (message && isNote) this.leftOut.add("commands and notes of Claude Code's own");
    const parentId = line.parentUuid === null ? (line.logicalParentUuid ?? null) : line.parentUuid;
    const entry: Entry = {
      // If the parent's line is missing, the line before is used. Otherwise all earlier history would be lost.
      parent: parentId === null ? undefined : (this.byId.get(parentId ?? '') ?? this.entries.at(-1)),
      logged: message && !isNote ? { role: line.type, ...message } : undefined,
      sentAt: line.timestamp,
      sourceId: line.uuid ?? undefined,
    };
    this.entries.push(entry);
    if (line.uuid) this.byId.set(line.uuid, entry);
    if (entry.logged) this.leaves.set(line.sessionId ?? undefined, entry);
  }

  /** One for each session, except a session that a later one of the log resumes. */
  histories(): History[] {
    const index = indexEntries(this.entries);
    const imported = new Set<Entry>();
    const histories: History[] = [];
    for (const [sessionId, leaf] of [...this.leaves].reverse()) {
      if (imported.has(leaf)) continue;
      const branch = branchTo(leaf, (entry) => entry.parent);
      const groups = groupsOf(branch, index);
      for (const entry of groups.flat()) imported.add(entry);
      const metadata = { source: 'claude-code', title: this.title };
      histories.push({
        conversationId: sessionId,
        metadata,
        format: 'anthropic',
        messages: groups.map(merged),
      });
    }
    this.leftOut.add(
      otherBranches,
      this.entries.filter((entry) => entry.logged && !imported.has(entry)).length,
    );
    return histories.reverse();
  }
}

function isCommand(message: z.infer<typeof messageSchema> | undefined): boolean {
  const text = typeof message?.content === 'string' ? message.content : message?.content[0]?.text;
  return typeof text === 'string' && commandWrapper.test(text);
}

function blocksOf({ logged }: Entry): JsonObject[] {
  return typeof logged?.content === 'string'
    ? [{ type: 'text', text: logged.content }]
    : (logged?.content ?? []);
}

function idsIn(entry: Entry, type: string, field: string): unknown[] {
  return blocksOf(entry).flatMap((block) => (block.type === type ? [block[field]] : []));
}

interface EntryIndex {
  /** A reply is logged a block to a line, under one message id. */
  readonly replies: Map<unknown, Entry[]>;
  /** By call id. The results of parallel calls can be on a side branch. */
  readonly results: Map<unknown, Entry>;
}

function indexEntries(entries: readonly Entry[]): EntryIndex {
  const index: EntryIndex = { replies: new Map(), results: new Map() };
  for (const entry of entries) {
    const replyId = entry.logged?.role === 'assistant' && entry.logged.id;
    if (replyId) index.replies.set(replyId, [...(index.replies.get(replyId) ?? []), entry]);
    for (const callId of idsIn(entry, 'tool_result', 'tool_use_id')) index.results.set(callId, entry);
  }
  return index;
}

/** The entries of each message. A result is reached only through its call, so none is left without one. */
function groupsOf(branch: readonly Entry[], { replies, results }: EntryIndex): Entry[][] {
  const groups: Entry[][] = [];
  const taken = new Set<Entry>();
  const take = (group: Entry[]): void => {
    groups.push(group);
    for (const entry of group) taken.add(entry);
  };
  for (const entry of branch) {
    if (!entry.logged || taken.has(entry) || idsIn(entry, 'tool_result', 'tool_use_id').length > 0) continue;
    const group = replies.get(entry.logged.id) ?? [entry];
    take(group);
    for (const callId of group.flatMap((part) => idsIn(part, 'tool_use', 'id'))) {
      const result = results.get(callId);
      if (result && !taken.has(result)) take([result]);
    }
  }
  return groups;
}

function merged(group: readonly Entry[]): HistoryMessage {
  const { logged, sentAt, sourceId } = group[0] ?? {};
  const content = group.length === 1 ? logged?.content : group.flatMap(blocksOf);
  return { message: { role: logged?.role, content }, sentAt, sourceId };
}
