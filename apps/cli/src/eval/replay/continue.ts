import type { Case } from '../cases/case.js';
import type { Setup } from '../prompts/prompt.js';
import { type Run, ScratchConversation } from '../prompts/scratch-conversation.js';
import { spread } from '../prompts/spread.js';
import { stepsOf } from './steps.js';

const pointsPerBudget = 20;
const word = 'continue';

/** The size of the prompt before and after the user says "continue". */
export interface ContinueResult {
  readonly setup: Setup;
  readonly caseId: string;
  readonly step: number;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
}

/**
 * Joins each conversation into one turn, and says "continue" at points where that turn is over the budget. This has
 * its own copy of the conversation, so that summaries which outlive a rewind cannot change the other measures.
 */
export async function sayContinue(
  run: Run,
  cases: readonly Case[],
  setups: readonly Setup[],
): Promise<ContinueResult[]> {
  const results: ContinueResult[] = [];
  for (const [position, tested] of cases.entries()) {
    const steps = stepsOf(tested.history, { joined: true });
    const points = setups.map((setup) => ({
      setup,
      at: new Set(
        spread(
          steps.filter(({ historyTokens }) => historyTokens > setup.budget),
          pointsPerBudget,
        ),
      ),
    }));
    if (points.every(({ at }) => at.size === 0)) continue;

    await ScratchConversation.use(run, tested.id, async (scratch) => {
      for (const [index, step] of steps.entries()) {
        run.onProgress(
          `"${word}" in conversation ${position + 1} of ${cases.length}, step ${index + 1} of ${steps.length}`,
        );
        await scratch.append(step.added, step.sentAt);
        for (const { setup } of points.filter(({ at }) => at.has(step))) {
          const before = await scratch.prompt(setup, { query: step.request.spokenText });
          if (!before) continue;
          // An app asks at once, and again when the summaries have caught up. The smaller prompt counts.
          const atOnce = await scratch.prompt(setup, { query: word, saying: word });
          await scratch.catchUp();
          const later = atOnce && (await scratch.prompt(setup, { query: word }));
          await scratch.rewind();

          const tokensAfter = Math.min(atOnce?.tokens ?? 0, later?.tokens ?? 0);
          results.push({
            setup,
            caseId: tested.id,
            step: index + 1,
            tokensBefore: before.tokens,
            tokensAfter,
          });
          const after = atOnce?.tokens === tokensAfter ? atOnce : later;
          if (after) await run.promptFolder?.write(after, { tested, setup, name: `${word}-${index + 1}` });
        }
      }
    });
  }
  return results;
}

/** A prompt that grew has kept all, and does not make up for one that shrank. */
export function keptShare({ tokensBefore, tokensAfter }: ContinueResult): number {
  return Math.min(1, tokensAfter / tokensBefore);
}
