import { expect, it, onTestFinished, vi } from 'vitest';
import { Fallback, type LostMessages, Turnlog } from '#client';
import { ServerProcess } from '../support/server.js';
import { chatApps } from './chat-apps.js';
import { ChatModel } from './chat-model.js';

it('keeps every adapter going through a server that hangs and is killed, and stores each turn once', async () => {
  const [server, model] = await Promise.all([ServerProcess.start(), ChatModel.start()]);
  const lost: LostMessages[] = [];
  const fallback = new Fallback({
    timeoutMs: 1000,
    retryMs: 50,
    onPrompt() {},
    onLost: (some) => lost.push(some),
  });
  onTestFinished(async () => {
    await server.stop('SIGKILL');
    await Promise.all([fallback.close(), server.close(), model.close()]);
  });
  const { url } = server;
  const chats = chatApps.map(({ name, start }) => ({ conversationId: name, ask: start(model.baseUrl) }));
  async function askAll(question: string) {
    for (const { conversationId, ask } of chats) {
      const turnlog = new Turnlog({ url, apiKey: '' });
      expect(await ask(question, { turnlog, conversationId, budget: 2000, fallback })).toBe('OK.');
    }
  }
  const written = () => vi.waitUntil(() => fallback.queued === 0, { timeout: 60_000 });

  await askAll('Up?');
  model.next({ text: 'OK.', meanwhile: async () => server.child!.kill('SIGSTOP') });
  await askAll('Hanging?');
  // It now gets the first reply, which timed out, while the queue sends it again.
  server.child!.kill('SIGCONT');
  await written();
  await server.stop('SIGKILL');
  await askAll('Down?');
  expect(JSON.stringify(model.requests.at(-1))).toMatch(/Up\?.*Hanging\?.*Down\?/);
  await server.restart({ env: { TURNLOG_PORT: new URL(url).port } });
  await written();

  expect(lost).toEqual([]);
  for (const { conversationId } of chats) {
    const { turns } = await server.client.listTurns({ conversationId, plain: true });
    const said = turns.map(({ messages }) => messages.map(({ plain }) => plain?.passages[0]?.text).join(' '));
    expect(said, conversationId).toEqual(['Up? OK.', 'Hanging? OK.', 'Down? OK.']);
  }
});
