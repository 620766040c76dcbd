// The commands that specs of more than one capability start from. Each reads text as libs/memory does, then decides.
import { maskMessage, parseMessage, Pattern } from '#messages';
import { erase } from '../erasure/erase.js';
import { type RedactTurns, turnRedaction } from '../erasure/erase-turns.js';
import { findOccurrence, type Occurrence, textRedaction } from '../erasure/redact-text.js';
import { addPin } from '../pins/pins.js';
import { repairContentSchema } from '../repair/repairs.js';
import type { SummaryTarget } from '../state/summary-tree.js';
import { invalidateByHand } from '../summaries/invalidate.js';
import { summaryPublished } from '../summaries/publish.js';
import { sourcesOf } from '../summaries/sources.js';
import type { SummaryContent } from '../summaries/summary-content.js';
import { appendMessages } from '../turns/append.js';
import { editTurn } from '../turns/edit.js';
import type { NewMessage } from '../turns/history-change.js';
import { rewind as decideRewind, type RewindCommand } from '../turns/rewind.js';
import type { Past, Step } from './given.js';

export const system = (content: string) => ({ role: 'system', content });
export const user = (content: string) => ({ role: 'user', content });
export const assistant = (content: string) => ({ role: 'assistant', content });
export const result = (id: string, content = 'Done.') => ({ role: 'tool', tool_call_id: id, content });
export const call = (id: string) => ({
  role: 'assistant',
  tool_calls: [{ id, type: 'function', function: { name: 'look_up', arguments: '{}' } }],
});

export function sent(messages: readonly object[], details: Partial<NewMessage> = {}): NewMessage[] {
  return messages.map((message, index) => ({
    message: parseMessage('openai', JSON.stringify(message)),
    path: ['messages', index],
    ...details,
  }));
}

/** "Question 1", "Answer 1", "Question 2" and so on. Appended first, turn n has the revisions 2n - 1 and 2n. */
export function turns(first: number, last = first): object[] {
  const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return numbers.flatMap((turn) => [user(`Question ${turn}`), assistant(`Answer ${turn}`)]);
}

export function append(...messages: object[]): Step {
  return ({ state }) => appendMessages(state, { messages: sent(messages) });
}

export function edit(turn: number, ...messages: object[]): Step {
  return (past) => editTurn(past.state, { turn, messages: sent(messages) }, past.messages);
}

export function rewind(command: RewindCommand): Step {
  return ({ state }) => decideRewind(state, command);
}

export function pin(text: string, sourceTurn?: number): Step {
  return ({ state }) => addPin(state, { text, sourceTurn });
}

export function summaryOf(text: string): SummaryContent {
  return { text, facts: [], decisions: [], constraints: [], openQuestions: [], isFreeText: true };
}

/** Publishes a leaf, or with `inputIds` a roll-up. */
export function summarize(
  firstTurn: number,
  lastTurn: number,
  { text = 'A summary.', ...rest }: Partial<SummaryTarget> & { text?: string } = {},
): Step {
  const target = { firstTurn, lastTurn, inputIds: [], ...rest };
  const authored = { content: summaryOf(text), author: 'summarizer', summarizerVersion: 'v1' } as const;
  return ({ state }) => summaryPublished(target, sourcesOf(state, target), authored);
}

export function invalidate(summaryId: number, reason = 'It is wrong.'): Step {
  return ({ state }) => invalidateByHand(state, { summaryId: `sum_t_${summaryId}`, reason });
}

export function repairContents(past: Past) {
  const repairIds = [...past.state.repairs.keys()].filter((repairId) => past.contentOf(repairId));
  return new Map(repairIds.map((id) => [id, repairContentSchema.parse(JSON.parse(past.contentOf(id)!))]));
}

export function redactTurns(numbers: number[], inputs?: RedactTurns['inputs']): Step {
  return (past) =>
    erase(
      past.state,
      turnRedaction(past.state, { turns: numbers, reason: 'Private.', inputs }, repairContents(past)),
    );
}

export function redactText(text: string, reason = 'Private.'): Step {
  const pattern = new Pattern(text);
  return (past) => {
    const { messages } = past;
    const occurrences = past.events.flatMap((event): Occurrence | [] => {
      const { revision: of, data } = event;
      const [content, message] = [past.contentOf(of), messages.get(of)];
      if (!content) return [];
      if (!message || !('turn' in data)) return findOccurrence(event, content, pattern) ?? [];
      const masked = maskMessage(message, pattern);
      if (!masked) return [];
      const messageId = 'messageId' in data ? data.messageId : of;
      return { copy: { of, turn: data.turn, messageId, tokens: masked.tokens, content: masked.json } };
    });
    return erase(
      past.state,
      textRedaction(past.state, { pattern, reason, occurrences, receiptRevisions: [] }),
    );
  };
}
