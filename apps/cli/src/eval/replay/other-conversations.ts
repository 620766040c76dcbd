import type { History } from '../../import/formats/history.js';
import { type Run, ScratchConversation } from '../prompts/scratch-conversation.js';
import { withScratchUser } from '../prompts/scratch-user.js';
import { stepsOf } from './steps.js';

/** The other conversations of the user whose conversation is replayed. */
export interface OtherConversations {
  /** They have ended when the replay starts. */
  readonly earlier: readonly History[];
  /** They take place one after the other, a step for each step of the replay. */
  readonly meanwhile: readonly History[];
}

/** Gives `work` the run to replay in, and a function that takes the next step of the other conversations. */
export function amongOthers(
  run: Run,
  { caseId, others }: { caseId: string; others?: OtherConversations },
  work: (run: Run, stepOthers: () => Promise<unknown>) => Promise<void>,
): Promise<void> {
  if (!others) return work(run, () => Promise.resolve());
  return withScratchUser(run, { caseId, earlier: others.earlier }, (usersRun) => {
    const steps = takeSteps(usersRun, caseId, others.meanwhile);
    return work(usersRun, () => steps.next());
  });
}

async function* takeSteps(run: Run, caseId: string, histories: readonly History[]): AsyncGenerator<void> {
  for (const history of histories) {
    const scratch = await ScratchConversation.start(run, caseId);
    for (const { added, sentAt } of stepsOf(history, { joined: false })) {
      await scratch.append(added, sentAt);
      yield;
    }
  }
}
