import { TurnlogError } from '#contracts';

export function conversationNotFound(): TurnlogError {
  const detail = 'conversationId: there is no such conversation. Its first write creates it.';
  return new TurnlogError('not_found', detail, { path: 'conversationId' });
}
