import type { Conversation } from '../core/index.js';

/**
 * The revision of the call that is running this search, if the agent has appended it. Until its result comes, a
 * memory tool under another name is known only by having the query as an argument.
 */
export async function callRunningSearch(
  conversation: Conversation,
  query: string,
): Promise<number | undefined> {
  const last = conversation.state.transcript.nthNewest(1)?.messages.at(-1);
  if (!last?.calls?.length) return undefined;
  const content = await conversation.contents.readOne(last.revision);
  const argument = JSON.stringify(query);
  const parts = content?.asMessage.message.toolParts ?? [];
  const isSearch = parts.every((part) => part.kind === 'call' && part.arguments.includes(argument));
  return content && isSearch ? last.revision : undefined;
}
