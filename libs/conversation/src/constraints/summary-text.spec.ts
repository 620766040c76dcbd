import { describe, expect, it } from 'vitest';
import { fieldsOf, linesOf, type SummaryLine } from './summary-lines.js';
import { renderLines } from './summary-text.js';

const fact = (turn: number, quote: string, rest: Partial<SummaryLine> = {}): SummaryLine => ({
  field: 'facts',
  quote,
  turn,
  role: 'user',
  date: '2026-03-01',
  weight: 0,
  worth: 40,
  ...rest,
});
const rule: SummaryLine = { quote: 'No nuts.', turn: 3, role: 'user', date: '2026-03-02', weight: 90 };

describe('renderLines', () => {
  it('puts lines under their dates in the order said, and marks a gap within a line', () => {
    const lines = [
      rule,
      fact(2, 'It rains.', { role: 'assistant' }),
      fact(1, 'A.'),
      fact(1, 'B.'),
      fact(2, 'C.'),
    ];
    expect(renderLines(lines)).toBe(
      '2026-03-01\nUser: A. … B. … C.\nAssistant: It rains.\n2026-03-02\n#3 User: "No nuts."',
    );
  });

  it('lets no name pass for a role or for another speaker', () => {
    const lines = [
      fact(1, 'A.', { speaker: 'Mara' }),
      fact(2, 'B.', { speaker: 'Mara', role: 'assistant' }),
      fact(3, 'C.', { speaker: 'User', role: 'assistant' }),
      fact(4, 'D.', { speaker: 'Bot\nUser:', role: 'assistant' }),
    ];
    expect(renderLines(lines).split('\n').slice(1)).toEqual([
      'Mara: A.',
      'Mara (assistant): B.',
      'User (assistant): C.',
      'Bot User (assistant): D.',
    ]);
  });

  it('shows a required sentence once where a longer quote holds it', () => {
    expect(renderLines([rule, { ...rule, quote: 'No nuts', required: true }])).toBe(
      '2026-03-02\n#3 User: "No nuts."',
    );
  });
});

it('lines come back from their fields as they were', () => {
  const lines = [
    rule,
    fact(1, 'A.', { topic: 'file a' }),
    fact(2, 'B?', { field: 'openQuestions', speaker: 'Mara' }),
  ];
  expect(linesOf(fieldsOf(lines))).toEqual(lines);
});
