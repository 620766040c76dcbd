import {
  isJsonData,
  objectOf,
  objectsOf,
  parseJson,
  stringOf,
  without,
  type JsonObject,
} from '../content/json.js';
import { isToolPart, uiFormat, withBareFiles } from '../formats/codecs.js';
import type { Message } from '../message.js';
import { convertMessages } from '../render/convert.js';
import { callIdsOf, messageOf, valueOf } from './read-ui.js';

/** The states of a tool part that has no outcome yet. */
const waitingStates = new Set<unknown>(['input-available', 'approval-requested', 'approval-responded']);

/** Stored messages as one UI message: a question, or all the steps of a reply. `messageIds` name calls that have no id. */
export function toUiMessage(
  id: string,
  messages: readonly Message[],
  messageIds: readonly number[],
): Message {
  const [first] = messages;
  const role = first?.role === 'user' || first?.role === 'system' ? first.role : 'assistant';
  const parts = new UiParts(role, []);
  parts.add(messages, messageIds);
  // The SDK refuses a question with no parts.
  return messageOf({ id, role, parts: parts.list.length > 0 ? parts.list : [{ type: 'text', text: '' }] });
}

/**
 * A saved UI message with the steps that were stored `later`, and with any result of the messages that it shows and
 * that it lacks, as it does if it came from an outdated tab. It is the same object where nothing is added.
 */
export function continueUiMessage(
  saved: Message,
  {
    shows,
    later,
    laterIds,
  }: { shows: readonly Message[]; later: readonly Message[]; laterIds: readonly number[] },
): Message {
  const calls = callIdsOf(saved);
  const mayLackResults = saved.calls.length > 0 && new Set(calls).size === calls.length;
  if (later.length === 0 && !mayLackResults) return saved;
  const value = valueOf(saved);
  const before = objectsOf(value.parts);
  const parts = new UiParts('assistant', [...before]);
  if (mayLackResults && before.some(awaitsResult))
    parts.add(
      shows.filter(({ role, format }) => role === 'tool' && format === uiFormat),
      [],
    );
  parts.add(later, laterIds);
  return parts.list.every((part, index) => part === before[index])
    ? saved
    : messageOf({ ...value, parts: parts.list });
}

function awaitsResult({ state, approval }: JsonObject): boolean {
  return waitingStates.has(state) && objectOf(approval).approved !== false;
}

export function withUiId(saved: Message, id: string): Message {
  return messageOf({ ...valueOf(saved), id });
}

/** Builds the parts of a UI message from stored messages of any format. */
class UiParts {
  /** A step lasts until its calls are answered, since some formats store one step as several messages. */
  private isInStep = false;
  /** Where each tool part is in `list`, by the id of its call and of its approval. */
  private readonly toolIndexes = new Map<unknown, number>();

  constructor(
    private readonly role: string,
    readonly list: JsonObject[],
  ) {
    for (const [index, part] of list.entries())
      if (isToolPart(part)) this.toolIndexes.set(part.toolCallId, index);
  }

  add(messages: readonly Message[], messageIds: readonly number[]): void {
    for (const [index, pieces] of convertMessages(messages, uiFormat, messageIds).entries()) {
      const isNative = messages[index]!.format === uiFormat;
      for (const json of pieces) this.addModelMessage(withBareFiles(objectOf(JSON.parse(json))), isNative);
    }
  }

  private addModelMessage({ role, content }: JsonObject, isNative: boolean): void {
    // What a user says beside a tool's result has no place in a reply.
    if (role !== this.role && role !== 'tool') return;
    if (role === 'assistant' && !this.isInStep) this.list.push({ type: 'step-start' });
    this.isInStep = role === 'assistant';
    for (const part of typeof content === 'string' ? [{ type: 'text', text: content }] : objectsOf(content))
      this.addPart(part, isNative);
  }

  private addPart(part: JsonObject, isNative: boolean): void {
    const { type, text, toolCallId, toolName, approvalId, providerOptions } = part;
    const providerMetadata = providerOptions ?? undefined;
    switch (type) {
      case 'text':
      case 'reasoning':
        if (text !== '' || providerMetadata) this.list.push({ type, text, providerMetadata });
        return;
      case 'image':
      case 'file':
        this.list.push(filePartOf(part));
        return;
      case 'tool-call':
        this.toolIndexes.set(toolCallId, this.list.length);
        // A tool from another format may be unknown to the app, and the SDK accepts any dynamic one.
        this.list.push({
          ...(isNative ? { type: `tool-${String(toolName)}` } : { type: 'dynamic-tool', toolName }),
          toolCallId,
          state: 'input-available',
          input: part.input ?? {},
          providerExecuted: part.providerExecuted ?? undefined,
          callProviderMetadata: providerMetadata,
        });
        return;
      case 'tool-approval-request':
        this.toolIndexes.set(approvalId, this.toolIndexes.get(toolCallId) ?? -1);
        this.update(toolCallId, (tool) => ({
          ...tool,
          state: 'approval-requested',
          approval: { id: String(approvalId), signature: stringOf(part.signature) },
        }));
        return;
      case 'tool-approval-response':
        this.update(approvalId, (tool) => ({
          ...tool,
          state: 'approval-responded',
          approval: {
            ...objectOf(tool.approval),
            approved: part.approved === true,
            reason: stringOf(part.reason),
          },
        }));
        return;
      case 'tool-result':
        this.update(toolCallId, (tool) => withOutcome(tool, objectOf(part.output), isNative));
    }
  }

  private update(id: unknown, change: (tool: JsonObject) => JsonObject): void {
    const index = this.toolIndexes.get(id) ?? -1;
    const tool = this.list[index];
    if (tool && waitingStates.has(tool.state)) this.list[index] = change(tool);
  }
}

function filePartOf({
  type,
  image,
  data = image,
  mediaType: given,
  filename,
  providerOptions,
}: JsonObject): JsonObject {
  const location = stringOf(data);
  // A provider's own id for a file is no address that a browser could show.
  if (location === undefined) return { type: 'text', text: '[file]' };
  const mediaType = stringOf(given) ?? (type === 'image' ? 'image/*' : 'application/octet-stream');
  const url = URL.canParse(location) ? location : `data:${mediaType};base64,${location}`;
  return {
    type: 'file',
    mediaType,
    filename: stringOf(filename),
    url,
    providerMetadata: providerOptions ?? undefined,
  };
}

/** The SDK wants a granted approval beside an output, and a refused one beside a denial. */
function withOutcome(tool: JsonObject, { type, value, reason }: JsonObject, isNative: boolean): JsonObject {
  const asked = tool.approval === undefined ? undefined : objectOf(tool.approval);
  if (type === 'execution-denied' || asked?.approved === false) {
    const approval = { id: tool.toolCallId, reason: stringOf(reason), ...asked, approved: false };
    return { ...tool, state: 'output-denied', approval };
  }
  const answered = asked ? { ...tool, approval: { ...asked, approved: true } } : without(tool, ['approval']);
  if (String(type).startsWith('error'))
    return {
      ...answered,
      state: 'output-error',
      errorText: stringOf(value) ?? JSON.stringify(value ?? null),
    };
  // Other formats hold a tool's JSON as text.
  const isJsonText = !isNative && typeof value === 'string' && isJsonData(value);
  return { ...answered, state: 'output-available', output: isJsonText ? parseJson(value) : (value ?? null) };
}
