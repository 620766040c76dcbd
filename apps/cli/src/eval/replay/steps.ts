import type { Message } from '#messages';
import type { History } from '../../import/formats/history.js';
import { timesOf } from '../../import/lines.js';
import { parsedMessages } from '../cases/case.js';

/** A moment at which the app asked for a prompt. */
export interface Step {
  /** What was appended since the step before. */
  readonly added: readonly Message[];
  readonly sentAt?: readonly string[];
  /** Of all that was appended so far. */
  readonly historyTokens: number;
  /** The user's latest message. */
  readonly request: Message;
  /** What the model then really wrote. */
  readonly reply: readonly Message[];
}

/**
 * There is a step before each reply, which is a run of assistant messages: some formats write each call as one.
 * `joined` drops the user's messages after the first reply, so that all the work is one turn.
 */
export function stepsOf(history: History, { joined }: { joined: boolean }): Step[] {
  const messages = parsedMessages(history);
  const times = timesOf(history);
  const steps: Step[] = [];
  let added: number[] = [];
  let request: Message | undefined;
  let reply: Message[] = [];
  let historyTokens = 0;
  for (const [index, message] of messages.entries()) {
    if (message.role === 'assistant' && messages[index - 1]?.role !== 'assistant' && request) {
      reply = [];
      steps.push({
        added: added.map((at) => messages[at]!),
        sentAt: times && added.map((at) => times[at]!),
        historyTokens,
        request,
        reply,
      });
      added = [];
    }
    if (message.role === 'assistant') reply.push(message);
    if (message.role === 'user') {
      if (joined && steps.length > 0 && message.results.length === 0) continue;
      request = message;
    }
    added.push(index);
    historyTokens += message.tokens;
  }
  return steps;
}

export function hasCalls(history: History): boolean {
  return parsedMessages(history).some(({ calls }) => calls.length > 0);
}
