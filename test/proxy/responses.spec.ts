import { createOpenAI } from '@ai-sdk/openai';
import { generateText, stepCountIs, streamText } from 'ai';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { patiently } from '../server/fixtures.js';
import { TestServer } from '../support/server.js';
import { assistant, call, proxySuite, user } from './fixtures.js';
import { itemGist, referenceTo, ResponsesApp, result, sealed } from './responses-app.js';
import { newId } from './responses-wire.js';
import { sendJson } from './upstream.js';
import { eventOf } from './wire.js';

const suite = proxySuite();
const newApp = (headers?: Record<string, string>) => new ResponsesApp(suite.server, headers);
const prompt = (): string[] => suite.upstream.last.body.input.map(itemGist);
const say = (...texts: string[]) => suite.upstream.next(...texts.map((text) => ({ thinking: 'Hm.', text })));
const developer = (content: string) => ({ role: 'developer', content });
const [one, two, three] = [user('One.'), user('Two.'), user('Three.')];
const overloaded = ({ response }: any) => sendJson(response, 503, {}, { 'retry-after-ms': '1' });
const revisionOf = async (app: ResponsesApp) => (await app.chat.getConversation()).historyRevision;

it('takes text for the input, sends the other fields on, and names a receipt that holds the reply', async () => {
  const app = newApp();
  say('A');
  const fields = { instructions: 'Be brief.', truncation: 'auto', prompt_cache_key: 'k', ...sealed };
  const { data, response } = await (app.ask('One.', fields) as any).withResponse();
  expect(suite.upstream.last.body).toMatchObject({ ...fields, input: [one] });
  const receipt = await app.chat.getReceipt({ receiptId: response.headers.get('turnlog-receipt') });
  expect(receipt).toMatchObject({ exact: true, messages: [{ content: 'Be brief.' }, one] });
  expect(receipt.replies).toMatchObject(
    data.output.map((message: object) => ({ message, sourceId: data.id })),
  );
});

it.each<[string, object]>([
  ['input', { input: 4 }],
  ['input', { input: [] }],
  ['input[1].role', { input: [one, { role: 'robot', content: 'Beep.' }] }],
  ['input[1]', { input: [one, referenceTo({ id: 'msg_gone' })] }],
  ['input[1]', { input: [one, result('gone')] }],
  ['previous_response_id', { previous_response_id: 'resp_gone' }],
  ['previous_response_id', { previous_response_id: 4 }],
  ['conversation', { conversation: {} }],
  ['background', { background: true }],
  ['max_output_tokens', { max_output_tokens: '9' }],
])('refuses a bad %s and stores nothing', async (param, fields) => {
  const app = newApp();
  await expect(app.ask('One.', fields)).rejects.toMatchObject({
    status: 400,
    code: 'invalid_request',
    param,
  });
  await expect(app.stored()).rejects.toMatchObject({ code: 'not_found' });
  expect(suite.upstream.calls).toEqual([]);
});

