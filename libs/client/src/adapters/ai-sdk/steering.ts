// With steering, `ai` 7 puts what a user says during a reply inside that reply's UI message. To a model, and so to
// Turnlog, those words open a new turn. Such a message is therefore stored in pieces, and joined when it is loaded.

/** What is read of a UI message here. The app's `ai` may be another major than this package's. */
export interface ChatMessage {
  readonly id: string;
  readonly role: string;
  readonly parts: readonly ChatPart[];
}

interface ChatPart {
  readonly type: string;
}

/** `pieceOf` is the id of the reply, on each piece but the first. */
type Piece = ChatMessage & { readonly pieceOf?: string };

const steeringType = 'steering-message';

export function isSteered({ parts }: ChatMessage): boolean {
  return parts.some(({ type }) => type === steeringType);
}

export function splitAtSteering(message: ChatMessage): Piece[] {
  if (!isSteered(message)) return [message];
  let parts: ChatPart[] = [];
  const pieces: Piece[] = [{ ...message, parts }];
  for (const part of message.parts) {
    if (part.type !== steeringType) {
      parts.push(part);
      continue;
    }
    const { id, parts: said } = part as ChatPart & Omit<ChatMessage, 'role'>;
    parts = [];
    pieces.push(
      { id, role: 'user', parts: said, pieceOf: message.id },
      { id: `${message.id}/${id}`, role: 'assistant', parts, pieceOf: message.id },
    );
  }
  return pieces.filter((piece, index) => index === 0 || piece.parts.length > 0);
}

/** A piece whose beginning has been erased stays a message of its own. */
export function joinAtSteering(pieces: readonly Piece[]): ChatMessage[] {
  const messages: ChatMessage[] = [];
  for (const { pieceOf, ...piece } of pieces) {
    const reply = messages.at(-1);
    if (pieceOf === undefined || reply?.id !== pieceOf) {
      messages.push(piece);
      continue;
    }
    const added =
      piece.role === 'user' ? [{ type: steeringType, id: piece.id, parts: piece.parts }] : piece.parts;
    messages[messages.length - 1] = { ...reply, parts: [...reply.parts, ...added] };
  }
  return messages;
}
