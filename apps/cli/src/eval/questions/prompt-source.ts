import type { Format } from '#contracts';
import type { History } from '../../import/formats/history.js';
import type { Question } from '../cases/case.js';
import type { Prompt, Setup } from '../prompts/prompt.js';
import { type Run, ScratchConversation } from '../prompts/scratch-conversation.js';
import { withScratchUser } from '../prompts/scratch-user.js';

/** Opens the conversation in which a rule must hold whatever is asked. */
const greeting = 'Hello.';

/** Builds the prompts for the questions of one case, which is on the server meanwhile. */
export interface PromptSource {
  /** The user's message with which the question's prompt ends. Absent where the question is not in the prompt. */
  readonly openingOf?: (question: Question) => string;
  prompt(setup: Setup, question: Question, format?: Format): Promise<Prompt | undefined>;
}

export function queryOf(setup: Setup, { question, isAsked }: Question): string | undefined {
  return setup.query && isAsked ? question : undefined;
}

/** The questions are about the conversation that they are asked in. */
export function inOneConversation(
  run: Run,
  { caseId, history }: { caseId: string; history: History },
  work: (source: PromptSource) => Promise<void>,
): Promise<void> {
  return ScratchConversation.use(run, caseId, async (scratch) => {
    await scratch.load(history);
    // Without a query the prompt does not depend on the question, so it is built once.
    const unqueried = new Map<Setup, Promise<Prompt | undefined>>();
    await work({
      prompt(setup, question, format) {
        const query = queryOf(setup, question);
        if (query !== undefined) return scratch.prompt(setup, { query, format });
        if (!unqueried.has(setup)) unqueried.set(setup, scratch.prompt(setup, { format }));
        return unqueried.get(setup)!;
      },
    });
  });
}

/** Each question opens a new conversation of a user who has had the `earlier` ones, and which is then deleted. */
export function acrossConversations(
  run: Run,
  user: { caseId: string; earlier: readonly History[] },
  work: (source: PromptSource) => Promise<void>,
): Promise<void> {
  const openingOf = ({ question, isAsked }: Question): string => (isAsked ? question : greeting);
  return withScratchUser(run, user, (usersRun) =>
    work({
      openingOf,
      prompt: (setup, question, format) =>
        ScratchConversation.use(usersRun, user.caseId, (scratch) =>
          scratch.prompt(setup, {
            query: queryOf(setup, question),
            format,
            saying: openingOf(question),
            sentAt: question.askedAt,
          }),
        ),
    }),
  );
}
