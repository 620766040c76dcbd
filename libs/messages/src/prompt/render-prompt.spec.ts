import { describe, expect, it } from 'vitest';
import { formats } from '#contracts';
import {
  counterFor,
  measureItem,
  measureMessages,
  overheadOf,
  parseMessage,
  type PromptItem,
  type Stub,
} from '../index.js';
import { problemsOf } from '../testing/index.js';
import {
  assistant,
  callItem,
  chatCall,
  chatCalls,
  chatResult,
  imageBlock,
  outputItem,
  pngBase64,
  reasoningItem,
  render,
  sdkCall,
  sdkResult,
  text,
  thinking,
  toolResult,
  toolUse,
  turnOf,
  user,
  userIn,
} from '../testing/samples.js';

const ask = user('Go.');
const rules: PromptItem = { kind: 'instructions', content: 'Quote prices in euros.' };
const pin: PromptItem = { kind: 'note', text: 'Pinned: no peanuts.' };
const redacted = { type: 'redacted_thinking', data: 'c2VhbGVk' };
const thoughtLoop = [
  ask,
  assistant([thinking(''), text('Looking.'), redacted, toolUse('a')]),
  user([toolResult('a')]),
];
const reasoningLoop = [ask, reasoningItem('rs_1'), callItem('a'), outputItem('a')];

describe('a prompt', () => {
  it('passes a message that needs no mending on as its exact text', () => {
    const json = '{ "content":"caf\\u00e9",  "role":"user", "x": 1.0 }';
    const messages = [{ message: parseMessage('openai', json), messageId: 1 }];
    expect(render('openai', [{ kind: 'turn', messages }])).toMatchObject({ texts: [json], adjustments: [] });
  });

  it.each(formats)('gives notes to the user and never to the system in %s', (format) => {
    const items = [rules, pin, turnOf('openai', [ask])];
    const { system, messages, tokens } = render(format, items);
    const instruction = 'Quote prices in euros.';
    expect(system ?? messages[0].content).toEqual(
      format === 'gemini' ? { parts: [{ text: instruction }] } : instruction,
    );
    expect(messages.slice(-2)).toEqual([
      userIn(format, 'Pinned: no peanuts.'),
      userIn(format, String(ask.content)),
    ]);
    const target = { format, counter: counterFor({ format }) };
    expect(items.reduce((sum, item) => sum + measureItem(item, target), 3)).toBe(tokens);
  });

  it.each(formats)('holds no blank block and no lone surrogate in %s', (format) => {
    const stored = [
      ask,
      assistant(['Done', '', ' '].map(text)),
      user('\u0000 cut \ud83d 😀'),
      assistant(''),
      user(''),
    ];
    const prompt = render(format, [turnOf('anthropic', stored)]);
    expect(problemsOf(format, prompt)).toEqual([]);
    expect(prompt.messages.slice(2)).toEqual([
      userIn(format, '\u0000 cut \ufffd 😀'),
      userIn(format, '[empty message]'),
    ]);
  });

  it('starts and ends with the user for Claude, which takes no later system message', () => {
    const items = [
      turnOf('openai', [assistant('Welcome.'), { role: 'system', content: 'Be brief.' }, assistant('OK.')]),
    ];
    for (const prompt of [
      render('anthropic', items),
      render('ai-sdk', items, { model: 'claude-opus-4-6' }),
    ]) {
      expect(prompt.messages.map(({ role }) => role)).toEqual([
        'user',
        'assistant',
        'user',
        'assistant',
        'user',
      ]);
      expect(prompt.kinds).toEqual(['system_as_user', 'opening_added', 'closing_added']);
    }
    expect(render('ai-sdk', items).adjustments).toEqual([]);
  });

  it.each(formats)('keeps a picture and one inside a result within a small budget in %s', (format) => {
    const picture = imageBlock(pngBase64(1600, 1200, 1_500_000));
    const stored = [
      user([text('What is this?'), picture]),
      assistant([toolUse('a')]),
      user([toolResult('a', [picture])]),
    ];
    const prompt = render(format, [turnOf('anthropic', stored)]);
    expect(problemsOf(format, prompt)).toEqual([]);
    expect(prompt.texts.join().split(picture.source.data)).toHaveLength(3);
    expect(prompt.tokens).toSatisfy((tokens: number) => tokens > 1500 && tokens < 3300);
  });

  it('turns the steps of a UIMessage into ModelMessages', () => {
    const tool = {
      type: 'tool-lookup',
      toolCallId: 'a',
      state: 'output-available',
      input: {},
      output: { n: 1 },
    };
    const step = { type: 'step-start' };
    const parts = [step, tool, { type: 'data-progress', data: 1 }, step, { ...text('One.'), state: 'done' }];
    expect(render('ai-sdk', [turnOf('ai-sdk', [{ id: 'm', role: 'assistant', parts }])]).messages).toEqual([
      assistant([sdkCall('a')]),
      { role: 'tool', content: [sdkResult('a', { type: 'json', value: { n: 1 } })] },
      assistant([text('One.')]),
    ]);
  });
});

