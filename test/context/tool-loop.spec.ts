import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { strategies, type Strategy } from '#contracts';
import { assistant, toolResult, toolUse, user } from '../../libs/messages/src/testing/samples.js';
import { Chat, type Built } from './chat.js';
import { plainTurns, prose, said } from './chatter.js';
import { brokenPromises } from './promises.js';

const tools = JSON.stringify([{ name: 'lookup', input_schema: { type: 'object' } }]);
const model = 'claude-fable-5-1';

function signatureOf({ system }: Built, before: readonly unknown[]) {
  return createHash('sha256')
    .update(JSON.stringify([system, before]))
    .digest('base64');
}

/** Signs its thinking with all that came before it, and refuses thinking under another prefix unless told to drop it. */
function provider(prompt: Built, step: number) {
  const mayDrop = JSON.stringify(prompt.rendered.providerOptions ?? {}).includes('drop_block');
  const isMismatched = prompt.messages.some(({ content }, index) => {
    const [block] = content;
    return (
      block.type === 'thinking' && block.signature !== signatureOf(prompt, prompt.messages.slice(0, index))
    );
  });
  if (isMismatched && !mayDrop)
    throw new Error(`400 at step ${step}: thinking was made under another prefix`);
  const last = prompt.messages.findLast(({ role }) => role === 'assistant')?.content;
  if (step > 0 && last[0].type !== 'thinking')
    throw new Error(`400 at step ${step}: the call lacks its thinking`);
  const thought = {
    type: 'thinking',
    thinking: `Step ${step}.`,
    signature: signatureOf(prompt, prompt.messages),
  };
  return { mayDrop, reply: assistant([thought, toolUse(`call_${step}`)]) };
}

/** Runs 60 calls, and answers the steps whose prompts asked to drop thinking. */
async function loop(chat: Chat, budget: number, strategy: Strategy, halfWay: () => unknown) {
  const dropping: number[] = [];
  chat.append([user('Rename the invoices.')], 'anthropic');
  for (let step = 0; step < 60; step++) {
    if (step === 30) await halfWay();
    const prompt = chat.prompt({ budget, strategy, format: 'anthropic', model, tools });
    expect(brokenPromises(chat, prompt)).toEqual([]);
    const { mayDrop, reply } = provider(prompt, step);
    if (mayDrop) dropping.push(step);
    chat.append([reply, user([toolResult(`call_${step}`, prose(16, step))])], 'anthropic');
  }
  return dropping;
}

function history(turns: number) {
  const chat = new Chat().append([{ role: 'system', content: 'Be careful.' }]);
  for (const turn of plainTurns(turns).with(0, said('Never delete an invoice.'))) chat.append(turn);
  return chat;
}

describe.each(strategies)('a 60-call loop with signed thinking under %s', (strategy) => {
  it('keeps its prefix when summaries and a pin arrive half way', async () => {
    const chat = history(40);
    const halfWay = () => chat.publish(1, 10, 'Rivers.') && chat.pin('Use ISO dates.').compact();
    expect(await loop(chat, 20_000, strategy, halfWay)).toEqual([]);
    chat.append([assistant('Done.'), user('Thanks.')], 'anthropic');
    const next = chat.prompt({ budget: 20_000, strategy, format: 'anthropic', model, tools });
    expect(next.text).toContain('Use ISO dates.');
    expect(next.text).not.toContain('Step 1.');
  });

  it.each([3000, 12_000])('is accepted at every step within %i tokens of a long chat', async (budget) => {
    const chat = await history(300).compact();
    for (const turn of plainTurns(40)) chat.append(turn);
    expect(await loop(chat, budget, strategy, () => chat.compact())).not.toContain(0);
  });

  it('tells the provider to drop its thinking from an invalidation on', async () => {
    const chat = history(40);
    const summary = chat.publish(1, 30, 'Rivers.');
    const dropping = await loop(chat, 20_000, strategy, () => chat.invalidate(summary));
    expect(dropping).toEqual(Array.from({ length: 30 }, (_, index) => 30 + index));
  });
});

it('a pin is not held back once the turn has its answer', () => {
  const chat = history(2).pin('Use ISO dates.');
  expect(chat.prompt({ budget: 2000, format: 'anthropic', model }).text).toContain('Use ISO dates.');
});
