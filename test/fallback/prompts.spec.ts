import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Fallback, Turnlog } from '#client';
import { problemsOf, promptTokensOf } from '../../libs/messages/src/testing/index.js';
import { fillWithLongHistory, rule, weatherCall } from '../adapters/fixtures.js';
import { turnsOf, useChats } from './fixtures.js';

const { world, outage, chat, ask } = useChats();
const sentText = () => world.sent().join('\n');

describe('the prompt during an outage', () => {
  it.each(['ai 6', 'the Agents session'])(
    'keeps the summaries and stays near the budget, with %s',
    async (app) => {
      await fillWithLongHistory(world.chat);
      const askApp = chat(app);
      await askApp('Ready?');
      outage.begin();
      for (let turn = 1; turn <= 8; turn++) {
        world.model.next({
          text: 'The deployment is going well, and nothing needs your attention. '.repeat(20),
        });
        await askApp(`Step ${turn}?`);
      }
      const { messages } = world.model.requests.at(-1)!;
      expect(problemsOf('openai', { messages })).toEqual([]);
      expect(promptTokensOf({ messages })).toSatisfy((tokens: number) => tokens > 1200 && tokens <= 2000);
      expect(sentText()).toMatch(new RegExp(`${rule}[^]*Step 7[^]*Step 8`));
      expect(outage.prompts.at(-1)?.leftOut).toBeGreaterThan(0);
    },
  );

  it.each(['gemma-3-27b', 'gemma-2-9b'])(
    'alternates for %s, and keeps pins that were merged into a question',
    async (model) => {
      await fillWithLongHistory(world.chat);
      await world.chat.addPin({ text: 'No nuts.' });
      const options = { model, recall: true, budget: 1200 };
      await ask('How did check 7 go, again?', options);
      outage.begin();
      world.model.next({ text: 'It is long. '.repeat(100) }, { status: 400 });
      await ask('Two?', options);
      await expect(ask('Three?', options)).rejects.toThrow('Scripted');
      await ask('Four?', options);
      expect(problemsOf('openai', { messages: world.model.requests.at(-1)!.messages, model })).toEqual([]);
      expect(sentText()).toMatch(/Be brief[^]*No nuts[^]*Three\?\s+Four\?$/);
    },
  );

  it("has the call's documents, and not an earlier call's", async () => {
    await ask('One?', { documents: [{ id: 'a', text: 'Old.' }] });
    outage.begin();
    await ask('Two?', { documents: [{ id: 'b', text: 'New.' }] });
    expect(world.sent().slice(1)).toEqual([...turnsOf('One?'), 'user: [Document b]\nNew.', 'user: Two?']);
  });

  it('keeps the pins and the text of the turns when the format changes', async () => {
    await world.chat.putConversation();
    await world.chat.addPin({ text: 'No nuts.' });
    world.model.next({ call: weatherCall });
    await ask('One?');
    outage.begin();
    await chat('the Agents session')('Two?');
    expect(world.sent().slice(1)).toEqual(['user: [Pinned]\nNo nuts.', ...turnsOf('One?'), 'user: Two?']);
  });

  it('goes on in the middle of a tool loop', async () => {
    world.model.next({ call: weatherCall, meanwhile: async () => outage.begin() });
    await ask('Weather?');
    const turn = ['user: Weather?', 'assistant: weather({"city":"Oslo"})', 'tool: Rain in Oslo.'];
    expect(world.sent().slice(1)).toEqual(turn);
    await outage.recover();
    expect(await world.transcript()).toEqual([...turn, 'assistant: OK.']);
    expect((await world.stored())[1]?.receiptId).toBeDefined();
  });

  it('tells the app that it has no kept prompt, and the app may refuse it', async () => {
    await world.chat.appendMessages({ messages: [{ role: 'user', content: 'Earlier.' }] });
    outage.configure({
      onPrompt({ keptAt }) {
        if (!keptAt) throw new Error('Not without the rules.');
      },
    });
    outage.begin();
    const calls = world.model.requests.length;
    await expect(ask('One?')).rejects.toThrow('Not without the rules.');
    expect(world.model.requests).toHaveLength(calls);
  });

  it('warns on the console by default, without any text of the chat', async () => {
    const [warn, error] = (['warn', 'error'] as const).map((name) =>
      vi.spyOn(console, name).mockReturnValue(),
    );
    const fallback = new Fallback();
    outage.begin();
    await ask('Secret?', { fallback });
    await fallback.close();
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('none of its stored history'));
    expect(error).toHaveBeenCalledWith(expect.stringContaining('closed'));
    expect(JSON.stringify([warn!.mock.calls, error!.mock.calls])).not.toContain('Secret');
  });
});

describe('a kept prompt', () => {
  it('is not given to another key, fetch or user', async () => {
    await ask('Secret?', { userId: 'alice' });
    outage.begin();
    await expect(ask('Mine?', { userId: 'bob' })).rejects.toThrow('belongs to another user');
    for (const other of [{ apiKey: 'other' }, { apiKey: '', fetch: fetch.bind(globalThis) }]) {
      await ask('Mine?', { turnlog: new Turnlog({ url: outage.gateway.url, ...other }) });
      expect(world.sent().slice(1)).toEqual(['user: Mine?']);
    }
  });

  it('expires, and leaves only what is queued', async () => {
    await ask('Secret?');
    outage.begin();
    await ask('Two?');
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61 * 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    await ask('Three?');
    expect(world.sent().slice(1)).toEqual([...turnsOf('Two?'), 'user: Three?']);
    expect(outage.prompts.at(-1)?.keptAt).toBeUndefined();
  });

  it('goes as soon as a write shows that the history was redacted', async () => {
    await ask('My PIN is 4412.');
    await world.chat.redact({ text: '4412', reason: 'Private.' });
    outage.gateway.failFrom('POST context', 'break');
    await ask('Two?');
    expect(sentText()).not.toContain('4412');
  });

  it('makes room for newer ones', async () => {
    outage.configure({ maxKeptChars: 8000 });
    await ask('One?');
    await ask('Other?', { conversationId: `${world.chat.conversationId}-other` });
    outage.begin();
    await ask('Two?');
    expect(outage.prompts).toMatchObject([{ keptAt: undefined }]);
  });
});

describe('what counts as unreachable', () => {
  it.each([502, 503, 504, 'hang'] as const)('is %s, and later calls send no request', async (fault) => {
    outage.configure({ timeoutMs: fault === 'hang' ? 50 : 60_000 });
    outage.begin(fault);
    for (const question of ['One?', 'Two?', 'Three?']) expect(await ask(question)).toBe('OK.');
    expect(outage.gateway.requests.length).toBeLessThanOrEqual(2);
  });

  it.each([401, 404, 429, 500])('is not %s', async (status) => {
    outage.begin(status);
    await expect(ask('One?')).rejects.toThrow(String(status));
    expect([outage.fallback.queued, outage.prompts]).toEqual([0, []]);
  });

  it("is not Turnlog's refusal", async () => {
    await expect(ask('One? '.repeat(500), { budget: 200 })).rejects.toMatchObject({
      code: 'budget_too_small',
    });
    expect(outage.prompts).toEqual([]);
  });
});

it('refuses a wrong option', async () => {
  expect(() => new Fallback({ timeout: 5 } as object)).toThrow('timeout: is no option');
  expect(() => new Fallback({ retryMs: NaN })).toThrow('retryMs: must be a number');
  await expect(ask('One?', { fallback: true as never })).rejects.toThrow('fallback: must be a Fallback');
});
