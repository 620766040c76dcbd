import { callsIn } from '../content/entry.js';
import { objectOf, objectsOf, stringOf, type JsonObject } from '../content/json.js';
import { isUiMessage, modelMessagesOf, uiFormat } from '../formats/codecs.js';
import { Message } from '../message.js';
import { aroundMarks } from '../redaction/fits-mask.js';
import { canonicalText } from '../same-message.js';

// What is needed to compare the AI SDK's UI messages with the messages that a model read and wrote.

/** The id of each message that has been looked at, or `null` where it is no UI message. */
const uiIds = new WeakMap<Message, string | null>();

export function valueOf({ json }: Message): JsonObject {
  return objectOf(JSON.parse(json));
}

export function messageOf(value: JsonObject): Message {
  const json = JSON.stringify(value);
  return new Message(uiFormat, json, JSON.parse(json));
}

/** Undefined unless it is a UI message, and empty for one that has no id. */
export function uiIdOf(message: Message): string | undefined {
  if (message.format !== uiFormat || message.entries[0]!.verbatim) return undefined;
  if (!uiIds.has(message)) {
    const value = valueOf(message);
    uiIds.set(message, isUiMessage(value) ? (stringOf(value.id) ?? '') : null);
  }
  return uiIds.get(message) ?? undefined;
}

export function isUi(message: Message): boolean {
  return uiIdOf(message) !== undefined;
}

export function isModelMessage(message: Message): boolean {
  return message.format === uiFormat && !isUi(message);
}

/** Whether two messages are the same JSON, whatever the order of their keys. */
export function hasSameJson(a: Message, b: Message): boolean {
  return a.json === b.json || canonicalText(a.json) === canonicalText(b.json);
}

/** The marks of redactions anywhere in it, metadata and data parts included. */
export function marksIn({ json }: Message): number {
  return aroundMarks(json).length - 1;
}

/** The SDK keeps approvals from the model, except the answers for a provider's own tools. */
function reachesModel({ type, providerExecuted }: JsonObject): boolean {
  return type === 'tool-approval-response' ? providerExecuted === true : type !== 'tool-approval-request';
}

/** Some releases of the SDK leave a refused call in its state once the model has been told and has gone on. */
function withDenials(message: JsonObject): JsonObject {
  const parts = objectsOf(message.parts);
  const lastStep = parts.findLastIndex(({ type }) => type === 'step-start');
  const isDenied = ({ state, approval }: JsonObject, index: number): boolean =>
    index < lastStep && state === 'approval-responded' && objectOf(approval).approved === false;
  return {
    ...message,
    parts: parts.map((part, index) => (isDenied(part, index) ? { ...part, state: 'output-denied' } : part)),
  };
}

/** The messages that a model is given for a UI message: for a reply, an assistant and a tool message per step. */
export function stepMessagesOf(ui: Message): Message[] {
  return modelMessagesOf(withDenials(valueOf(ui))).flatMap(({ role, content }) => {
    const parts = objectsOf(content).filter(reachesModel);
    return role === 'tool' && parts.length === 0 ? [] : messageOf({ role, content: parts });
  });
}

/** Every call that it makes, answered or not. */
export function callIdsOf(message: Message): string[] {
  return callsIn(message).map(({ id }) => id);
}

/** The calls that it answers, and the approvals that it answers for a provider's own tools. */
export function answerIdsOf({ entries }: Message): string[] {
  return entries.flatMap(({ role, parts }) =>
    parts.flatMap((part) => {
      if (part.kind === 'result') return part.id;
      return role === 'tool' && part.kind === 'opaque' ? (stringOf(part.source.approvalId) ?? []) : [];
    }),
  );
}

/** A ModelMessage of results without these answers. Undefined where none is left. */
export function withoutAnswers(message: Message, ids: ReadonlySet<string>): Message | undefined {
  const value = valueOf(message);
  const parts = objectsOf(value.content);
  const content = parts.filter(({ toolCallId, approvalId }) => !ids.has(String(toolCallId ?? approvalId)));
  if (content.length === 0) return undefined;
  return content.length === parts.length ? message : messageOf({ ...value, content });
}

/** The input of each call and the output of each result, in one spelling, by `call ID` and `result ID`. */
export function toolDataOf(messages: readonly Message[]): Map<string, string> {
  return new Map(
    messages
      .flatMap(({ toolParts }) => toolParts)
      .map((part) => [
        `${part.kind} ${part.id}`,
        canonicalText(part.kind === 'call' ? part.arguments : part.text),
      ]),
  );
}

/**
 * Whether the SDK could have made this question of the UI message. On the way to a model it turns data parts into
 * texts or files as the app says, and downloads the files whose addresses the model cannot fetch.
 */
export function isQuestionFrom(ui: Message, question: Message): boolean {
  if (!isModelMessage(question) || question.role !== ui.role) return false;
  const given = question.entries[0]!.parts;
  let found = 0;
  const own = ui.entries[0]!.parts.filter((part) => part.kind !== 'text' || part.text !== '');
  for (const part of given) {
    const sought = own[found];
    if (sought?.kind === 'text' && part.kind === 'text') found += Number(sought.text === part.text);
    if (sought?.kind !== 'attachment' || part.kind !== 'attachment') continue;
    const isDownloaded = sought.url !== undefined && part.url === undefined;
    found += Number(isDownloaded || (sought.url === part.url && sought.base64 === part.base64));
  }
  const hasData = objectsOf(valueOf(ui).parts).some(({ type }) => stringOf(type)?.startsWith('data-'));
  return found === own.length && (hasData || found === given.length);
}
