import { invalidField, type Limits, type OperationName, TurnlogError } from '#contracts';

const idFields = [
  'conversationId',
  'userId',
  'idempotencyKey',
  'receiptId',
  'summaryId',
  'repairId',
  'pinId',
  'memoryId',
  'supersedes',
  'forkId',
];

const idListFields = ['sourceIds', 'conversationIds'];

const appendInOrder = 'Append them in several requests, in order';

/** What to do with too many messages. Splitting a request that replaces what is stored would retract the rest. */
const remedies: Partial<Record<OperationName, string>> = {
  appendMessages: appendInOrder,
  buildContext: appendInOrder,
  editTurn: 'Send a shorter version of the turn',
  importConversations: 'Send the conversation in several lines, each with its offset',
  resendMessages:
    'Send only the newest, beginning with a user message that is stored: the turns before it stay. ' +
    'Append any that are not stored yet with POST /messages',
};

/** The limits that are configurable, and so are not in the schemas. */
export function checkLimits(
  operation: OperationName,
  request: Record<string, unknown>,
  limits: Limits,
  prefix = '',
): void {
  const { messages, append, documents } = request;
  if (Array.isArray(messages) && messages.length > limits.messagesPerRequest) {
    const path = `${prefix}messages`;
    const detail = `${path}: ${messages.length} messages, and the limit is ${limits.messagesPerRequest}. ${remedies[operation] ?? 'Send fewer'}, or raise TURNLOG_MAX_MESSAGES.`;
    throw new TurnlogError('too_large', detail, { path });
  }
  const checkId = (id: unknown, path: string): void => {
    // A string's length counts most emoji twice, so characters are counted where that could matter.
    if (typeof id !== 'string' || id.length <= limits.idLength) return;
    if (id.length <= 2 * limits.idLength && Array.from(id).length <= limits.idLength) return;
    throw invalidField(prefix + path, `is longer than ${limits.idLength} characters.`);
  };
  for (const field of idFields) checkId(request[field], field);
  for (const field of idListFields) {
    const ids = request[field];
    if (Array.isArray(ids)) ids.forEach((id, index) => checkId(id, `${field}[${index}]`));
  }
  if (Array.isArray(documents)) {
    documents.forEach((document: { id?: unknown } | null, index) =>
      checkId(document?.id, `documents[${index}].id`),
    );
  }
  if (typeof append === 'object' && append !== null) checkLimits(operation, { ...append }, limits, 'append.');
}
