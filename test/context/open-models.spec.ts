import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { formats } from '#contracts';
import * as sample from '../../libs/messages/src/testing/samples.js';
import { Chat } from './chat.js';
import { chatOf, plainTurns, said } from './chatter.js';
import { kindsOf, validPrompt } from './promises.js';

const { assistant, chatCalls, chatResult, text, user } = sample;
const loop = (id: string) => [user('When is the ferry?'), chatCalls(id), chatResult(id, 'At nine.')];
const rolesOf = ({ messages }: { messages: readonly any[] }) => messages.map(({ role }) => role).join(' ');

describe('a call id', () => {
  const kimis = 'functions.look_up:0';
  const vllms = `chatcmpl-tool-${'f'.repeat(32)}`;

  it.each([
    ['kimi-k2.6', 'openai', kimis],
    ['moonshotai/Kimi-K2-Instruct', 'ai-sdk', kimis],
    ['my-deployment', 'openai', kimis],
    ['Qwen/Qwen3-32B', 'openai', vllms],
    ['mistral-large-latest', 'openai', 'D681PevKs'],
  ] as const)('goes back to %s in %s as it was', (model, format, id) => {
    const prompt = new Chat().append(loop(id)).prompt({ budget: 500, model, format });
    expect(prompt.text.split('\n').filter((line) => line === id)).toHaveLength(2);
    expect(kindsOf(prompt)).toEqual([]);
  });

  it.each([
    ['claude-opus-5', 'anthropic', kimis],
    ['my-deployment', 'anthropic', kimis],
    ['deepseek-chat', 'anthropic', kimis],
    ['gpt-5.5', 'openai', vllms],
    ['my-deployment', 'openai', vllms],
    ['mistral-large-latest', 'openai', 'call_x7Kq2'],
  ] as const)('is replaced for %s in %s, which may refuse it', (model, format, id) => {
    const prompt = validPrompt(new Chat().append(loop(id)), { budget: 500, model, format });
    expect(prompt.text).not.toContain(id);
    expect(kindsOf(prompt)).toEqual(['call_id_replaced']);
  });

  it('that is made for Mistral stays the same in later prompts, and yields to no stored one', () => {
    const request = { budget: 900, model: 'mistral-small-latest' };
    const idsOf = (chat: Chat) =>
      validPrompt(chat, request).messages.flatMap((own) => own.tool_call_id ?? []);
    const chat = new Chat().append(loop('call_1'));
    const [made] = idsOf(chat);
    const later = idsOf(chat.append([assistant('At nine.'), ...loop(made)]));
    expect(later[0]).toBe(made);
    expect(later[1]).not.toBe(made);
  });
});

it("OpenAI's old function call becomes a tool call for an open model", () => {
  const call = { ...assistant(null), function_call: { name: 'look_up', arguments: '{}' } };
  const chat = new Chat().append([
    user('When?'),
    call,
    { role: 'function', name: 'look_up', content: 'Nine.' },
  ]);
  expect(rolesOf(validPrompt(chat, { budget: 500, model: 'gpt-4o' }))).toBe('user assistant function');
  expect(rolesOf(validPrompt(chat, { budget: 500, model: 'qwen3:8b' }))).toBe('user assistant tool');
});

describe('for a template that wants alternating roles', () => {
  it.each(['gemma-3-4b-it', 'gemma-2-9b-it', 'mistral-small-latest'])(
    'pins, summaries, recall and documents join the messages of the user, for %s',
    async (model) => {
      const chat = new Chat().append([{ role: 'system', content: 'Be brief.' }]);
      await chatOf(plainTurns(60).with(2, said('The gate code is 5521.')), chat);
      chat.pin('No peanuts.').append([user('What was the code?')]);
      const documents = [{ id: 'faq', text: 'Refunds take five days.' }];
      const prompt = validPrompt(chat, { budget: 1500, model, documents, recall: { turns: [3] } });
      expect(prompt.receipt.parts.map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(['instructions', 'pin', 'summary', 'turns', 'recalled', 'document']),
      );
      expect(rolesOf(prompt)).toMatch(/^(system )?(user assistant )+user$/);
      expect(prompt.messages.every(({ content }) => typeof content === 'string')).toBe(true);
      for (const words of ['Be brief.', 'No peanuts.']) expect(prompt.text).toContain(words);
      expect(prompt.messages.at(-1).content).toMatch(/5521[^]*Refunds[^]*\n\nWhat was the code\?$/);
      expect(kindsOf(prompt)).toContain('messages_merged');
    },
  );

  it('two speakers in a row keep their names, and an image stays an image', () => {
    const image = { type: 'image_url', image_url: { url: 'https://example.com/a.png' } };
    const chat = new Chat().append([
      assistant('Welcome.'),
      { ...user([text('Look.'), image]), name: 'Ada' },
      { ...user('Nice.'), name: 'Bo' },
    ]);
    expect(validPrompt(chat, { budget: 3000, model: 'gemma3:4b' }).messages).toEqual([
      user('[The conversation begins.]'),
      assistant('Welcome.'),
      user([text('Ada:\n\nLook.'), image, text('Bo:\n\nNice.')]),
    ]);
  });

  it('earlier calls and results become text for Gemma, unless the request has tools', () => {
    const chat = new Chat().append([...loop('a'), assistant('Nine.'), user('Thanks.')]);
    const request = { budget: 500, model: 'gemma-3-4b-it' };
    expect(validPrompt(chat, request).messages.slice(1, 3)).toEqual([
      assistant('[Called lookup with {}]'),
      user('[Tool result]\n\nAt nine.'),
    ]);
    const tools = JSON.stringify([{ type: 'function', function: { name: 'lookup' } }]);
    expect(rolesOf(chat.prompt({ ...request, tools }))).toBe('user assistant tool assistant user');
  });

  it('a reply stands between tool results and the user', () => {
    const chat = new Chat().append([...loop('D681PevKs'), user('Never mind.')]);
    const prompt = validPrompt(chat, { budget: 500, model: 'mistral-large-latest' });
    expect(rolesOf(prompt)).toBe('user assistant tool assistant user');
    expect(kindsOf(prompt)).toEqual(['filler_added']);
  });
});

