import { fieldPath, type Finish, type Format, invalidField, type JsonText } from '#contracts';
import type { NewMessage } from '#conversation';
import { isReasoningReference, parseMessage } from '#messages';
import { giveWay } from '#pacing';
import { runCounting } from '#threads';

export interface SentMessages {
  readonly messages: readonly JsonText[];
  readonly format?: Format;
  readonly formats?: readonly Format[];
  readonly sentAt?: number | readonly number[];
  readonly sourceIds?: readonly (string | null)[];
  readonly model?: string;
  readonly finish?: Finish;
}

/** Parsing this many characters takes about a millisecond. Then other requests may run. */
const stepLength = 16 * 1024;

/**
 * Checks the messages of a request, and gives each what the request says about it. `base` is their path there.
 * Most of a resent history is stored already, so with `isResent` a short message is not counted until it must be.
 */
export async function newMessages(
  sent: SentMessages,
  { base = [], isResent = false }: { base?: readonly string[]; isResent?: boolean } = {},
): Promise<NewMessage[]> {
  const { format = 'openai', formats, sentAt, sourceIds, model, finish = 'complete' } = sent;
  for (const [name, list] of Object.entries({ formats, sentAt, sourceIds })) {
    if (!Array.isArray(list) || list.length === sent.messages.length) continue;
    throw invalidField(
      fieldPath([...base, name]),
      `has ${list.length} entries for ${sent.messages.length} messages.`,
    );
  }
  const messages: NewMessage[] = [];
  let charsSincePause = 0;
  for (const [index, { text }] of sent.messages.entries()) {
    if ((charsSincePause += text.length) > stepLength) {
      await giveWay();
      charsSincePause = 0;
    }
    const path = [...base, 'messages', index];
    const message = parseMessage(formats?.[index] ?? format, text, path);
    if (text.length > stepLength) {
      await giveWay();
      await runCounting(() => message.count());
    } else if (!isResent) message.count();
    messages.push({
      message,
      path,
      sentAt: typeof sentAt === 'number' ? sentAt : sentAt?.[index],
      sourceId: sourceIds?.[index] ?? undefined,
      model: message.role === 'assistant' ? model : undefined,
    });
  }
  if (finish === 'complete') return messages;
  if (!messages.some(isReply)) {
    throw invalidField(
      fieldPath([...base, 'finish']),
      'says how a reply ended, and none of the messages is a reply.',
    );
  }
  return withLastReply(messages, { finish });
}

/** Some formats send one reply as several messages, so the last reply is the last run of them. */
export function withLastReply(
  messages: readonly NewMessage[],
  said: Pick<NewMessage, 'finish' | 'receipt'>,
): NewMessage[] {
  const last = messages.findLastIndex(isReply);
  const before = messages.findLastIndex((sent, index) => index < last && !isReply(sent));
  return messages.map((sent, index) => (index > before && index <= last ? { ...sent, ...said } : sent));
}

/** A reply's usage gives one count for all its reasoning, so the items that cannot be counted share it evenly. */
export function withReasoningTokens(messages: NewMessage[], tokens: number | undefined): NewMessage[] {
  if (!tokens) return messages;
  const references = new Set(messages.filter(({ message }) => isReasoningReference(message)));
  const reasoningTokens = Math.ceil(tokens / references.size);
  return messages.map((sent) => (references.has(sent) ? { ...sent, reasoningTokens } : sent));
}

export function isReply({ message }: NewMessage): boolean {
  return message.role === 'assistant';
}
