import { excerpt } from '../../terminal/text.js';
import type { Setup } from '../prompts/prompt.js';
import { type Share, shareOf } from '../prompts/share.js';
import { hasReached, type Trial } from '../questions/scores.js';

/** One figure of the suite. */
export interface Row extends Setup {
  readonly measure: string;
  readonly rate?: number;
  /** What `whole` counts. */
  readonly unit: string;
  /** Absent where `rate` is a mean or a minimum over `whole` points. */
  readonly part?: number;
  readonly whole: number;
  /** The least rate that Turnlog holds itself to. */
  readonly goal?: number;
  /** The part of the data on which weights were chosen. */
  readonly tuned?: Share;
  /** The rest of it. */
  readonly heldOut?: Share;
  readonly categories?: Record<string, Share>;
  readonly misses: readonly string[];
}

interface QuestionMeasure {
  readonly measure: string;
  readonly setup: Setup;
  readonly goal?: number;
  /** The indexes of the cases on which weights were chosen. */
  readonly tuned: ReadonlySet<number>;
  /** Default: the prompt holds all the facts and the evidence. */
  readonly isHit?: (trial: Trial) => boolean;
  readonly describeMiss?: (trial: Trial) => string;
  /** Default: the question's own. */
  readonly categoryOf?: (trial: Trial) => string | undefined;
}

export function questionRow(allTrials: readonly Trial[], given: QuestionMeasure): Row {
  const { measure, setup, goal, tuned, isHit = hasReached, describeMiss = describeMissing } = given;
  const { categoryOf = ({ question }) => question.category } = given;
  const trials = allTrials.filter((trial) => trial.setup === setup);
  const shareAmong = (isCounted: (trial: Trial) => boolean): Share => {
    const counted = trials.filter(isCounted);
    return shareOf(counted.filter(isHit).length, counted.length);
  };
  const categories = [...new Set(trials.flatMap((trial) => categoryOf(trial) ?? []))].sort();
  return {
    measure,
    ...setup,
    unit: 'questions',
    ...shareAmong(() => true),
    goal,
    tuned: shareAmong(({ caseIndex }) => tuned.has(caseIndex)),
    heldOut: shareAmong(({ caseIndex }) => !tuned.has(caseIndex)),
    categories: Object.fromEntries(
      categories.map((name) => [name, shareAmong((trial) => categoryOf(trial) === name)]),
    ),
    misses: trials
      .filter((trial) => !isHit(trial))
      .map((trial) => {
        const labels = [tuned.has(trial.caseIndex) ? 'tuned' : 'held out', categoryOf(trial)].filter(Boolean);
        return `${trial.caseId} (${labels.join(', ')}): ${describeMiss(trial)}`;
      }),
  };
}

function describeMissing({ question, missing }: Trial): string {
  const lacks = missing.map((text) => `missing: ${excerpt(text, 160)}`);
  return [...(question.isAsked ? [question.question] : []), ...lacks].join(' | ');
}