describe('previous_response_id', () => {
  async function afterTwoTurns() {
    const app = newApp();
    say('A', 'B');
    const a = await app.ask('One.');
    return { app, a, b: await app.after(a, 'Two.', { stream: true }) };
  }

  it('regenerates and branches from an earlier response, and returns to a branch that was left', async () => {
    const { app, a, b } = await afterTwoTurns();
    say('C', 'B2', 'D', 'E');
    const c = await app.after(b, 'Three.');
    const again = await app.after(a, 'Two.');
    expect(prompt()).toEqual(['One.', '(Hm.)', 'A', 'Two.']);
    await app.after(c, 'Four.');
    expect((await app.stored()).map((turn) => turn.at(-1))).toEqual(['A', 'B', 'C', 'D']);
    expect((await app.chat.listTurns()).turns[1].messages[2]).toMatchObject({
      receiptId: expect.any(String),
    });
    await app.after(again, 'Trois.');
    expect(prompt().filter((gist) => gist !== '(Hm.)')).toEqual(['One.', 'A', 'Two.', 'B2', 'Trois.']);
  });

  it('holds on another instance, in a fork, and for an id of any length', async () => {
    const app = newApp();
    suite.upstream.next({ text: 'A', id: `resp_${'x'.repeat(400)}` });
    const a = await app.ask('One.');
    const other = await TestServer.start({ env: suite.upstream.env, store: suite.server.store });
    onTestFinished(() => other.close());
    await new ResponsesApp(other, { 'Turnlog-Conversation': app.conversationId }).after(a, 'Two.');
    await newApp({ 'Turnlog-Fork-Of': app.conversationId }).after(a, 'Deux.');
    expect(prompt()).toEqual(['One.', 'A', 'Deux.']);
    expect((await app.stored()).flat()).toEqual(['One.', 'A', 'Two.', 'Noted.']);
  });

  it('is refused for a response of another conversation, which changes nothing', async () => {
    const [{ app }, { b }] = [await afterTwoTurns(), await afterTwoTurns()];
    await expect(app.after(b, 'Three.')).rejects.toThrow(/^400 Turnlog: previous_response_id: /);
    expect(await revisionOf(app)).toBe(4);
  });

  it('stores a retry once, and the same words again as a new question', async () => {
    const { app, b } = await afterTwoTurns();
    suite.upstream.next(overloaded);
    await expect(app.after(b, 'Two.')).rejects.toMatchObject({ status: 503 });
    await app.after(b, 'Two.');
    expect((await app.stored()).slice(2)).toEqual([['Two.', 'Noted.']]);
    expect(await revisionOf(app)).toBe(6);
  });

  it('goes on from a reply that was edited, erased or empty', async () => {
    const { app, a, b } = await afterTwoTurns();
    await app.chat.editTurn({
      turn: 2,
      format: 'openai-responses',
      messages: [two, assistant('Better.')] as any,
    });
    suite.upstream.next({});
    const empty = await app.after(b, 'Three.');
    expect(prompt().slice(3)).toEqual(['Two.', 'Better.', 'Three.']);
    await app.after(empty, 'Four.');
    expect(prompt().slice(-2)).toEqual(['Three.', 'Four.']);
    await app.chat.redact({ reason: 'Private.', turns: [1] });
    await app.after(a, 'Deux.');
    expect(prompt()).toEqual(['Deux.']);
  });

  it('finds a reply that came while another request went on', async () => {
    const app = newApp();
    const [held, slow] = [suite.upstream.hold(), app.ask('One.')];
    const first = await held;
    await app.ask('Two.');
    first.say({ thinking: 'Hm.', text: 'Late.' });
    await app.after(await slow, 'Three.');
    expect(prompt()).toEqual(['One.', '(Hm.)', 'Late.', 'Three.']);
  });

  it('keeps developer messages, as the API does, and not the instructions', async () => {
    const app = newApp();
    const a = await app.ask([developer('Be brief.'), one], { instructions: 'It is 9.' });
    const b = await app.after(a, [developer('In French.'), two], { instructions: 'It is 10.' });
    expect(prompt()).toEqual(['Be brief.', 'One.', 'Noted.', 'In French.', 'Two.']);
    await app.after(b, 'Three.');
    expect(prompt()).toEqual(['Be brief.', 'One.', 'Noted.', 'In French.', 'Two.', 'Noted.', 'Three.']);
    expect(suite.upstream.last.text).not.toContain('It is');
  });

  it('sends a new developer message although the turn before it does not fit', async () => {
    const app = newApp({ 'Turnlog-Budget': '300' });
    await app.chat.putConversation({
      instructions: 'Be brief.',
      settings: { strategy: 'window', keepTurns: 1 },
    });
    await app.after(await app.ask('One.'), [developer('In French.'), two]);
    expect(prompt()[0]).toBe('Be brief.');
    expect(prompt().slice(-2)).toEqual(['In French.', 'Two.']);
  });
});

