import { assistant, user } from '../import/exports.js';

export function exchange(id: string, name: string, input: object, result: string) {
  const call = { id, type: 'function', function: { name, arguments: JSON.stringify(input) } };
  return [
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: id, content: result },
  ];
}

const report = (turn: number) => `Check ${turn} went through without any complaint. `.repeat(12);

/** It edits one file in turn 1, does other work for ten turns, and then reads that file again. */
export const agent = {
  id: 'agent',
  messages: [
    user('Fix the parser.'),
    ...exchange('edit', 'edit_file', { path: 'src/parser.ts', text: 'fixed' }, 'Saved.'),
    assistant('It is fixed.'),
    ...Array.from({ length: 10 }, (_, turn) => [
      user(`Run check ${turn}.`),
      ...exchange(`run-${turn}`, 'shell', { command: `make check-${turn}` }, report(turn)),
      assistant('It passes.'),
    ]).flat(),
    user('Look at it again.'),
    ...exchange('read', 'read_file', { path: 'src/parser.ts' }, 'fixed'),
    assistant('It is still fixed.'),
  ],
};

/** A record as LongMemEval has them: one question, and its evidence by position in a session. */
export function dated(id: string, question: string, answer: string, evidence: number[], later: unknown[]) {
  return {
    id,
    type: 'single-session',
    question,
    answer,
    sessions: [
      { sentAt: '2024-03-01T09:00:00Z', messages: [user('Hello.'), assistant('Hello!')], evidence: [] },
      {
        sentAt: '2024-03-02T09:00:00Z',
        messages: [user('My kayak is called Heron.'), assistant('Launch it at Pebble Cove.')],
        evidence,
      },
      { sentAt: '2024-03-03T09:00:00Z', messages: later, evidence: [] },
    ],
  };
}
