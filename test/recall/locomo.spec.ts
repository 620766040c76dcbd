import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import type { Embedder } from '#recall';
import { lacks } from '../support/needs.js';
import { localEmbedder, start } from './fixtures.js';

const file = '../shared/data/locomo.jsonl';
/** The weights of the ranking were chosen on these. The others show how they carry over. */
const tunedOn = ['conv-26', 'conv-30', 'conv-41'];

/** The percentage of questions whose prompt holds the text of every evidence message. */
async function evidenceInPrompt(label: string, embedder?: Embedder) {
  const memory = await start({ embedder });
  const outcomes = { tuned: [] as boolean[], heldOut: [] as boolean[] };
  for (const line of readFileSync(file, 'utf8').trim().split('\n')) {
    const { id: conversationId, sessions, questions } = JSON.parse(line);
    const texts = new Map<string, string>();
    for (const { messages, sentAt, ids } of sessions) {
      await memory.append(messages, { conversationId, sentAt });
      ids.forEach((id: string, place: number) => texts.set(id, messages[place].content.trim()));
    }
    expect((await memory.compact({ conversationId })).done).toBe(true);
    for (const { question: query, evidence } of questions) {
      const prompt = await memory.call('buildContext', {
        conversationId,
        query,
        budget: 4000,
        record: false,
      });
      expect(prompt.tokens).toBeLessThanOrEqual(4000);
      const sent = JSON.stringify(prompt.messages);
      const isWhole = evidence.every((id: string) =>
        sent.includes(JSON.stringify(texts.get(id)).slice(1, -1)),
      );
      outcomes[tunedOn.includes(conversationId) ? 'tuned' : 'heldOut'].push(isWhole);
    }
  }
  const percent = (all: boolean[]) => Number(((100 * all.filter(Boolean).length) / all.length).toFixed(1));
  const { tuned, heldOut } = outcomes;
  const figures = { tuned: percent(tuned), heldOut: percent(heldOut), all: percent([...tuned, ...heldOut]) };
  process.stderr.write(`LoCoMo with ${label}: ${JSON.stringify(figures)}\n`);
  return figures;
}

describe.skipIf(lacks('../shared/data'))('a prompt of 4,000 tokens on LoCoMo', () => {
  it('holds all evidence for 85% of the questions with keywords', async () => {
    const { all, heldOut } = await evidenceInPrompt('keywords');
    expect(all).toBeGreaterThanOrEqual(85);
    expect(heldOut).toBeGreaterThanOrEqual(84);
  });

  it.skipIf(lacks('transformers.js'))(
    'holds it for 89% with the local embedder',
    { timeout: 600_000 },
    async () => {
      const { all, heldOut } = await evidenceInPrompt('the local embedder', await localEmbedder());
      expect(all).toBeGreaterThanOrEqual(89);
      expect(heldOut).toBeGreaterThanOrEqual(87);
    },
  );
});
