import { ignoreNotFound, invalidField, type ResponseOf, TurnlogError } from '#contracts';
import type { AuthorizedCall } from '#service';
import type { ProxyRequest } from '../request/read-request.js';

export type Conversation = ResponseOf<'getConversation'>;

/** The request's conversation, which is forked first if it is new and the request names a source. */
export async function openConversation(
  access: AuthorizedCall,
  call: ProxyRequest,
): Promise<Conversation | undefined> {
  const { conversationId, forkOf } = call;
  const existing = await access.execute('getConversation', { conversationId }).catch(ignoreNotFound);
  if (!existing && forkOf !== undefined) return fork(access, call, forkOf);
  checkUser(call, existing);
  return existing;
}

async function fork(
  { execute }: AuthorizedCall,
  call: ProxyRequest,
  sourceId: string,
): Promise<Conversation> {
  const { conversationId: forkId, forkTurn: toTurn } = call;
  const source = await execute('getConversation', { conversationId: sourceId }).catch(ignoreNotFound);
  if (!source) {
    const path = 'Turnlog-Fork-Of';
    throw new TurnlogError('not_found', `${path}: there is no such conversation.`, { path });
  }
  checkUser(call, source);
  if (toTurn !== undefined && toTurn > source.lastTurn)
    throw invalidField('Turnlog-Fork-Turn', `the conversation ends at turn ${source.lastTurn}.`);
  return execute('forkConversation', { conversationId: sourceId, forkId, toTurn });
}

/** Before anything is changed or read: a prompt of another user's conversation would hold that user's memories. */
function checkUser({ userId, userMemory }: ProxyRequest, conversation: Conversation | undefined): void {
  const owner = conversation?.userId;
  if (owner !== undefined && userId !== undefined && owner !== userId)
    throw invalidField('Turnlog-User', 'the conversation belongs to another user.');
  if (userMemory && (owner ?? userId) === undefined)
    throw invalidField(
      'Turnlog-User',
      'is required with Turnlog-User-Memory, unless the conversation has a user.',
    );
}