it.each(['previousResponseId', 'conversation'])(
  "stores the AI SDK's tool loop once with %s",
  async (option) => {
    const app = newApp();
    const tools = { weather: { inputSchema: z.object({ city: z.string() }), execute: () => 'Rain.' } };
    const settings = {
      model: createOpenAI(app.options)('gpt-5.5'),
      system: 'Be brief.',
      tools,
      stopWhen: stepCountIs(4),
    };
    const first = await generateText({ ...settings, prompt: 'One.' });
    suite.upstream.next(
      { thinking: 'Hm.', text: 'Wait.', calls: [call('a')] },
      { thinking: 'Hm.', calls: [call('b')] },
    );
    await generateText({
      ...settings,
      prompt: 'Two.',
      providerOptions: { openai: { [option]: first.response.id } },
    });
    const turn = ['Two.', '(Hm.)', 'Wait.', 'a()', 'a=Rain.', '(Hm.)', 'b()', 'b=Rain.'];
    expect(prompt()).toEqual(['Be brief.', 'One.', 'Noted.', ...turn]);
    expect((await app.stored())[1]).toEqual([...turn, 'Noted.']);
  },
);

describe('a reference to an item', () => {
  it('counts as the item, so a long one does not overflow the window', async () => {
    const app = newApp({ 'Turnlog-Window': '600' });
    suite.upstream.windowTokens = 600;
    say('A long reply. '.repeat(400));
    const a = await app.ask([one]);
    await app.ask([one, ...a.output.map(({ id }: any) => ({ id })), two]);
    expect(await revisionOf(app)).toBe(4);
  });

  it('is found after a regenerate has retracted the item, and counts once where it is given twice', async () => {
    const app = newApp({ 'Turnlog-History': 'whole' });
    const search = { type: 'web_search_call', id: newId('ws'), status: 'completed' };
    suite.upstream.next({ thinking: 'Hm.', items: [search], text: 'A' });
    const [reasoning, , message] = (await app.ask([one])).output;
    await app.ask([one]);
    await app.ask([one, ...[reasoning, search, search, message].map(referenceTo), two]);
    expect(prompt()).toEqual(['One.', '(Hm.)', '<web_search_call>', 'A', 'Two.']);
  });

  it.each([{ text: '5521' }, { turns: [1] }, { turns: [2] }])(
    'brings nothing back after redacting %o',
    async (what) => {
      const app = newApp();
      const history: object[] = [];
      for (const turn of [1, 2]) {
        const code = 'turns' in what && what.turns?.[0] !== turn ? 'none' : '5521';
        suite.upstream.next(
          { thinking: 'Hm.', calls: [call(`c${turn}`)] },
          { thinking: 'Hm.', text: `It is ${code}.` },
        );
        history.push(user(`Is code ${turn} ${code}?`));
        const [reasoning, { id: _, ...calling }] = (await app.ask(history)).output;
        history.push(referenceTo(reasoning), calling, result(`c${turn}`));
        history.push(...(await app.ask(history)).output.map(referenceTo));
      }
      await app.chat.redact({ reason: 'A secret.', ...what });
      history.push(three);
      history.push(...(await app.ask(history)).output.map(referenceTo), user('Four.'));
      await app.ask(history);
      expect(suite.upstream.last.text + String(await app.stored())).not.toContain('5521');
      expect((await app.stored()).slice(2)).toEqual([
        ['Three.', 'Noted.'],
        ['Four.', 'Noted.'],
      ]);
    },
  );
});

describe('an app that resends no reasoning', () => {
  it('keeps it stored, in the first turn and in later ones', async () => {
    const app = newApp();
    const history: object[] = [];
    for (const id of ['a', 'b']) {
      suite.upstream.next({ thinking: 'Hm.', calls: [call(id)] }, { thinking: 'So.', text: 'Wet.' });
      history.push(user(`Weather ${id}?`));
      const [, { id: _, ...calling }] = (await app.ask(history)).output;
      history.push(calling, result(id));
      history.push(assistant((await app.ask(history)).output_text));
    }
    await app.ask([...history, three]);
    const turnOf = (id: string) => [`Weather ${id}?`, '(Hm.)', `${id}()`, `${id}=Rain.`, '(So.)', 'Wet.'];
    expect(prompt()).toEqual([...turnOf('a'), ...turnOf('b'), 'Three.']);
    expect(await revisionOf(app)).toBe(10);
  });

  it('loses nothing when it sends only its last exchange, without what it had added to the question', async () => {
    const app = newApp();
    let last: object[] = [];
    for (const word of ['a', 'b', 'c']) {
      say(word.toUpperCase());
      last = [user(word), assistant((await app.ask([...last, user(`Documents. ${word}`)])).output_text)];
    }
    expect(await app.stored()).toEqual([
      ['a', '(Hm.)', 'A'],
      ['b', '(Hm.)', 'B'],
      ['Documents. c', '(Hm.)', 'C'],
    ]);
  });
});

