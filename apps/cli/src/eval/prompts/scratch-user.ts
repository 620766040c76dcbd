import { randomUUID } from 'node:crypto';
import { eraseUser } from '../../audit/erase-user.js';
import type { History } from '../../import/formats/history.js';
import { note } from '../../terminal/output.js';
import { type Run, ScratchConversation } from './scratch-conversation.js';

/**
 * Gives `work` a run whose conversations belong to a new user, who has had the `earlier` ones. User memory is on,
 * unless the run's settings turn it off. The user is erased at the end, with all their conversations and their log.
 */
export async function withScratchUser(
  run: Run,
  { caseId, earlier }: { caseId: string; earlier: readonly History[] },
  work: (usersRun: Run) => Promise<void>,
): Promise<void> {
  const userId = `eval-${randomUUID()}`;
  const usersRun = { ...run, userId, settings: { userMemory: true, ...run.settings } };
  try {
    for (const history of earlier) await (await ScratchConversation.start(usersRun, caseId)).load(history);
    await work(usersRun);
  } finally {
    await eraseUser(run.turnlog, userId).catch((error: unknown) => {
      note(`The user ${userId} could not be erased.`);
      throw error;
    });
  }
}
