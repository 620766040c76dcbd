import pMap from 'p-map';
import type { History } from '../../import/formats/history.js';
import type { Case, Question } from '../cases/case.js';
import type { Filler } from '../cases/filler.js';
import { holds, holdsWhole, normalized } from '../prompts/holds.js';
import { type Prompt, type Setup, textOf } from '../prompts/prompt.js';
import type { Run } from '../prompts/scratch-conversation.js';
import { sumOf } from '../prompts/share.js';
import type { Examiner } from './examiner.js';
import { acrossConversations, inOneConversation, type PromptSource, queryOf } from './prompt-source.js';
import type { Trial } from './scores.js';

export interface Questioning {
  readonly setups: readonly Setup[];
  readonly filler?: Filler;
  /** Makes a case the conversations of one user, oldest first. Each question then opens a new one. */
  readonly conversationsOf?: (tested: Case) => readonly History[];
  /** Whether evidence also counts when its sentences are apart, as in a summary. */
  readonly acceptsSentences?: boolean;
  readonly examiner?: Examiner;
  /** Questions at a time, within one conversation. */
  readonly concurrency?: number;
}

/** One trial for each question and setup, in the order of the cases. */
export async function askQuestions(
  run: Run,
  cases: readonly Case[],
  questioning: Questioning,
): Promise<Trial[]> {
  const { setups, filler, conversationsOf } = questioning;
  // Questions that a user asked at the same time would be recalled for each other.
  const concurrency = conversationsOf ? 1 : (questioning.concurrency ?? 1);
  const total = setups.length * sumOf(cases, ({ questions }) => questions.length);
  const trials: Trial[] = [];
  let done = 0;
  for (const tested of cases) {
    const askAll = async (source: PromptSource): Promise<void> => {
      for (const setup of setups) {
        const ask = asker(run, source, { tested, setup }, questioning);
        const askAndCount = async (question: Question, index: number): Promise<Trial> => {
          const trial = await ask(question, index);
          run.onProgress(`${++done} of ${total} questions`);
          return trial;
        };
        for (const trial of await pMap(tested.questions, askAndCount, { concurrency, signal: run.signal }))
          trials.push(trial);
      }
    };
    const caseId = tested.id;
    await (conversationsOf
      ? acrossConversations(run, { caseId, earlier: conversationsOf(tested) }, askAll)
      : inOneConversation(run, { caseId, history: filler?.around(tested) ?? tested.history }, askAll));
  }
  return trials;
}

function asker(
  { promptFolder, signal }: Run,
  source: PromptSource,
  { tested, setup }: { tested: Case; setup: Setup },
  { examiner, acceptsSentences }: Questioning,
): (question: Question, index: number) => Promise<Trial> {
  const format = examiner?.model.provider;
  const holdsEvidence = acceptsSentences ? holds : holdsWhole;

  return async (question, index) => {
    const { facts, evidence, verbatimAnswer } = question;
    const query = queryOf(setup, question);
    const opening = source.openingOf?.(question);
    const trial = { setup, caseId: tested.id, caseIndex: tested.index, question };
    const prompt = await source.prompt(setup, question, format);
    if (!prompt) {
      const graded = examiner && question.expected && { reply: '', isRight: false };
      return { ...trial, missing: [...facts, ...evidence], holdsAnswer: false, graded };
    }

    const text = textBefore(opening, prompt);
    const missing = [
      ...facts.filter((fact) => !holds(text, fact)),
      ...evidence.filter((said) => !holdsEvidence(text, said)),
    ];
    // A prompt that all the questions share is written once.
    if ((query ?? opening) !== undefined || tested.questions.length === 1) {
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
      graded: await examiner?.examine(prompt.input, question, {
        endsWithQuestion: opening !== undefined,
        signal,
      }),
    };
  };
}

/** A fact that only the question says has not been remembered. */
function textBefore(opening: string | undefined, { messages }: Prompt): string {
  const text = textOf(messages);
  const end = opening === undefined ? -1 : text.lastIndexOf(normalized(opening));
  return end < 0 ? text : text.slice(0, end);
}
