import type { Settings } from '#contracts';
import { requestCompaction } from '#conversation';
import type { Commits } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';

/** The first prompt of an imported conversation makes its summaries due. It does not wait for them. */
export async function noteUse(
  commits: Commits,
  conversation: Conversation,
  { actor, settings }: { actor: string; settings: Settings },
): Promise<void> {
  if (!conversation.state.head.awaitsUse || !settings.autoSummarize) return;
  await commits.commit(conversation, actor, { decide: ({ state }) => requestCompaction(state, settings) });
}
