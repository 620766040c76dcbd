import { describe, expect, it } from 'vitest';
import { assistant, call, proxySuite, user } from './fixtures.js';
import { ResponsesApp } from './responses-app.js';

// The upstream refuses what each model's chat template would.

const suite = proxySuite();
const [one, two, three, noted] = [user('One.'), user('Two.'), user('Three.'), assistant('Noted.')];
const system = (content: unknown, more?: object) => ({ role: 'system', content, ...more });
const developer = (content: string) => ({ role: 'developer', content });
const sentMessages = () => suite.upstream.last.body.messages;

it('gives Kimi its own call ids back, and Mistral ids of nine characters', async () => {
  const app = suite.app('openai');
  const id = 'functions.look_up:0';
  suite.upstream.next({ calls: [call(id)] });
  await app.ask([one], { model: 'kimi-k2' });
  await app.ask(app.results({ [id]: 'Rain.' }), { model: 'kimi-k2' });
  expect(suite.prompt()).toEqual(['One.', `${id}()`, `${id}=Rain.`]);
  await app.ask([two], { model: 'mistral-large-latest' });
  expect(suite.prompt()[1]).toMatch(/^[a-zA-Z0-9]{9}\(\)$/);
});

it.each(['gemma-3-4b-it', 'gemma-2-9b-it'])(
  'alternates the roles for %s, with pins, summaries and recall',
  async (model) => {
    const app = suite.app('openai', { 'Turnlog-Budget': '1500', 'Turnlog-Recall': 'true' });
    const turns = Array.from({ length: 60 }, (_, day) => [
      user(
        day === 3 ? 'My locker is 4412.' : `What of day ${day}? ${'We need trains and hotels. '.repeat(4)}`,
      ),
      assistant(`Day ${day} is planned. ${'They are booked and paid. '.repeat(4)}`),
    ]).flat();
    await app.ask([system('Be brief.'), ...turns, one], { model });
    await app.chat.addPin({ text: 'No flights before noon.' });
    await app.chat.compact({ wait: true });
    await app.ask([system('Be brief.'), system('It is 9.'), user('Which locker?'), system('In French.')], {
      model,
    });
    for (const words of ['Be brief.', 'It is 9.', 'before noon', '4412', 'In French.'])
      expect(suite.upstream.last.text).toContain(words);
    const [{ parts }] = (await app.chat.listReceipts({ newestFirst: true })).receipts;
    expect(parts.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['pin', 'summary', 'recalled']));
  },
);

it('gives Qwen one system message, and lists the mend of a later one', async () => {
  const app = suite.app('openai');
  const model = 'qwen3.5-9b';
  await app.ask([developer('Be brief.'), one], { model });
  const sent = [developer('Be brief.'), one, noted, developer('In French.'), two];
  const { response } = await app.create(sent, { model }).withResponse();
  const { receipt, messages } = await app.chat.getReceipt({
    receiptId: response.headers.get('turnlog-receipt'),
  });
  expect(sentMessages()).toEqual(messages);
  expect(suite.upstream.last.text).toContain('In French.');
  expect(receipt.adjustments).toMatchObject([{ kind: 'system_as_user' }]);

  await new ResponsesApp(suite.server).ask([developer('In French.'), one], {
    model,
    instructions: 'Be brief.',
  });
  expect(suite.upstream.last.body).not.toHaveProperty('instructions');
  expect(suite.upstream.last.body.input).toEqual([system('Be brief.\n\nIn French.'), one]);
});

it('sends a system message inside a tool loop where it stood', async () => {
  const app = suite.app('openai');
  suite.upstream.next({ calls: [call('a')] }, { calls: [call('b')] });
  const turn = [one, system('It is 9.')];
  turn.push(await app.ask(turn), ...app.results({ a: 'Rain.' }), system('Hurry.'));
  turn.push(await app.ask(turn), ...app.results({ b: 'Sun.' }));
  await app.ask(turn);
  expect(suite.prompt()).toEqual(['One.', 'It is 9.', 'a()', 'a=Rain.', 'Hurry.', 'b()', 'b=Sun.']);
});

describe.each(['claude-opus-4-8', 'scripted'])("Anthropic's system messages, for %s", (model) => {
  const reminder = system('Be quick.', { clear_at: 'next_user_message' });
  const addition = system([{ type: 'tool_addition', tool: { type: 'tool_reference', name: 'weather' } }]);
  const effort = { role: 'system', output_config: { effort: 'low' } };

  it.each(['everything', 'only new messages'])(
    'stay where they stood for an app that sends %s',
    async (sends) => {
      const app = suite.app('anthropic');
      const history: object[] = [];
      const steps = [
        [one, reminder],
        [two, addition],
        [...app.results({ a: 'Rain.' }), system('In French.')],
        [effort, three],
        [one],
      ];
      suite.upstream.next({ text: 'A' }, { calls: [call('a')] });
      for (const added of steps) {
        history.push(...added);
        const reply = await app.ask(sends === 'everything' ? history : added, { model, system: 'Be brief.' });
        expect(suite.upstream.last.body).toMatchObject({ system: 'Be brief.' });
        expect(sentMessages()).toEqual(history);
        history.push(reply);
      }
      expect(await app.chat.getConversation()).toMatchObject({ historyRevision: 2 * steps.length });
    },
  );

  it('can set the effort before the first question', async () => {
    await suite.app('anthropic').ask([effort, one], { model });
    expect(sentMessages()).toEqual([effort, one]);
    expect(suite.upstream.last.body).not.toHaveProperty('system');
  });
});
