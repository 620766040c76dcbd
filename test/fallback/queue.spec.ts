import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, type ModelMessage, streamText, wrapLanguageModel } from 'ai';
import { turnlogMiddleware } from 'turnlog/ai-sdk';
import { TurnlogSession } from 'turnlog/openai-agents';
import { describe, expect, it, vi } from 'vitest';
import { runNode } from '../cli/run.js';
import { turnsOf, useChats } from './fixtures.js';

const { world, outage, chat, ask, losses } = useChats();
const resending = 'ai 6, resending its history';
const elsewhere = (content: string) => world.chat.appendMessages({ messages: [{ role: 'user', content }] });
/** The server and the queue tell order by milliseconds. */
const nextMillisecond = (now = Date.now()) => vi.waitUntil(() => Date.now() > now + 1, { interval: 1 });

function remembering(options = {}) {
  const model = createOpenAICompatible({ name: 'scripted', baseURL: world.model.baseUrl })('gpt-4o');
  return wrapLanguageModel({ model, middleware: turnlogMiddleware({ ...outage.options, ...options }) });
}

describe('the queue is written', () => {
  it('ahead of the next call, which then gets a prompt of Turnlog', async () => {
    outage.begin();
    await ask('One?');
    await ask('Other?', { conversationId: `${world.chat.conversationId}-other` });
    outage.end();
    // This finds the server, and writes only its own conversation's queue.
    await new TurnlogSession({
      ...outage.options,
      conversationId: `${world.chat.conversationId}-other`,
    }).getItems(1);
    expect(outage.fallback.queued).toBe(2);
    await Promise.all([ask('Two?'), outage.fallback.flush()]);
    expect(await world.transcript()).toEqual(turnsOf('One?', 'Two?'));
    expect(outage.prompts).toHaveLength(2);
  });

  it('after what other processes wrote before the outage', async () => {
    await ask('One?');
    await elsewhere('Two?');
    await nextMillisecond();
    outage.begin();
    await ask('Three?');
    await outage.recover();
    expect(await world.transcript()).toEqual([...turnsOf('One?'), 'user: Two?', ...turnsOf('Three?')]);
  });

  it.each([
    ['ai 6', 'POST messages'],
    [resending, 'POST messages'],
    [resending, 'PUT messages'],
  ])('once, however many answers to %s get lost at %s', async (app, request) => {
    const askApp = chat(app);
    outage.begin();
    await askApp('Same?');
    await askApp('Same?');
    for (let attempts = 0; outage.fallback.queued > 0 && attempts < 10; attempts++) {
      // The first write of each attempt may be one that was stored, so only the second loses its answer.
      let writes = 0;
      outage.gateway.fault = (name) => (name === request && ++writes > 1 ? 'lose answer' : undefined);
      await outage.fallback.flush();
    }
    expect(await world.transcript()).toEqual(turnsOf('Same?', 'Same?'));
    expect(losses()).toEqual([]);
  });

  it('with a regenerate and an edit in their places', async () => {
    const send = (...messages: ModelMessage[]) =>
      generateText({ model: remembering({ resendsHistory: true }), messages });
    const one = { role: 'user', content: 'One?' } as const;
    await send(one);
    outage.gateway.failFrom('PUT messages', 'lose answer');
    world.model.next({ text: 'Again.' });
    await send(one);
    await send(one, { role: 'assistant', content: 'Again.' }, { role: 'user', content: 'Two?' });
    await send(one, { role: 'assistant', content: 'Again.' }, { role: 'user', content: 'Three?' });
    await outage.recover();
    expect(await world.transcript()).toEqual(['user: One?', 'assistant: Again.', ...turnsOf('Three?')]);
    expect(losses()).toEqual([]);
  });

  it('for a new chat that opens with a greeting', async () => {
    outage.begin();
    const messages: ModelMessage[] = [
      { role: 'assistant', content: 'Hello!' },
      { role: 'user', content: 'One?' },
    ];
    await generateText({ model: remembering({ resendsHistory: true }), messages });
    await outage.recover();
    expect(await world.transcript()).toEqual(['assistant: Hello!', ...turnsOf('One?')]);
  });

  it('with a failed reply replaced by its retry, and a stopped one marked', async () => {
    outage.begin();
    world.model.next({ text: 'Hal', ending: 'ends' }, { text: 'Most', ending: 'length' });
    await streamText({ model: remembering(), prompt: 'One?', onError() {} }).consumeStream();
    await generateText({ model: remembering(), prompt: 'One?' });
    expect(world.sent()).toEqual(['user: One?']);
    await outage.recover();
    expect(await world.transcript()).toEqual(['user: One?', 'assistant: Most (stopped)']);
  });

  it('before an operation that has no fallback, which fails until then', async () => {
    outage.begin();
    await ask('One?');
    await expect(new TurnlogSession(outage.options).clearSession()).rejects.toThrow('connection');
    outage.end();
    await new TurnlogSession(outage.options).clearSession();
    expect([outage.fallback.queued, await world.transcript()]).toEqual([0, []]);
  });
});

