import { invalidField, type Limits, TurnlogError } from '#contracts';

const idFields = [
  'conversationId',
  'userId',
  'idempotencyKey',
  'receiptId',
  'summaryId',
  'repairId',
  'pinId',
];

/** The limits that are configurable, and so are not in the schemas. */
export function checkLimits(request: Record<string, unknown>, limits: Limits, prefix = ''): void {
  const { messages, append, documents, sourceIds } = request;
  if (Array.isArray(messages) && messages.length > limits.messagesPerRequest) {
    const path = `${prefix}messages`;
    const detail = `${path}: ${messages.length} messages, and the limit is ${limits.messagesPerRequest}. Send them in several requests.`;
    throw new TurnlogError('too_large', detail, { path });
  }
  const checkId = (id: unknown, path: string): void => {
    // A string's length counts most emoji twice, so characters are counted where that could matter.
    if (typeof id !== 'string' || id.length <= limits.idLength) return;
    if (id.length <= 2 * limits.idLength && Array.from(id).length <= limits.idLength) return;
    throw invalidField(prefix + path, `is longer than ${limits.idLength} characters.`);
  };
  for (const field of idFields) checkId(request[field], field);
  if (Array.isArray(sourceIds)) sourceIds.forEach((id, index) => checkId(id, `sourceIds[${index}]`));
  if (Array.isArray(documents)) {
    documents.forEach((document: { id?: unknown } | null, index) =>
      checkId(document?.id, `documents[${index}].id`),
    );
  }
  if (typeof append === 'object' && append !== null) checkLimits({ ...append }, limits, 'append.');
}
