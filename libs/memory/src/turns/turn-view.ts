import { type Format, JsonText, type ResponseOf, timeOf } from '#contracts';
import { publicId, type Tagged, type Turn } from '#conversation';
import { convertMessages } from '#messages';
import type { Content, Conversation } from '../core/index.js';

export type TurnView = ResponseOf<'listTurns'>['turns'][number];
type MessageView = TurnView['messages'][number];

interface ViewOptions {
  readonly format?: Format | undefined;
  readonly plain?: boolean | undefined;
  readonly edits?: boolean | undefined;
}

/** Reads no further ahead of the turn that it yields than one page of bounded bytes. */
export async function* scanTurns(
  conversation: Conversation,
  turns: readonly Turn[],
  options: ViewOptions = {},
): AsyncGenerator<TurnView> {
  const contents = conversation.contents.scan(
    turns.flatMap(({ messages }) => messages.map(({ revision }) => revision)),
  );
  for (const { turn, messages, lastEdit } of turns) {
    const readable: Content[] = [];
    for (let left = messages.length; left > 0; left--) {
      const next = await contents.next();
      if (!next.done && next.value) readable.push(next.value);
    }
    yield {
      turn,
      messages: messageViews(conversation.state, readable, options),
      erased: readable.length < messages.length ? true : undefined,
      editedAtRevision: options.edits ? lastEdit?.revision : undefined,
    };
  }
}

/** In another format one message can become several. They share its id, and the first has its tokens and text. */
export function messageViews(
  state: Tagged,
  contents: readonly Content[],
  { format, plain }: ViewOptions = {},
): MessageView[] {
  const converted =
    format &&
    convertMessages(
      contents.map((content) => content.asMessage.message),
      format,
      contents.map((content) => content.asMessage.entry.messageId),
    );
  return contents.flatMap((content, index) => {
    const { entry, message } = content.asMessage;
    return (converted?.[index] ?? [content.json]).map((json, piece) => ({
      messageId: publicId(state, 'message', entry.messageId),
      message: new JsonText(json),
      tokens: piece === 0 ? entry.tokens : 0,
      format: format ?? entry.format,
      sentAt: timeOf(entry.sentAt),
      finish: entry.finish,
      model: entry.model,
      receiptId: entry.receipt === undefined ? undefined : publicId(state, 'receipt', entry.receipt),
      sourceId: entry.sourceId,
      reasoningTokens: piece === 0 ? entry.reasoningTokens : undefined,
      masked: content.isMasked ? true : undefined,
      plain: plain && piece === 0 ? { passages: [...message.passages] } : undefined,
    }));
  });
}