describe('reasoning', () => {
  it('comes back unchanged and in order in its own format', () => {
    expect(render('anthropic', [turnOf('anthropic', thoughtLoop)]).messages).toEqual(thoughtLoop);
    expect(render('openai-responses', [turnOf('openai-responses', reasoningLoop)]).messages).toEqual(
      reasoningLoop,
    );
  });

  it.each([
    ['anthropic', thoughtLoop],
    ['openai-responses', reasoningLoop],
  ] as const)('keeps its %s signatures through the AI SDK and back', (format, stored) => {
    const { messages } = render('ai-sdk', [turnOf(format, stored)]);
    expect(render(format, [turnOf('ai-sdk', messages)]).messages).toEqual(stored);
  });

  it('is dropped for another provider', () => {
    const items = [turnOf('anthropic', thoughtLoop)];
    for (const format of ['openai', 'openai-responses', 'ai-sdk'] as const) {
      const prompt = render(format, items, { model: 'gpt-5' });
      expect(prompt.texts.join()).not.toMatch(/c2lnbmVk|c2VhbGVk|reasoning|thinking/);
      expect(prompt.kinds).toEqual(['reasoning_dropped']);
    }
  });

  it('takes the ids of the items that need it along when it is dropped', () => {
    const turn = turnOf('openai-responses', reasoningLoop, { 1: { dropReasoning: true } });
    expect(render('openai-responses', [turn]).messages).toEqual([
      ask,
      { ...callItem('a'), id: undefined },
      outputItem('a'),
    ]);
  });

  it('needs provider options only when its prefix changed and the model binds it', () => {
    const options = (model: string, prefixChanged: boolean) =>
      render('anthropic', [turnOf('anthropic', thoughtLoop)], { model, prefixChanged }).providerOptions;
    expect(options('claude-opus-5-5', true)).toMatchObject({
      anthropic: { thinking: { block_binding: { prefix_mismatch_behavior: 'drop_block' } } },
    });
    expect(options('claude-opus-5-5', false)).toBeUndefined();
    expect(options('claude-opus-4-6', true)).toBeUndefined();
  });
});

