import { describe, expect, it } from 'vitest';
import { call, proxySuite } from './fixtures.js';
import { itemGist, ResponsesApp, result, sealed } from './responses-app.js';
import { newId } from './responses-wire.js';

const suite = proxySuite();
const sent = (): any[] => suite.upstream.last.body.input;

/** The receipt of the latest call, which must hold just what the upstream got. */
async function receiptOf({ chat }: ResponsesApp) {
  const { receiptId } = (await chat.listReceipts({ newestFirst: true, limit: 1 })).receipts[0]!;
  const { messages, receipt } = await chat.getReceipt({ receiptId: receiptId! });
  expect(messages).toEqual(sent());
  return receipt;
}

describe('reasoning that holds only an id', () => {
  it('is in neither the prompt nor the receipt where the provider stores nothing', async () => {
    const app = new ResponsesApp(suite.server);
    const custom = { type: 'custom_tool_call', call_id: 'b', name: 'run', input: 'ls' };
    const output = { type: 'custom_tool_call_output', call_id: 'b', output: 'a.txt' };
    const items = [{ ...custom, id: newId('ctc') }];
    suite.upstream.next({ thinking: 'Hm.', items, text: 'Wait.', calls: [call('a')] });
    await app.ask('One.', { store: false });
    await app.ask([output, result('a')], { store: false });
    expect(sent().map(itemGist)).toEqual(['One.', 'b()', 'Wait.', 'a()', 'b=a.txt', 'a=Rain.']);
    expect([sent()[1], sent()[4]]).toEqual([custom, output]);
    expect((await receiptOf(app)).adjustments).toMatchObject([{ kind: 'reasoning_dropped' }]);
  });

  it.each(['output_text.done', 'response.completed'])(
    'is left out once its stream broke before %s',
    async (end) => {
      const app = new ResponsesApp(suite.server);
      suite.upstream.next(async ({ eventsOf, begin, response }) => {
        const events = eventsOf({ thinking: 'Hm.', text: 'Wet.' });
        await begin(
          events.slice(
            0,
            events.findIndex((event) => event.includes(end)),
          ),
        );
        response.end();
      });
      await expect(app.ask('One.', { stream: true })).rejects.toThrow('broke off');
      await app.ask('Two.');
      expect(sent().map(itemGist)).toEqual(['One.', 'Wet.', 'Two.']);
      expect(sent()[1].id).toBeUndefined();
      await receiptOf(app);
    },
  );

  it.each([false, true])('counts as the tokens that its usage reports (stream: %s)', async (stream) => {
    const app = new ResponsesApp(suite.server, { 'Turnlog-Budget': '1500' });
    let last;
    for (let step = 0; step < 8; step++) {
      suite.upstream.next({ thinking: 'Hm.', reasoningTokens: 400, calls: [call(`c${step}`)] });
      const input = step === 0 ? 'One.' : [result(`c${step - 1}`)];
      last = await app.ask(input, { previous_response_id: last?.id, stream });
      const lookedUp = 400 * sent().filter(({ type }) => type === 'reasoning').length;
      expect(lookedUp).toBeGreaterThanOrEqual(step === 0 ? 0 : 400);
      expect(suite.upstream.last.tokens + lookedUp).toBeLessThanOrEqual(1500);
      expect((await receiptOf(app)).tokens).toBeGreaterThan(lookedUp);
    }
    expect(await app.chat.verify()).toMatchObject({ ok: true });
  });

  it('keeps its count on a branch that the app returns to, and encrypted reasoning needs none', async () => {
    const app = new ResponsesApp(suite.server);
    suite.upstream.next(...[1, 2].map(() => ({ thinking: 'Hm.', reasoningTokens: 400, text: 'A' })));
    const first = await app.ask('One.', sealed);
    const second = await app.after(first, 'Two.');
    await app.after(first, 'Deux.');
    await app.after(second, 'Three.');
    expect(Math.floor((await receiptOf(app)).tokens / 400)).toBe(1);
  });
});

it.each([{}, sealed])(
  'sends no id by which the provider could find a redacted reply, with %j',
  async (fields) => {
    const app = new ResponsesApp(suite.server);
    suite.upstream.next({ thinking: 'Hm.', text: 'The code is 5521.' });
    const reply = await app.ask('What is the code?', fields);
    await app.chat.redact({ reason: 'A secret.', text: '5521' });
    await app.after(reply, 'Thanks.', fields);
    expect(sent().map(itemGist)).toEqual(['What is the code?', 'The code is [redacted].', 'Thanks.']);
    expect(sent().filter(({ id }) => id)).toEqual([]);
  },
);
