import { describe, expect, it } from 'vitest';
import { renderSummaryTextV1 } from './summary-text-v1.js';

const noProse = { facts: [], decisions: [], openQuestions: [] };

describe('renderSummaryTextV1', () => {
  it('shows quotes unescaped with their turns, and only the headings that have items', () => {
    const constraints = [{ quote: 'Never say "C:\\".', turn: 4, weight: 90 }];
    expect(renderSummaryTextV1({ ...noProse, constraints, decisions: ['Blue.'] })).toBe(
      'Turn 4: "Never say "C:\\"."\nDecisions:\n- Blue.',
    );
  });

  it('shows a required sentence once where a longer quote holds it', () => {
    const constraints = [
      { quote: 'Use staging. Ask first.', turn: 1, weight: 90 },
      { quote: 'Ask first.', turn: 1, weight: 90, required: true as const },
    ];
    expect(renderSummaryTextV1({ ...noProse, constraints })).toBe('Turn 1: "Use staging. Ask first."');
  });
});
