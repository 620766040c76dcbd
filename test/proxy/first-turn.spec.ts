import { describe, expect, it } from 'vitest';
import { type App, assistant, call, formats, proxySuite, user } from './fixtures.js';
import { sendJson } from './upstream.js';

const suite = proxySuite();
const [question, next] = [user('Weather in Oslo?'), user('Thanks.')];
const overloaded = ({ response }: any) => sendJson(response, 529, {});

/** Whether an exchange comes before the turn that is tested, and whether the app resends it. */
const places = ['the first turn', 'a later turn', 'a later turn sent alone'] as const;

async function turnIn(app: App, place: (typeof places)[number]) {
  const earlier = place === 'the first turn' ? [] : [user('Hello.'), await app.ask([user('Hello.')])];
  const resent = place === 'a later turn' ? earlier : [];
  return {
    ask: (messages: object[], fields?: object) => app.ask([...resent, ...messages], fields),
    stored: async () => (await app.stored()).slice(earlier.length / 2),
  };
}

describe.each(formats)('%s', (format) => {
  it.each(places)(
    'takes a tool loop whose question and system prompt change for one turn: %s',
    async (place) => {
      const app = suite.app(format);
      const turn = await turnIn(app, place);
      suite.upstream.next({ calls: [call('a')] }, { calls: [call('b')] });
      const steps = [
        await turn.ask([user('Documents. Rain?')], { system: 'It is 9.' }),
        ...app.results({ a: 'Yes.' }),
      ];
      steps.push(
        await turn.ask([question, ...steps], { system: 'It is 10.' }),
        ...app.results({ b: 'Much.' }),
      );
      await turn.ask([user('Oslo?'), ...steps]);
      const expected = ['Oslo?', 'a()', 'a=Yes.', 'b()', 'b=Much.'];
      expect(suite.prompt().slice(-5)).toEqual(expected);
      expect(await turn.stored()).toEqual([[...expected, 'Noted.']]);
    },
  );

  it.each([
    ['the same greeting', [assistant('Hi!')], [assistant('Hi!')]],
    ['a greeting that changes', [assistant('Good morning!')], [assistant('Good day!')]],
    ['a greeting that comes late', [], [assistant('Hi!')]],
    ['context that changes', [user('It is 9.')], [user('It is 10.')]],
  ])('stores the first turn once after %s, through a retry and a tool loop', async (_, before, after) => {
    const expected = [
      ...after.map(({ content }) => [content]),
      ['Weather in Oslo?', 'a()', 'a=Rain.', 'Noted.'],
    ];
    for (const changesInRetry of [true, false]) {
      const app = suite.app(format);
      suite.upstream.next(overloaded, { calls: [call('a')] });
      await expect(app.ask([...before, question])).rejects.toMatchObject({ status: 529 });
      const calling = await app.ask([...(changesInRetry ? after : before), question]);
      await app.ask([...after, question, calling, ...app.results({ a: 'Rain.' })]);
      expect(await app.stored()).toEqual(expected);
    }
  });

  it.each(places.slice(0, 2))(
    'takes an exchange back whose question and reply have both changed: %s',
    async (place) => {
      const turn = await turnIn(suite.app(format), place);
      suite.upstream.next({ text: '<think>Clouds.</think> It rains. ' });
      await turn.ask([user('Documents. Weather in Oslo?')]);
      await turn.ask([question, assistant('It rains.'), next]);
      expect((await turn.stored()).flat()).toEqual(['Weather in Oslo?', 'It rains.', 'Thanks.', 'Noted.']);
    },
  );

  it.each(places.slice(0, 2))('retracts a reply that the app has dropped: %s', async (place) => {
    const turn = await turnIn(suite.app(format), place);
    await turn.ask([question]);
    await turn.ask([question, next]);
    expect(await turn.stored()).toEqual([['Weather in Oslo?'], ['Thanks.', 'Noted.']]);
  });

  it.each([[[]], [[assistant('Hi!')]]])(
    'retracts the first reply once it shows as regenerated, after %j',
    async (greeting) => {
      const app = suite.app(format);
      suite.upstream.next({ text: 'Dry.' }, { text: 'Mild.' }, { text: 'Wet.' });
      for (let attempt = 0; attempt < 3; attempt++) await app.ask([...greeting, question]);
      await app.ask([...greeting, question, assistant('Wet.'), next]);
      expect((await app.stored()).slice(greeting.length)).toEqual([
        ['Weather in Oslo?', 'Wet.'],
        ['Thanks.', 'Noted.'],
      ]);
      expect((await app.chat.listTurns()).turns.at(-2)!.messages[1].receiptId).toBeDefined();
    },
  );

  it('keeps both turns where an app that resends only its last exchange opens with one question twice', async () => {
    const app = suite.app(format);
    suite.upstream.next({ text: 'Dry.' }, overloaded, { text: 'Wet.' });
    const again = [question, await app.ask([question]), question];
    await expect(app.ask(again)).rejects.toMatchObject({ status: 529 });
    await app.ask([question, await app.ask(again), next]);
    expect(await app.stored()).toEqual([
      ['Weather in Oslo?', 'Dry.'],
      ['Weather in Oslo?', 'Wet.'],
      ['Thanks.', 'Noted.'],
    ]);
  });

  it.each(places)(
    'stores a question once though its retry has another system message after it: %s',
    async (place) => {
      const turn = await turnIn(suite.app(format), place);
      const model = format === 'openai' ? 'qwen3.5-9b' : 'claude-opus-4-8';
      const askAt = (time: string) => turn.ask([question, { role: 'system', content: time }], { model });
      suite.upstream.next(overloaded);
      await expect(askAt('It is 9.')).rejects.toMatchObject({ status: 529 });
      await askAt('It is 10.');
      expect(await turn.stored()).toEqual([['Weather in Oslo?', 'It is 10.', 'Noted.']]);
    },
  );

  it('keeps the first turn when the app adds an exchange or a call of its own', async () => {
    const app = suite.app(format);
    await app.ask([question]);
    await app.ask([user('Log me in.'), assistant('You are in.'), next]);
    expect(await app.stored()).toHaveLength(3);

    suite.upstream.next({ calls: [call('own')] });
    const own = [await suite.app(format).ask([question]), ...app.results({ own: 'Rain.' })];
    const other = suite.app(format);
    for (const asked of [question, next]) await other.ask([asked, ...own]);
    expect((await other.stored()).map(([first]) => first)).toEqual(['Weather in Oslo?', 'Thanks.']);
  });

  it('does not bring back redacted text with a changed question', async () => {
    const app = suite.app(format);
    suite.upstream.next({ calls: [call('a')] });
    const calling = await app.ask([user('The code is 5521.')]);
    await app.chat.redact({ reason: 'A secret.', text: '5521' });
    await app.ask([user('Once more: the code is 5521.'), calling, ...app.results({ a: 'Rain.' })]);
    expect(await app.stored()).toEqual([['The code is [redacted].', 'a()', 'a=Rain.', 'Noted.']]);
  });
});