it.each<[string, object, object]>([
  ['custom_tool_call', { name: 'run', input: 'ls' }, { output: 'a.txt' }],
  ['shell_call', { action: { commands: ['ls'] } }, { output: [{ stdout: 'a.txt', stderr: '' }] }],
  ['apply_patch_call', { operation: { type: 'delete_file', path: 'a.txt' } }, { status: 'completed' }],
])('sends a %s back with its result as they were', async (type, fields, outcome) => {
  const app = newApp();
  const calling = { type, id: newId('call'), call_id: 'a', ...fields };
  const output = { type: `${type}_output`, call_id: 'a', ...outcome };
  suite.upstream.next({ thinking: 'Hm.', items: [calling] });
  const first = await app.ask([one], { stream: true });
  await app.ask([one, ...first.output.map(referenceTo), output]);
  expect(suite.upstream.last.body.input.slice(2)).toEqual([calling, output]);
  expect(await revisionOf(app)).toBe(4);
});

it('takes results of parallel calls for new, though the server gives the same ids in every step', async () => {
  const app = newApp();
  suite.upstream.next({ calls: [call('a'), call('b')] }, { calls: [call('a'), call('b')] });
  await app.ask('One.');
  for (const output of ['Rain.', 'Sun.']) await app.ask([result('a', output), result('b', output)]);
  expect((await app.stored())[0].filter((gist) => gist.startsWith('a'))).toEqual([
    'a()',
    'a=Rain.',
    'a()',
    'a=Sun.',
  ]);
});

it('keeps the turns that a client has compacted away, and stores the compaction once', async () => {
  const app = newApp();
  const extraTools = { type: 'additional_tools', role: 'developer', tools: [{ type: 'web_search' }] };
  const opening = [extraTools, developer('Be brief.')];
  const compaction = { type: 'compaction', id: newId('cmp'), encrypted_content: 'c2VhbGVk' };
  const history = [...opening, one, assistant('A'), two];
  history.push(...(await app.ask(history)).output);
  suite.upstream.next({ items: [compaction] });
  await app.ask([...history, { type: 'compaction_trigger' }]);
  expect(prompt().at(-1)).toBe('<compaction_trigger>');

  const compacted = [...opening, one, two, compaction, three];
  suite.upstream.next({ calls: [call('a')] });
  compacted.push(...(await app.ask(compacted)).output, result('a'));
  compacted.push(...(await app.ask(compacted)).output, user('Four.'));
  await app.ask(compacted);
  const turns = [
    'One.',
    'A',
    'Two.',
    'Noted.',
    '<compaction>',
    'Three.',
    'a()',
    'a=Rain.',
    'Noted.',
    'Four.',
  ];
  expect(prompt()).toEqual(['<additional_tools>', 'Be brief.', ...turns]);
  expect((await app.stored()).flat()).toEqual([...turns, 'Noted.']);
});

it('stores no question again when Codex has put its own summary in place of the replies', async () => {
  const app = newApp();
  const said = (content: string) => ({ ...user(content), id: newId('msg') });
  const [first, second] = [said('One.'), said('Two.')];
  const history: object[] = [developer('Be brief.'), said('In /tmp.')];
  for (const question of [first, second, said('Sum it up.')]) {
    history.push(question);
    history.push(...(await app.ask(history)).output);
  }
  const compacted: object[] = [
    history[0],
    first,
    developer('Read only.'),
    said('In /tmp.'),
    second,
    said('Summary.'),
  ];
  suite.upstream.next({ calls: [call('a')] });
  compacted.push(...(await app.ask(compacted)).output, result('a'));
  compacted.push(...(await app.ask(compacted)).output, said('Three.'));
  await app.ask(compacted);
  expect(prompt().slice(0, 2)).toEqual(['Be brief.', 'Read only.']);
  const questions = ['In /tmp.', 'One.', 'Two.', 'Sum it up.', 'In /tmp.', 'Summary.', 'Three.'];
  expect((await app.stored()).map(([question]) => question)).toEqual(questions);
  expect(await revisionOf(app)).toBe(12);
});

