import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { countTokens } from '#messages';
import { sharedCalls } from './testing/calls.js';
import { logWork } from './work-log.js';

describe.skipIf(!existsSync('../shared/data'))('the work log of real sessions', () => {
  it('names every file that a coding agent changed or read, in 2,000 tokens', () => {
    const calls = sharedCalls('coding-agent.jsonl')[0]!;
    const lines = logWork(calls).filter(({ worth }) => worth > 45);
    const log = lines.map(({ text }) => text).join('\n');
    const fileCalls = calls.filter(({ name, result }) => name !== 'bash' && result);
    expect(fileCalls.length).toBeGreaterThan(100);
    for (const call of fileCalls) {
      const { path } = JSON.parse(call.arguments);
      const worth = Math.max(...lines.filter(({ text }) => text.includes(path)).map((line) => line.worth));
      expect(worth, path).toBeGreaterThanOrEqual(call.name === 'read' ? 46 : 68);
    }
    expect(countTokens(log)).toBeLessThan(2000);
  });

  it("names the reservation of each of an airline agent's changes", () => {
    let changes = 0;
    for (const calls of sharedCalls('tau-bench.jsonl')) {
      const lines = logWork(calls);
      for (const { text } of lines) expect(countTokens(text), text).toBeLessThan(72);
      for (const { name, result } of calls) {
        if (!/^(?:book|update|cancel)_/.test(name) || !result?.text.startsWith('{')) continue;
        const id = JSON.parse(result.text).reservation_id;
        expect(
          lines.some(({ text, worth }) => worth === 68 && text.startsWith(name) && text.includes(id)),
        ).toBe(true);
        changes++;
      }
    }
    expect(changes).toBeGreaterThan(20);
  });
});
