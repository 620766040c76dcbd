import type { Question } from '../cases/case.js';
import type { Setup } from '../prompts/prompt.js';
import { type Share, shareOf } from '../prompts/share.js';
import type { Graded } from './examiner.js';

/** What one prompt did for one question. */
export interface Trial {
  readonly setup: Setup;
  readonly caseId: string;
  readonly caseIndex: number;
  readonly question: Question;
  readonly missing: readonly string[];
  /** Whether the prompt holds the question's `verbatimAnswer`. */
  readonly holdsAnswer: boolean;
  /** Absent where the budget was too small for any prompt. */
  readonly tokens?: number;
  readonly graded?: Graded;
}

interface Miss {
  readonly case: string;
  readonly question: string;
  readonly missing: readonly string[];
  readonly reply?: string;
}

export interface Score extends Setup {
  readonly questions: number;
  /** Questions whose prompt held all their facts. */
  readonly reached: number;
  readonly rate: number;
  readonly meanTokens: number;
  readonly budgetTooSmall: number;
  /** Of the questions whose evidence the assistant wrote, those that were reached. */
  readonly aboutAssistant: Share;
  /** Of the answers that their evidence says word for word, those that the prompt held. */
  readonly verbatimAnswers: Share;
  readonly answers?: { readonly asked: number; readonly right: number; readonly rate: number };
  readonly categories: Record<string, { questions: number; reached: number }>;
  readonly misses: readonly Miss[];
}

export function hasReached({ missing }: Trial): boolean {
  return missing.length === 0;
}

export function scoreOf(setup: Setup, allTrials: readonly Trial[]): Score {
  const trials = allTrials.filter((trial) => trial.setup === setup);
  const aboutAssistant = trials.filter(({ question }) => question.isAboutAssistant);
  const verbatim = trials.filter(({ question }) => question.verbatimAnswer !== undefined);
  const categories = new Map<string, { questions: number; reached: number }>();
  for (const trial of trials) {
    const { category } = trial.question;
    if (category === undefined) continue;
    const { questions, reached } = categories.get(category) ?? { questions: 0, reached: 0 };
    categories.set(category, { questions: questions + 1, reached: reached + Number(hasReached(trial)) });
  }
  const reached = trials.filter(hasReached).length;
  const sizes = trials.flatMap(({ tokens }) => tokens ?? []);
  const grades = trials.flatMap(({ graded }) => graded ?? []);
  const right = grades.filter(({ isRight }) => isRight).length;
  return {
    ...setup,
    questions: trials.length,
    reached,
    rate: reached / trials.length,
    meanTokens: Math.round(sizes.reduce((sum, size) => sum + size, 0) / Math.max(sizes.length, 1)),
    budgetTooSmall: trials.length - sizes.length,
    aboutAssistant: shareOf(aboutAssistant.filter(hasReached).length, aboutAssistant.length),
    verbatimAnswers: shareOf(verbatim.filter(({ holdsAnswer }) => holdsAnswer).length, verbatim.length),
    answers: grades.length > 0 ? { asked: grades.length, right, rate: right / grades.length } : undefined,
    categories: Object.fromEntries(categories),
    misses: trials
      .filter((trial) => !hasReached(trial) || trial.graded?.isRight === false)
      .map(({ caseId, question, missing, graded }) => ({
        case: caseId,
        question: question.question,
        missing,
        reply: graded?.reply,
      })),
  };
}