it('regenerates and edits the first question of a client that gives its messages ids', async () => {
  const app = newApp();
  const [context, first, edited] = ['In /tmp.', 'One.', 'Un.'].map((text) => ({
    ...user(text),
    id: newId('msg'),
  }));
  for (const question of [first, first, edited]) await app.ask([context, question]);
  expect(await app.stored()).toEqual([['In /tmp.'], ['Un.', 'Noted.']]);
});

describe('a stream that does not complete', () => {
  const poem = { thinking: 'Hm.', text: 'Roses are red, a violet is blue.', calls: [call('a')] };
  const half = (events: string[]) =>
    events.slice(0, events.findIndex((event) => event.includes('Roses')) + 1);
  const failed = {
    type: 'response.failed',
    response: { status: 'failed', error: { message: 'No.' }, output: [] },
  };

  it('is stored as stopped at its token cap, and can be continued', async () => {
    const app = newApp();
    suite.upstream.next({ thinking: 'Hm.', isCapped: true });
    await app.after(await app.ask('One.', { stream: true }), 'Go on.');
    expect((await app.stored())[0]).toEqual(['One.', '(Hm.) [stopped]']);
    expect(prompt()).toEqual(['One.', 'Go on.']);
  });

  it.each([
    ['drops the connection', (response: any) => response.destroy(), /Turnlog: .*broke off/],
    ['fails', (response: any) => response.end(eventOf(failed)), /"failed"/],
    ['sends an error', (response: any) => response.end(eventOf({ type: 'error', message: 'Busy' })), /Busy/],
  ])('is kept as far as it came when the upstream %s, and goes back without ids', async (_, fail, seen) => {
    const app = newApp();
    suite.upstream.next(({ eventsOf, begin, response }) =>
      begin(half(eventsOf(poem))).then(() => fail(response)),
    );
    const read = async () => {
      let last;
      for await (last of await app.openai.responses.create({ input: 'One.', stream: true }));
      return JSON.stringify(last);
    };
    expect(await read().catch(String)).toMatch(seen);
    expect(await app.stored()).toEqual([['One.', '(Hm.) [error]', 'Roses are red, a [error]']]);
    await app.ask('Hello?');
    expect(prompt()).toEqual(['One.', 'Roses are red, a', 'Hello?']);
    expect(suite.upstream.last.text).not.toContain('"id"');
  });

  it('ends with an error that the AI SDK reads', async () => {
    suite.upstream.next(({ eventsOf, begin, response }) =>
      begin(half(eventsOf(poem))).then(() => response.end()),
    );
    const errors: unknown[] = [];
    const model = createOpenAI(newApp().options)('gpt-5.5');
    await streamText({
      model,
      prompt: 'One.',
      onError: ({ error }) => void errors.push(error),
    }).consumeStream();
    expect(errors).toMatchObject([{ code: 'upstream_error' }]);
  });

  it('is cancelled when the app leaves, and replaced by a retry', async () => {
    const app = newApp();
    suite.upstream.next(({ eventsOf, begin }) => begin(half(eventsOf(poem))));
    for await (const { type } of await app.openai.responses.create({ input: 'One.', stream: true }))
      if (type === 'response.output_text.delta') break;
    await suite.upstream.last.closed;
    await expect
      .poll(async () => (await app.stored())[0].at(-1), patiently)
      .toBe('Roses are red, a [stopped]');
    await app.ask('One.');
    expect(await app.stored()).toEqual([['One.', 'Noted.']]);
  });
});
