import { describe, expect, it } from 'vitest';
import { chatApps, instructions } from './chat-apps.js';
import { useAdapterWorld, weatherCall } from './fixtures.js';
import { useOutages } from './outage.js';

const world = useAdapterWorld();
const outage = useOutages(world);
const turnsOf = (...questions: string[]) => questions.flatMap((text) => [`user: ${text}`, 'assistant: OK.']);

describe.each(chatApps)('while Turnlog is unreachable, $name', ({ start, hasTools }) => {
  function chat() {
    const ask = start(world.model.baseUrl);
    return (question: string, options = {}) => ask(question, { ...outage.options, ...options });
  }

  it('fails without a fallback, before the model is called', async () => {
    outage.begin();
    const calls = world.model.requests.length;
    await expect(chat()('One?', { fallback: undefined })).rejects.toThrow(/connection to Turnlog/);
    expect(world.model.requests).toHaveLength(calls);
  });

  it('goes on with its pins and turns, and stores them later with their times', async () => {
    const ask = chat();
    await world.chat.putConversation();
    await world.chat.addPin({ text: 'No nuts.' });
    await ask('One?');
    outage.begin();
    if (hasTools) world.model.next({ call: weatherCall });
    await ask('Two?');
    expect(await ask('Three?')).toBe('OK.');

    const toolStep = hasTools ? ['assistant: weather({"city":"Oslo"})', 'tool: Rain in Oslo.'] : [];
    const turns = turnsOf('One?', 'Two?', 'Three?').toSpliced(3, 0, ...toolStep);
    expect(world.sent()).toEqual([
      `system: ${instructions}`,
      'user: [Pinned]\nNo nuts.',
      ...turns.slice(0, -1),
    ]);
    expect(outage.prompts.at(-1)).toMatchObject({ keptAt: expect.any(Date), leftOut: 0 });
    expect(outage.fallback.queued).toBe(turns.length - 2);
    expect(await outage.fallback.flush()).toBe(false);

    const recoveredAt = new Date().toISOString();
    expect(await outage.recover()).toBe(true);
    expect(await world.transcript()).toEqual(turns);
    const times = (await world.stored()).map(({ sentAt }) => sentAt);
    expect([...times, recoveredAt]).toEqual([...times, recoveredAt].sort());

    outage.prompts.length = 0;
    await ask('Four?');
    expect(await world.transcript()).toEqual([...turns, ...turnsOf('Four?')]);
    expect([outage.prompts, outage.lost]).toEqual([[], []]);
  });

  it('stores a write once whose answer was lost', async () => {
    const ask = chat();
    await ask('Same?');
    outage.gateway.failFrom('POST messages', 'lose answer');
    await ask('Same?');
    await ask('Same?');
    await outage.recover();
    expect(await world.transcript()).toEqual(turnsOf('Same?', 'Same?', 'Same?'));
    expect(outage.lost).toEqual([]);
  });

  it('does not bring back a conversation that was deleted, and says what it dropped', async () => {
    const ask = chat();
    await ask('One?');
    outage.begin(503);
    await ask('Two?');
    await world.chat.deleteConversation();
    await outage.recover();
    await expect(world.chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
    expect(new Set(outage.lost.map(({ reason }) => reason))).toEqual(new Set(['erased']));
    expect(outage.lost.flatMap(({ messages }) => messages.map(({ role }) => role))).toEqual([
      'user',
      'assistant',
    ]);
  });
});
