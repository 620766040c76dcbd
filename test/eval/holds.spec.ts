import { expect, it } from 'vitest';
import { holds, normalized } from '../../apps/cli/src/eval/prompts/holds.js';

it.each([
  ['"production needs\n approval." (turn 1)', 'Production needs approval.', true],
  ['- "Use staging." (turn 1)\n- "Don’t push." (turn 1)', "Use staging. Don't push.", true],
  ['- "Use staging." (turn 1)', "Use staging. Don't push.", false],
  ['It is $500, firm.', '$500', true],
  ['It is $5000.', '$500', false],
  ['It is $500,000.', '$500', false],
  ['It is 1.25 metres.', '25', false],
  ['A party, then art.', 'art', true],
  ['A party.', 'art', false],
  ['本番環境には承認が必要です', '承認', true],
])('%j holds %j: %s', (text, fact, expected) => {
  expect(holds(normalized(text), fact)).toBe(expected);
});