describe('a developer message', () => {
  const developer = (content: string) => ({ role: 'developer', content });
  const chat = new Chat().append([
    developer('Be brief.'),
    developer('Use euros.'),
    ...said('Hello.'),
    developer('Answer in French.'),
    user('How much?'),
  ]);

  it('stays as it is for OpenAI, and for a model that is not known', () => {
    for (const model of ['gpt-6', 'my-deployment', undefined])
      expect(rolesOf(validPrompt(chat, { budget: 500, model }))).toBe(
        'developer developer user assistant developer user',
      );
  });

  it('is a system message for DeepSeek', () => {
    const prompt = validPrompt(chat, { budget: 500, model: 'deepseek-chat' });
    expect(rolesOf(prompt)).toBe('system system user assistant system user');
  });

  it("is the one system message for Qwen, or else the user's with a label", () => {
    const prompt = validPrompt(chat, { budget: 500, model: 'qwen3.5-plus' });
    expect(prompt.messages[0]).toEqual({ role: 'system', content: 'Be brief.\n\nUse euros.' });
    expect(prompt.messages[3]).toEqual(user([text('[System message]'), text('Answer in French.')]));
    expect(prompt.receipt.adjustments).toContainEqual(
      expect.objectContaining({ kind: 'system_as_user', turn: 1 }),
    );
  });
});

describe('a bulky block of a kind that Turnlog does not know', () => {
  const bytes = createHash('shake256', { outputLength: 600_000 }).digest();
  const spellings = {
    base64: bytes.toString('base64'),
    'URL-safe base64': bytes.toString('base64url'),
    'wrapped base64': bytes.toString('base64').replace(/.{76}/g, '$&\r\n'),
    'a data URL': `data:model/gltf-binary;base64,${bytes.toString('base64')}`,
  };
  const messageWith = (format: string, block: object) =>
    format === 'gemini' ? { role: 'user', parts: [block] } : user([{ type: 'point_cloud', ...block }]);

  it.each(Object.entries(spellings))('counts as an attachment in %s', (_name, data) => {
    for (const format of formats) {
      const chat = new Chat().append([messageWith(format, { cloud: { data } })], format);
      const prompt = chat.prompt({ budget: 4000, format });
      expect(prompt.rendered.tokens).toBeGreaterThan(1000);
      expect(prompt.text).toContain(data);
      const small = chat.prompt({ budget: 300, format });
      expect(small.text).not.toContain(data.slice(50, 70));
    }
  });

  it('counts as text where the model reads it as that', () => {
    const stdout = spellings.base64.slice(0, 40_000);
    const hashes = bytes.toString('hex', 0, 32_000).replace(/.{64}/g, '$&\n');
    for (const content of [{ stdout }, hashes]) {
      const block = { type: 'mcp_tool_result', tool_use_id: 'srv', content };
      expect(sample.messageOf('anthropic', assistant([block])).tokens).toBeGreaterThan(20_000);
    }
  });

  it("counts as reasoning where it is OpenRouter's ciphertext", () => {
    const details = [{ type: 'reasoning.encrypted', data: spellings.base64.slice(0, 50_000) }];
    const { tokens } = sample.messageOf('openai', { ...assistant('Nine.'), reasoning_details: details });
    expect(Math.round(tokens / 100)).toBe(100);
  });
});
