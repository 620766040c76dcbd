import type { Call, Entry, Result } from '../content/entry.js';
import { OpenCalls } from '../content/open-calls.js';
import type { Report, TurnMessage } from './rendering.js';

/** An entry on its way into a prompt. */
export interface Placed {
  readonly entry: Entry;
  readonly stored: TurnMessage;
  /** The entry as it was stored. */
  readonly original: Entry;
  readonly report: Report;
}

export interface Pair {
  readonly call: Call;
  /** The call's place among the calls of its stored message. */
  readonly index: number;
  readonly step: Step;
  readonly stored: TurnMessage;
  result?: Result;
}

/** A reply and the entries that answer it, wherever they stood. A user message is a step with no reply. */
export interface Step {
  readonly reply: Placed[];
  readonly pairs: Pair[];
  readonly answers: Placed[];
  /** What came after the reply. Of an entry of results, this stands for its other parts. */
  readonly said: Placed[];
}

function newStep(): Step {
  return { reply: [], pairs: [], answers: [], said: [] };
}

/** Groups an exchange into steps, and gives each call its latest result. */
export function stepsOf(entries: readonly Placed[]): Step[] {
  const steps: Step[] = [];
  const open = new OpenCalls<Pair>();
  const callCounts = new Map<TurnMessage, number>();

  entries.forEach((placed, position) => {
    const { entry, stored, report } = placed;
    const previous = entries[position - 1];
    const isSameReply = previous?.entry.role === 'assistant' && previous.stored !== stored;
    if (!previous || (entry.role === 'assistant' && !isSameReply)) steps.push(newStep());
    const step = steps.at(-1)!;

    if (entry.role === 'assistant') {
      step.reply.push(placed);
      for (const call of entry.parts) {
        if (call.kind !== 'call') continue;
        const pair = { call, index: callCounts.get(stored) ?? 0, step, stored };
        callCounts.set(stored, pair.index + 1);
        step.pairs.push(pair);
        open.open(call.id, pair, entry);
      }
      return;
    }

    step.said.push(placed);
    if (entry.role !== 'tool') return;
    step.answers.push(placed);
    for (const result of entry.parts) {
      if (result.kind !== 'result') continue;
      const pair = open.answer(result.id);
      if (!pair) {
        report('orphan_result_dropped');
        continue;
      }
      if (pair.result) report('repeated_result_dropped');
      pair.result = result;
      if (pair.step.answers.at(-1) === placed) continue;
      report('result_moved');
      pair.step.answers.push(placed);
    }
  });
  return steps;
}
