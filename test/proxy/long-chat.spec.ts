import { expect, it } from 'vitest';
import { call, formats, gistOf, proxySuite, tools, user } from './fixtures.js';

const suite = proxySuite();
const rule = 'Never book a flight before noon.';
const filler = 'We went over the route, the hotels and the trains at some length.';

it.each(
  formats.flatMap((format) => [[format, 'everything'] as const, [format, 'only new messages'] as const]),
)(
  'holds a 200-turn chat with tools, streaming and not, for an %s app that sends %s',
  async (format, sends) => {
    const { upstream } = suite;
    upstream.windowTokens = 3000;
    const app = suite.app(format, { 'Turnlog-Window': '3000' });
    const history: object[] = [];
    const expected: string[][] = [];

    for (let turn = 1; turn <= 200; turn++) {
      const system = `You plan trips. This is call ${turn}.`;
      const fields = { system, stream: turn % 2 === 0, max_tokens: 600, tools: tools[format] };
      const start = history.length;
      const step = async (...added: object[]) => {
        history.push(...added);
        history.push(await app.ask(sends === 'everything' ? history : added, fields));
        expect(upstream.last.text).toContain(system);
        expect(suite.prompt().at(-1)).toBe(gistOf(added.at(-1)));
      };
      const question = user(turn === 1 ? rule : turn % 10 > 7 ? 'Yes.' : `What about day ${turn}? ${filler}`);
      const answer = { text: `Day ${turn} is planned, naïve café 🚆. ${filler}` };
      if (turn % 5 === 0) {
        const [a, b] = [`call_${turn}_a`, `call_${turn}_b`];
        upstream.next({ thinking: `Look up day ${turn}.`, calls: [call(a), call(b, 'Tromsø')] }, answer);
        await step(question);
        await step(...app.results({ [a]: 'Rain.', [b]: 'Snow.' }));
      } else {
        upstream.next(answer);
        await step(question);
      }
      expected.push(history.slice(start).map(gistOf));
    }

    expect(await app.stored()).toEqual(expected);
    const { historyRevision, tokens } = await app.chat.getConversation();
    expect(historyRevision).toBe(2 * upstream.calls.length);
    expect(tokens).toBeGreaterThan(3 * upstream.windowTokens);

    await app.chat.compact({ wait: true });
    await app.ask([user('When can I fly?')]);
    expect(upstream.last.text).toContain(rule);
    expect(await app.chat.verify()).toMatchObject({ ok: true });
  },
);
