import pMap from 'p-map';
import type { Case, Question } from '../cases/case.js';
import type { Filler } from '../cases/filler.js';
import { holds, holdsWhole } from '../prompts/holds.js';
import { type Prompt, type Setup, textOf } from '../prompts/prompt.js';
import { type Run, ScratchConversation } from '../prompts/scratch-conversation.js';
import { sumOf } from '../prompts/share.js';
import type { Examiner } from './examiner.js';
import type { Trial } from './scores.js';

export interface Questioning {
  readonly setups: readonly Setup[];
  readonly filler?: Filler;
  /** Whether evidence also counts when its sentences are apart, as in a summary. */
  readonly acceptsSentences?: boolean;
  readonly examiner?: Examiner;
  readonly concurrency: number;
}

/** One trial for each question and setup, in the order of the cases. */
export async function askQuestions(
  run: Run,
  cases: readonly Case[],
  questioning: Questioning,
): Promise<Trial[]> {
  const { setups, filler, concurrency } = questioning;
  const total = setups.length * sumOf(cases, ({ questions }) => questions.length);
  const trials: Trial[] = [];
  let done = 0;
  for (const tested of cases) {
    await ScratchConversation.use(run, tested.id, async (scratch) => {
      await scratch.load(filler?.around(tested) ?? tested.history);
      for (const setup of setups) {
        const ask = asker(run, scratch, { tested, setup }, questioning);
        const askAndCount = async (question: Question, index: number): Promise<Trial> => {
          const trial = await ask(question, index);
          run.onProgress(`${++done} of ${total} questions`);
          return trial;
        };
        for (const trial of await pMap(tested.questions, askAndCount, { concurrency, signal: run.signal }))
          trials.push(trial);
      }
    });
  }
  return trials;
}

function asker(
  { promptFolder, signal }: Run,
  scratch: ScratchConversation,
  { tested, setup }: { tested: Case; setup: Setup },
  { examiner, acceptsSentences }: Questioning,
): (question: Question, index: number) => Promise<Trial> {
  const format = examiner?.model.provider;
  const holdsEvidence = acceptsSentences ? holds : holdsWhole;
  // Without a query the prompt does not depend on the question, so it is built and written once.
  let unqueried: Promise<Prompt | undefined> | undefined;

  return async (question, index) => {
    const { facts, evidence, verbatimAnswer } = question;
    const query = setup.query && question.isAsked ? question.question : undefined;
    const trial = { setup, caseId: tested.id, caseIndex: tested.index, question };
    const prompt = await (query === undefined
      ? (unqueried ??= scratch.prompt(setup, { format }))
      : scratch.prompt(setup, { query, format }));
    if (!prompt) {
      const graded = examiner && question.expected && { reply: '', isRight: false };
      return { ...trial, missing: [...facts, ...evidence], holdsAnswer: false, graded };
    }

    const text = textOf(prompt.messages);
    const missing = [
      ...facts.filter((fact) => !holds(text, fact)),
      ...evidence.filter((said) => !holdsEvidence(text, said)),
    ];
    if (query !== undefined || tested.questions.length === 1) {
      const faults = missing.map((fact) => `missing: ${fact}`);
      await promptFolder?.write(prompt, { tested, setup, name: `question-${index + 1}`, query, faults });
    } else if (index === 0) {
      await promptFolder?.write(prompt, { tested, setup, name: 'all-questions' });
    }
    return {
      ...trial,
      missing,
      holdsAnswer: verbatimAnswer !== undefined && holdsWhole(text, verbatimAnswer),
      tokens: prompt.tokens,
      graded: await examiner?.examine(prompt.input, question, signal),
    };
  };
}
