import { promptHolds } from '../prompts/prompt-body.js';
import { useNextPrompt } from '../prompts/use-next-prompt.js';
import type { Tone } from '../ui/states.js';
import type { Diagnosis } from './diagnose.js';

interface Verdict {
  readonly headline: string;
  readonly tone: Tone;
  readonly isOfUserMemory?: true;
}

const verdicts: Record<Diagnosis['cause'], Verdict> = {
  in_prompt: { headline: 'The next prompt holds it', tone: 'good' },
  never_said: { headline: 'It was never said in these words', tone: 'plain' },
  superseded: { headline: 'It was edited or retracted', tone: 'plain' },
  summary_dropped: { headline: 'A summary dropped it', tone: 'bad' },
  summary_invalid: { headline: 'Its summary is invalid', tone: 'bad' },
  not_summarized: { headline: 'Its turn has no summary yet', tone: 'warn' },
  over_budget: { headline: 'It does not fit the budget', tone: 'warn' },
  memory_off: { headline: 'User memory is off', tone: 'warn', isOfUserMemory: true },
  memory_superseded: { headline: 'A later memory superseded it', tone: 'plain', isOfUserMemory: true },
  memory_forgotten: { headline: 'Its memory was forgotten', tone: 'plain', isOfUserMemory: true },
  memory_too_new: { headline: 'Its memory came too late', tone: 'warn', isOfUserMemory: true },
  memory_over_budget: { headline: 'Its memory does not fit', tone: 'warn', isOfUserMemory: true },
  not_a_memory: {
    headline: 'It was said elsewhere, and is not a memory',
    tone: 'warn',
    isOfUserMemory: true,
  },
};

/** The next prompt holds the whole sentence, and no invalid summary is about to lose it. */
export function needsNoRemedy({ cause, sentenceInPrompt, summary }: Diagnosis): boolean {
  return cause === 'in_prompt' && sentenceInPrompt !== false && summary?.status !== 'invalid';
}

/** A phrase that was edited or retracted has no `quote`. This one still stands, in the stored instructions. */
export function areInstructionsReplaced({ cause, quote }: Diagnosis): boolean {
  return cause === 'superseded' && quote !== undefined;
}

/** A diagnosis is not read again as the conversation changes, so its good news is checked against the prompt of now. */
export function useVerdict(diagnosis: Diagnosis, text: string): Verdict {
  const { cause, sentence = text, sentenceInPrompt, summary } = diagnosis;
  const { data } = useNextPrompt({}, needsNoRemedy(diagnosis));
  if (areInstructionsReplaced(diagnosis))
    return { headline: 'The request’s instructions replace it', tone: 'warn' };
  if (cause !== 'in_prompt') return verdicts[cause];
  if (sentenceInPrompt === false)
    return { headline: 'The next prompt has these words, but not their sentence', tone: 'warn' };
  if (summary?.status === 'invalid') return verdicts.summary_invalid;
  if (data && !(data.prompt && promptHolds(data.prompt, sentence)))
    return { headline: 'It has left the prompt since you asked', tone: 'warn' };
  const isExact = (data ?? diagnosis).basis.notReproduced.length === 0;
  return isExact ? verdicts.in_prompt : { headline: 'The preview holds it', tone: 'plain' };
}