describe('the app is told of messages that are lost', () => {
  it.each(['ai 6', resending])('to a change during the outage, with %s', async (app) => {
    const askApp = chat(app);
    await askApp('One?');
    outage.begin();
    await askApp('Two?');
    await nextMillisecond();
    await elsewhere('Meanwhile.');
    await outage.recover();
    expect(await world.transcript()).toEqual([...turnsOf('One?'), 'user: Meanwhile.']);
    expect(losses()).toEqual(['changed: Two?', 'changed: OK.']);

    for (const { messages, format, sentAt } of outage.lost)
      await world.chat.appendMessages({ messages, format, sentAt });
    expect((await world.transcript()).slice(3)).toEqual(turnsOf('Two?'));
  });

  it('to a redaction, whose text they may repeat', async () => {
    await ask('My PIN is 4412.');
    outage.begin();
    world.model.next({ text: '4412.' });
    await ask('Which PIN?');
    await nextMillisecond();
    await world.chat.redact({ text: '4412', reason: 'Private.' });
    await outage.recover();
    expect((await world.transcript()).join()).not.toContain('4412');
    expect(losses()).toEqual(['changed: Which PIN?', 'changed: 4412.']);
  });

  it('to a deletion, though the id is in use again at the same revision', async () => {
    await ask('One?');
    outage.begin();
    await ask('Two?');
    await world.chat.deleteConversation();
    for (const content of ['New.', 'Chat.']) await elsewhere(content);
    await outage.recover();
    expect(losses()).toEqual(['erased: Two?', 'erased: OK.']);
  });

  it('to a deletion that is found while the model writes', async () => {
    await ask('One?');
    outage.begin();
    world.model.next({
      text: 'Late.',
      meanwhile: () => world.chat.deleteConversation().then(outage.recover),
    });
    await ask('Two?');
    await expect(world.chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
    expect(losses()).toEqual(['erased: Two?', 'erased: Late.']);
    await ask('New?');
    expect(await world.transcript()).toEqual(turnsOf('New?'));
  });

  it('to a deletion of a resent history that this process never saw stored', async () => {
    const askApp = chat(resending);
    await askApp('One?', { fallback: undefined });
    outage.begin();
    await askApp('Two?');
    await world.chat.deleteConversation();
    await outage.recover();
    await expect(world.chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
    expect(losses()).toEqual(['erased: Two?', 'erased: OK.']);
  });

  it('to `forget`, which spares other users', async () => {
    outage.begin();
    await ask('Secret?', { userId: 'alice' });
    await ask('Other?', { userId: 'bob', conversationId: `${world.chat.conversationId}-other` });
    outage.fallback.forget({ userId: 'alice' });
    expect([losses(), outage.fallback.queued]).toEqual([['erased: Secret?', 'erased: OK.'], 2]);
    await ask('New?', { userId: 'alice' });
    expect(world.sent().slice(1)).toEqual(['user: New?']);
  });

  it.each(['queued', 'new'])('to `forget` while a %s write is being sent', async (when) => {
    await ask('One?');
    const session = new TurnlogSession(outage.options);
    const add = () => session.addItems([{ role: 'user', content: [{ type: 'input_text', text: 'Two?' }] }]);
    if (when === 'queued') {
      outage.begin();
      await add();
    }
    await world.chat.deleteConversation();
    let requests = 0;
    outage.gateway.fault = () => {
      // The first request is the probe, or the first try.
      if (++requests === 2) outage.fallback.forget({ conversationId: world.chat.conversationId });
      return when === 'queued' ? undefined : 'break';
    };
    await (when === 'queued' ? outage.fallback.flush() : add());
    await outage.recover();
    await expect(world.chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
    expect(losses()).toEqual(['erased: Two?']);
  });

  it('to a refusal, and the next turn is stored', async () => {
    await world.chat.putConversation();
    outage.begin();
    const session = new TurnlogSession(outage.options);
    await session.addItems([
      { type: 'function_call_result', callId: 'x', name: 'x', status: 'completed', output: '' },
    ]);
    await ask('One?');
    await outage.recover();
    expect(outage.lost).toMatchObject([{ reason: 'refused', cause: { code: 'invalid_request' } }]);
    expect(await world.transcript()).toEqual(turnsOf('One?'));
  });

  it('to a full queue, with the rest of their turn, while the chat goes on', async () => {
    outage.configure({ maxQueuedChars: 10_000 });
    outage.begin();
    const long = 'Long? '.repeat(1000);
    for (const question of ['One?', long, 'Three?']) await ask(question, { budget: 8000 });
    expect(world.sent().slice(1)).toEqual([...turnsOf('One?', long), 'user: Three?']);
    await outage.recover();
    expect(losses()).toEqual([`queue_full: ${long}`, 'queue_full: OK.']);
    expect(await world.transcript()).toEqual(turnsOf('One?', 'Three?'));
  });

  it('to `close`, which waits for the handler and says which may be stored', async () => {
    const saved: boolean[] = [];
    outage.configure({ onLost: ({ mayBeStored }) => nextMillisecond().then(() => saved.push(mayBeStored)) });
    outage.gateway.failFrom('POST messages', 'lose answer');
    await ask('One?');
    await outage.fallback.close();
    expect(new Set(saved)).toEqual(new Set([true, false]));
  });

  it('to the end of the process, which no timer holds up', async () => {
    outage.begin();
    const app = `
      import { Fallback } from 'turnlog/client';
      import { TurnlogSession } from 'turnlog/openai-agents';
      const fallback = new Fallback({ onLost: (lost) => console.log(lost.reason, lost.messages[0].content) });
      await new TurnlogSession({ conversationId: 'chat', fallback }).addItems([{ role: 'user', content: 'One?' }]);`;
    const ran = await runNode(['--input-type=module', '--eval', app], {
      env: { TURNLOG_URL: outage.gateway.url },
    });
    expect(ran).toEqual({ code: 0, stdout: 'closed One?\n', stderr: '' });
  });
});
