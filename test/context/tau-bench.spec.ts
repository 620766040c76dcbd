import { describe, expect, it } from 'vitest';
import { formats, strategies } from '#contracts';
import { Chat } from './chat.js';
import { hasSharedData, records } from './chatter.js';
import { brokenPromises } from './promises.js';

const isWhole = process.env.TURNLOG_TEST_WHOLE === '1';
const budgets = isWhole ? [2000, 2500, 3000, 4000, 6000, 8000, 12_000, 16_000] : [2000, 4000, 16_000];

describe.skipIf(!hasSharedData)('the tau-bench conversations, message by message', () => {
  it('give a valid prompt at every step, under every strategy', { timeout: 1_800_000 }, async () => {
    const faults: string[] = [];
    let prompts = 0;
    for (const [index, { id, messages }] of records('tau-bench.jsonl').entries()) {
      if (!isWhole && index % 14 !== 0) continue;
      const chat = new Chat();
      let asked = '';
      for (const [step, message] of messages.entries()) {
        chat.append([message]);
        if (message.role === 'user') asked = message.content;
        for (const strategy of strategies) {
          for (const budget of budgets) {
            const prompt = chat.prompt({ budget, strategy, format: formats[index % formats.length] });
            const broken = brokenPromises(chat, prompt);
            if (!prompt.text.includes(messages[0].content)) broken.push('no instructions');
            if (!prompt.text.includes(asked)) broken.push('no latest user message');
            faults.push(...broken.map((fault) => `${id} step ${step}, ${strategy} at ${budget}: ${fault}`));
            prompts++;
          }
        }
        // Summaries arrive a step late, as they do from a background worker.
        await chat.compact();
      }
    }
    if (isWhole) console.log(`${prompts} prompts, ${faults.length} faults`);
    expect(faults).toEqual([]);
    expect(prompts).toBeGreaterThan(1000);
  });
});
