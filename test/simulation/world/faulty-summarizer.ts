import { createSummarizer, type Summarizer, SummarizerFailure, type SummaryTask } from '#summarizer';
import { runOnThisThread } from '#threads';
import { wordsIn } from '../model/words.js';
import type { Instance } from './instance.js';

const extractive = createSummarizer({ kind: 'extractive' }, runOnThisThread);

/**
 * The default summarizer, made to be slow, to fail and to hang. Each text ends in a word of its own, which stands for a
 * paraphrase: the ledger knows from it what the summary was made from, whichever sentences were chosen.
 */
export function faultySummarizer(instance: Instance): Summarizer {
  const { world } = instance;
  const { random, scheduler, ledger } = world;

  async function attempt(task: SummaryTask) {
    const read = wordsIn(task.passages.map(({ text }) => text).join(' '));
    if (world.strikes('failedSummary')) {
      // A model's refusal can quote its source.
      throw new SummarizerFailure(random.oneOf('timeout', 'invented_quote'), `Not "${read[0] ?? ''}".`);
    }
    const { content } = await extractive.summarize(task, new AbortController().signal);
    const stamp = ledger.words.next('summary');
    ledger.readBy.set(stamp, [...read, ...task.inputs.map((input) => wordsIn(input.content.text).at(-1)!)]);
    return { content: { ...content, text: `${content.text}\n${stamp}` } };
  }

  return {
    version: random.oneOf('one', 'one', 'two'),
    definition: {},
    // It answers even after its lease is lost, as a call that is already on its way back does.
    summarize: (task) =>
      new Promise((resolve) => {
        scheduler.after(0, async () => {
          const outcome = attempt(task);
          await Promise.allSettled([outcome]);
          const ms = world.strikes('slowSummary') ? random.between(200, 2500) : random.between(1, 60);
          world.hungCalls.whenOver(() => instance.after(ms, () => resolve(outcome)));
        });
      }),
  };
}
