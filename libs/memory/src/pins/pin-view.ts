import { redactionMark, type ResponseOf, timeOf } from '#contracts';
import { type Pin, publicId } from '#conversation';
import { type Conversation, textSchemas } from '../core/index.js';

export type PinView = ResponseOf<'addPin'>;

export async function pinView(
  conversation: Conversation,
  { pinId, sourceTurn, tokens, createdAt }: Pin,
): Promise<PinView> {
  const content = await conversation.contents.readOne(pinId);
  return {
    pinId: publicId(conversation.state, 'pin', pinId),
    text: content?.as(textSchemas.pin).text ?? redactionMark,
    sourceTurn,
    tokens,
    createdAt: timeOf(createdAt),
  };
}