describe("Anthropic's own features", () => {
  const mark = { cache_control: { type: 'ephemeral' } };
  const markedTurn = turnOf(
    'anthropic',
    ['1', '2', '3', '4', '5'].map((own) => user([{ ...text(own), ...mark }])),
  );
  const marksOf = ({ texts }: { texts: readonly string[] }) =>
    texts.map((json) => json.includes('cache_control'));

  it('puts the latest compaction block first, so that pins still reach the model', () => {
    const block = (content: string) => ({ type: 'compaction', content, signature: 'c2ln' });
    const stored = [ask, assistant([block('Old.')]), ask, assistant([block('New.'), text('Done.')]), ask];
    expect(render('anthropic', [pin, turnOf('anthropic', stored)]).messages).toEqual([
      assistant([block('New.')]),
      user('Pinned: no peanuts.'),
      ask,
      ask,
      assistant([text('Done.')]),
      ask,
    ]);
  });

  it('keeps the latest cache breakpoints that the tools leave room for', () => {
    const tools = JSON.stringify([{ name: 'lookup', input_schema: {}, ...mark }]);
    expect(marksOf(render('anthropic', [markedTurn]))).toEqual([false, true, true, true, true]);
    expect(marksOf(render('anthropic', [markedTurn], { tools }))).toEqual([false, false, true, true, true]);
  });

  it('sets the breakpoints that are asked for in place of the stored ones', () => {
    const items = [{ ...rules, cacheBreakpoint: true }, { ...pin, cacheBreakpoint: true }, markedTurn];
    const prompt = render('anthropic', items);
    expect(prompt.system).toEqual([{ ...text('Quote prices in euros.'), ...mark }]);
    expect(marksOf(prompt)).toEqual([true, false, false, false, false, false]);
    expect(render('ai-sdk', items).messages[1].providerOptions).toEqual({
      anthropic: { cacheControl: mark.cache_control },
    });
    expect(marksOf(render('openai', items))).not.toContain(true);
  });
});

describe.each([1, 2] as const)('a stub of version %i', (version) => {
  const bulk = 'many words '.repeat(1500);
  const stub = (scope: Stub['scope'], maxTokens: number) => ({
    stub: { version, scope, maxTokens, turn: 7, messageId: 'm-3' },
  });

  it.each(formats)(
    'shares its tokens among the bulky results and leaves the small ones whole in %s',
    (format) => {
      const ids = 'abcdef'.split('');
      const results = user(ids.map((id) => toolResult(id, id === 'a' ? 'small' : bulk)));
      const turn = turnOf('anthropic', [ask, assistant(ids.map((id) => toolUse(id))), results], {
        2: stub('results', 500),
      });
      const prompt = render(format, [turn]);
      expect(problemsOf(format, prompt)).toEqual([]);
      expect(prompt.texts.join()).toContain('"small"');
      expect(prompt.texts.join().match(/turn 7, message m-3/g)).toHaveLength(5);
      expect(prompt.tokens).toSatisfy((tokens: number) => tokens > 600 && tokens < 800);
      const target = { format, counter: counterFor({ format }) };
      expect(overheadOf(target) + measureMessages(turn.messages, target)).toBe(prompt.tokens);
    },
  );

  it('changes nothing where it would save nothing', () => {
    const stored = [chatCalls('a'), chatResult('a', 'a short answer')];
    expect(render('openai', [turnOf('openai', stored, { 1: stub('all', 0) })]).messages).toEqual(stored);
  });

  it("reaches attachments only by its scope, and never the user's own text", () => {
    const stored = user([text(bulk), imageBlock(pngBase64(800, 800))]);
    const under = (scope: Stub['scope']) =>
      render('anthropic', [turnOf('anthropic', [stored], { 0: stub(scope, 10) })]);
    expect(under('results').messages).toEqual([stored]);
    expect(under('all').messages).toEqual([
      user([text(bulk), text(expect.stringMatching(/^\[image]\n.*m-3/))]),
    ]);
  });

  it("shortens a reply's text and arguments as a last resort", () => {
    const reply = { ...assistant(bulk), tool_calls: [chatCall('a', JSON.stringify({ bulk }))] };
    const prompt = render('openai', [turnOf('openai', [reply, chatResult('a')], { 0: stub('all', 40) })]);
    expect(problemsOf('openai', prompt)).toEqual([]);
    expect(prompt.tokens).toBeLessThan(130);
  });
});
