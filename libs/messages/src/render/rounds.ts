import { ownIdOf, pairingKeyOf, type Call, type Entry, type Result } from '../content/entry.js';
import { OpenCalls } from '../content/open-calls.js';
import type { Report, TurnMessage } from './rendering.js';

/** An entry on its way into a prompt. */
export interface Outgoing {
  readonly entry: Entry;
  readonly stored: TurnMessage;
  /** The entry as it was stored. */
  readonly original: Entry;
  readonly report: Report;
}

export interface CallPair {
  readonly call: Call;
  /** The call's place among the calls of its stored message. */
  readonly index: number;
  readonly round: Round;
  readonly stored: TurnMessage;
  result?: Result;
}

/** A reply and the entries that answer it, wherever they stood. A user message is a round with no reply. */
export interface Round {
  readonly reply: Outgoing[];
  readonly pairs: CallPair[];
  readonly answers: Outgoing[];
  /** The entries that came after the reply. An entry of results is here for the sake of its other parts. */
  readonly said: Outgoing[];
}

/** The call that a result answers. Among calls that pair by one name, an id that both sides have decides. */
export function answerTo<T extends { call: Call }>(result: Result, open: OpenCalls<T>): T | undefined {
  const id = result.pairsBy === undefined ? undefined : ownIdOf(result);
  return open.answer(pairingKeyOf(result), id === undefined ? undefined : ({ call }) => call.id === id);
}

/** Groups an exchange into rounds, and gives each call its latest result. */
export function roundsOf(entries: readonly Outgoing[]): Round[] {
  const rounds: Round[] = [];
  const open = new OpenCalls<CallPair>();
  const callCounts = new Map<TurnMessage, number>();

  entries.forEach((outgoing, position) => {
    const { entry, stored, report } = outgoing;
    const previous = entries[position - 1];
    const isSameReply = previous?.entry.role === 'assistant' && previous.stored !== stored;
    if (!previous || (entry.role === 'assistant' && !isSameReply))
      rounds.push({ reply: [], pairs: [], answers: [], said: [] });
    const round = rounds.at(-1)!;

    if (entry.role === 'assistant') {
      round.reply.push(outgoing);
      for (const call of entry.parts) {
        if (call.kind !== 'call') continue;
        const pair = { call, index: callCounts.get(stored) ?? 0, round, stored };
        callCounts.set(stored, pair.index + 1);
        round.pairs.push(pair);
        // Calls that pair by name are answered in their order, over all the chunks of a streamed reply.
        open.open(pairingKeyOf(call), pair, call.pairsBy === undefined ? entry : round);
      }
      return;
    }

    round.said.push(outgoing);
    if (entry.role !== 'tool') return;
    round.answers.push(outgoing);
    for (const result of entry.parts) {
      if (result.kind !== 'result') continue;
      const pair = answerTo(result, open);
      if (!pair) {
        report('orphan_result_dropped');
        continue;
      }
      if (pair.result) report('repeated_result_dropped');
      pair.result = result;
      if (pair.round.answers.at(-1) === outgoing) continue;
      report('result_moved');
      pair.round.answers.push(outgoing);
    }
  });
  return rounds;
}
