import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { lacks } from '../support/needs.js';
import { start } from './fixtures.js';

const file = '../shared/data/longmemeval.jsonl.gz';
const aboutAssistant = 'single-session-assistant';
/** Each question has a history of 115,000 tokens, so this takes a sample. `turnlog eval` takes them all. */
const sampleEvery = 5;

it.skipIf(lacks('../shared/data'))(
  'holds all evidence in 4,000 tokens for most of a sample of LongMemEval, with keywords',
  { timeout: 600_000 },
  async () => {
    const memory = await start();
    const lines = gunzipSync(readFileSync(file)).toString().trim().split('\n');
    const outcomes = { sample: [] as boolean[], aboutAssistant: [] as boolean[] };
    for (const [index, line] of lines.entries()) {
      const { id: conversationId, type, question: query, sessions } = JSON.parse(line);
      if (index % sampleEvery !== 0 && type !== aboutAssistant) continue;
      const evidence: string[] = [];
      for (const { messages, sentAt, evidence: places } of sessions) {
        if (messages.length > 0) await memory.append(messages, { conversationId, sentAt });
        for (const place of places) evidence.push(messages[place].content.trim());
      }
      expect((await memory.compact({ conversationId })).done).toBe(true);
      const prompt = await memory.call('buildContext', {
        conversationId,
        query,
        budget: 4000,
        record: false,
      });
      expect(prompt.tokens).toBeLessThanOrEqual(4000);
      const sent = JSON.stringify(prompt.messages);
      const isWhole = evidence.every((text) => sent.includes(JSON.stringify(text).slice(1, -1)));
      if (index % sampleEvery === 0) outcomes.sample.push(isWhole);
      if (type === aboutAssistant) outcomes.aboutAssistant.push(isWhole);
    }
    const percent = (all: boolean[]) => (100 * all.filter(Boolean).length) / all.length;
    expect(percent(outcomes.sample)).toBeGreaterThanOrEqual(88);
    expect(percent(outcomes.aboutAssistant)).toBeGreaterThanOrEqual(90);
  },
);