describe.each(places)('a reply that Claude pauses in %s', (place) => {
  const search = (id: string) => ({
    type: 'server_tool_use',
    id,
    name: 'web_search',
    input: { query: 'Oslo' },
  });
  const found = (id: string) => ({ type: 'web_search_tool_result', tool_use_id: id, content: [] });

  it.each([false, true])('is one message with its continuations (stream: %s)', async (stream) => {
    const app = suite.app('anthropic');
    const turn = await turnIn(app, place);
    suite.upstream.next(
      { items: [search('s1')], stopReason: 'pause_turn' },
      { items: [found('s1'), search('s2')], stopReason: 'pause_turn' },
      { items: [found('s2')], text: 'It rains.' },
    );
    const sent = [question];
    for (let step = 0; step < 3; step++) sent.push(await turn.ask(sent, { stream }));
    expect(suite.upstream.last.body.messages.slice(-2)).toEqual([
      question,
      assistant([search('s1'), found('s1'), search('s2')]),
    ]);
    expect(await turn.stored()).toEqual([['Weather in Oslo?', 's1() s1= s2() s2= It rains.']]);
  });

  it('is dropped when the user speaks instead', async () => {
    const turn = await turnIn(suite.app('anthropic'), place);
    suite.upstream.next({ items: [search('s1')], stopReason: 'pause_turn' });
    await turn.ask([question, await turn.ask([question]), user('Never mind.')]);
    expect(suite.upstream.last.text).not.toContain('server_tool_use');
    expect(await turn.stored()).toHaveLength(2);
  });
});

it('continues a first reply that comes back as a prefill, without its trailing space', async () => {
  const app = suite.app('anthropic');
  suite.upstream.next({ text: 'It is ', isCapped: true }, { text: ' wet.' }, { text: 'ed twice.' });
  await app.ask([question]);
  await app.ask([question, assistant('It is')]);
  await app.ask([question, assistant('Not')]);
  expect((await app.stored()).map(([, reply]) => reply)).toEqual(['It is wet.', 'Noted twice.']);
});
