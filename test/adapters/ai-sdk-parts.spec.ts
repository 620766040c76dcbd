import * as ai6 from 'ai';
import * as ai7 from 'ai-7';
import { turnlogMiddleware } from 'turnlog/ai-sdk';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { pixel, useAdapterWorld } from './fixtures.js';

const world = useAdapterWorld();
const bytes = new Uint8Array(Buffer.from(pixel, 'base64'));
const address = 'https://pictures.example/cat.png';
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const ok = { type: 'text', text: 'OK.' };

/** A model that says these replies and then "OK.", and keeps the prompts that it gets. It takes any URL as it is. */
function scriptedModel(specificationVersion: string, ...replies: object[][]) {
  const prompts: any[][] = [];
  const answer = ({ prompt }: any) => {
    prompts.push(prompt);
    const content: any[] = replies.shift() ?? [ok];
    const unified = content.some(({ type }) => type === 'tool-call') ? 'tool-calls' : 'stop';
    return { content, finishReason: { unified, raw: unified }, usage, warnings: [] };
  };
  const model: any = {
    specificationVersion,
    provider: 'scripted',
    modelId: 'scripted',
    supportedUrls: { '*': [/./] },
    doGenerate: async (params: object) => answer(params),
    async doStream(params: object) {
      const { content, finishReason } = answer(params);
      const parts = content.flatMap((part) =>
        part.type === 'text'
          ? ['text-start', 'text-delta', 'text-end'].map((type) => ({
              type,
              id: 'a',
              delta: type === 'text-delta' ? part.text : undefined,
            }))
          : part,
      );
      return { stream: (ReadableStream as any).from([...parts, { type: 'finish', finishReason, usage }]) };
    },
  };
  return { model, prompts };
}

const memory = () => turnlogMiddleware({ ...world.options, budget: 50_000 });
const remembering = (model: ai7.LanguageModel & object) =>
  ai7.wrapLanguageModel({ model, middleware: memory() });
const stored = async () =>
  (await world.chat.listTurns()).turns.flatMap((turn) => turn.messages.map(({ message }): any => message));

/** Bytes and their base64 are the same to a provider, and so are `image` and `image/*`. */
const comparable = (value: unknown) =>
  JSON.parse(
    JSON.stringify(value, function (this: any, key, inner) {
      if (this[key] instanceof URL) return { href: inner };
      if (key === 'mediaType') return inner?.replace('/*', '');
      return this[key] instanceof Uint8Array ? Buffer.from(this[key]).toString('base64') : inner;
    }),
  );

const files: ai7.FilePart[] = [
  { type: 'file', mediaType: 'image/png', data: { type: 'data', data: bytes } },
  { type: 'file', mediaType: 'image', data: { type: 'url', url: new URL(address) } },
  { type: 'file', mediaType: 'application/pdf', filename: 'a.pdf', data: { type: 'data', data: 'JVBERi0=' } },
  { type: 'file', mediaType: 'application/pdf', data: { type: 'url', url: new URL('https://a.example/b') } },
  {
    type: 'file',
    mediaType: 'application/pdf',
    data: { type: 'reference', reference: { openai: 'file-1' } },
  },
  { type: 'file', mediaType: 'text/plain', filename: 'note.txt', data: { type: 'text', text: 'Gate 7.' } },
];

describe('the middleware under ai 7', () => {
  const tools = {
    look: ai7.tool({
      inputSchema: z.object({}),
      execute: () => 'seen',
      toModelOutput: () => ({ type: 'content', value: files as any }),
    }),
  };
  const call = { type: 'tool-call', toolCallId: 'a', toolName: 'look', input: '{}' };
  const providerMetadata = { scripted: { signature: 'signed' } };
  const written = [
    { type: 'custom', kind: 'scripted.note', providerMetadata },
    { type: 'reasoning-file', mediaType: 'image/png', data: { type: 'data', data: bytes }, providerMetadata },
    { type: 'file', mediaType: 'image/png', data: { type: 'data', data: bytes } },
    ok,
  ];
  const asked: ai7.ModelMessage = {
    role: 'user',
    content: [...files, { type: 'file', mediaType: 'video/mp4', data: 'gs://Bucket/a clip.mp4' }],
  };

  it.each(Object.entries({ generateText: ai7.generateText, streamText: ai7.streamText }))(
    'gives the model every kind of part as it would get it with no middleware, under %s',
    async (_, generate) => {
      const [plain, wrapped] = [scriptedModel('v4', [call], written), scriptedModel('v4', [call], written)];
      const ask = async (model: any, messages: ai7.ModelMessage[]) =>
        (await generate({ model, messages, tools, stopWhen: ai7.isStepCount(2) })).responseMessages;
      const again: ai7.ModelMessage = { role: 'user', content: 'Again?' };
      await ask(plain.model, [asked, ...(await ask(plain.model, [asked])), again]);
      await ask(remembering(wrapped.model), [asked]);
      await ask(remembering(wrapped.model), [again]);

      expect(wrapped.prompts).toHaveLength(3);
      expect(comparable(wrapped.prompts)).toEqual(comparable(plain.prompts));
      for (const message of await stored())
        expect(ai7.modelMessageSchema.safeParse(message).error).toBeUndefined();
    },
  );

  it('stores the files of a last tool result so that other formats get them', async () => {
    const { model } = scriptedModel('v4', [call]);
    await ai7.generateText({ model: remembering(model), prompt: 'Look.', tools, onEnd: memory().onFinish });
    const { messages } = await world.chat.buildContext({ budget: 50_000, format: 'anthropic' });
    expect((messages[2] as any).content[0].content.slice(0, 2)).toEqual([
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: pixel } },
      { type: 'image', source: { type: 'url', url: address } },
    ]);
  });

  it('goes on from what ai 6 stored, and ai 6 from what it stored', async () => {
    const [older, newer] = [scriptedModel('v3', [call]), scriptedModel('v4', written)];
    const picture = { type: 'image-data', data: pixel, mediaType: 'image/png' } as const;
    const look = ai6.tool({
      inputSchema: z.object({}),
      execute: () => 'seen',
      toModelOutput: () => ({ type: 'content', value: [picture] }),
    });
    const model = ai6.wrapLanguageModel({ model: older.model, middleware: memory() });
    await ai6.generateText({ model, prompt: 'Look.', tools: { look }, stopWhen: ai6.stepCountIs(2) });
    await ai7.generateText({
      model: remembering(newer.model),
      messages: [{ role: 'user', content: [files[5]!] }],
    });
    await ai6.generateText({ model, prompt: 'Again?' });

    expect(comparable(newer.prompts[0]![2].content[0].output.value)).toEqual(comparable([files[0]]));
    expect(older.prompts.at(-1)!.slice(4, 6)).toEqual([
      { role: 'user', content: [{ ...files[5], data: btoa('Gate 7.') }] },
      { role: 'assistant', content: [{ type: 'file', mediaType: 'image/png', data: pixel }, ok] },
    ]);
  });

  it('sends a label for a file whose data an earlier release lost', async () => {
    const content = [{ type: 'file', mediaType: 'image/png', data: '[object Object]' }];
    await world.chat.appendMessages({ format: 'ai-sdk', messages: [{ role: 'user', content }] });
    const { model, prompts } = scriptedModel('v4');
    await ai7.generateText({ model: remembering(model), prompt: 'Again?' });
    expect(prompts[0]![0].content).toEqual([{ type: 'text', text: '[file]' }]);
  });
});

describe.each(['v3', 'v4'])('a part that the middleware does not know, from a %s model', (version) => {
  const question = { role: 'user', content: [{ type: 'text', text: 'Show me.' }] };
  const hologram = { type: 'hologram', frames: [1, 2] };
  const callOf = (model: object, ...prompt: object[]): any => ({ model, params: { prompt } });
  const ways = {
    whole: (call: any) => memory().wrapGenerate(call),
    streamed: async (call: any) =>
      ((await memory().wrapStream(call)) as any).stream.pipeTo(new WritableStream()),
  };

  it.each(Object.entries(ways))('is stored and sent again as it came, %s', async (_, ask) => {
    const { model, prompts } = scriptedModel(version, [hologram, ok]);
    await ask(callOf(model, { role: 'user', content: [hologram] }));
    await ask(callOf(model, question));
    const turn = [
      { role: 'user', content: [hologram] },
      { role: 'assistant', content: [hologram, ok] },
    ];
    expect((await stored()).slice(0, 2)).toEqual(turn);
    expect(prompts[1]).toEqual([...turn, question]);
  });

  it.each([
    { type: 'file', mediaType: 'image/png', data: { type: 'stream', handle: 7 } },
    { type: 'file', mediaType: 'image/png', data: new Blob([bytes]) },
    { type: 'hologram', frames: [bytes] },
    { type: 'hologram', frames: new Map([[1, 2]]) },
  ])('fails the call where JSON cannot hold it: %o', async (part) => {
    const { model } = scriptedModel(version, [part]);
    const refusal = { code: 'invalid_request', message: expect.stringContaining('cannot be stored') };
    await expect(ways.whole(callOf(model, { role: 'user', content: [part] }))).rejects.toMatchObject(refusal);
    await expect(ways.whole(callOf(model, question))).rejects.toMatchObject(refusal);
    expect(await stored()).toEqual([question]);
  });
});

describe('the ai-sdk format, with the messages of ai 7', () => {
  const budget = 50_000;
  const content = [
    { type: 'file', mediaType: 'image/png', data: { type: 'data', data: pixel } },
    ...files.slice(1),
    { type: 'image', image: { anthropic: 'file_2' } },
  ];
  const append = (...parts: object[]) =>
    world.chat.appendMessages({ format: 'ai-sdk', messages: [{ role: 'user', content: parts }] });

  it('keeps tagged files as sent, and gives a prompt that ai 7 takes for the same', async () => {
    await append(...content);
    expect(await stored()).toEqual(JSON.parse(JSON.stringify([{ role: 'user', content }])));
    const { model, prompts } = scriptedModel('v4');
    const { messages } = await world.chat.buildContext({ budget, format: 'ai-sdk' });
    await ai7.generateText({ model, messages: messages as ai7.ModelMessage[] });
    await ai7.generateText({ model, messages: [{ role: 'user', content } as ai7.ModelMessage] });
    await ai7.generateText({ model: remembering(model), prompt: 'Again?' });
    expect(comparable(prompts[0])).toEqual(comparable(prompts[1]));
    expect(comparable(prompts[2]![0])).toEqual(comparable(prompts[1]![0]));
  });

  it('converts them to other formats', async () => {
    await append(...content);
    const { messages } = await world.chat.buildContext({ budget });
    expect(messages[0]?.content).toEqual([
      { type: 'image_url', image_url: { url: `data:image/png;base64,${pixel}` } },
      { type: 'image_url', image_url: { url: address } },
      { type: 'file', file: { filename: 'a.pdf', file_data: 'data:application/pdf;base64,JVBERi0=' } },
      { type: 'text', text: '[file]' },
      { type: 'file', file: { file_id: 'file-1' } },
      { type: 'text', text: '[file: note.txt]\nGate 7.' },
      { type: 'text', text: '[image]' },
    ]);
  });

  it('redacts a text in tagged files, and leaves their tags alone', async () => {
    const encoded = { type: 'file', mediaType: 'text/plain', data: { type: 'data', data: btoa('Gate 7.') } };
    await append(...content, encoded, { type: 'text', text: 'Its data, url, text and reference.' });
    for (const text of ['Gate 7', 'data', 'url', 'text', 'reference']) {
      await world.chat.redact({ text, reason: 'A test' });
    }
    const { messages } = await world.chat.buildContext({ budget, format: 'ai-sdk' });
    expect(ai7.modelMessageSchema.safeParse(messages[0]).error).toBeUndefined();
    expect(JSON.stringify(messages)).toContain(address);
    expect(JSON.stringify(await world.chat.buildContext({ budget }))).not.toContain('Gate 7');
  });

  it('takes what convertToModelMessages gives for the same as the UI message', async () => {
    const parts = [{ type: 'file', mediaType: 'image/png', url: `data:image/png;base64,${pixel}` } as const];
    const history = [{ id: 'a', role: 'user' as const, parts }];
    const { historyRevision } = await world.chat.resendMessages({ format: 'ai-sdk', messages: history });
    const messages = await ai7.convertToModelMessages(history);
    expect(await world.chat.resendMessages({ format: 'ai-sdk', messages })).toMatchObject({
      historyRevision,
    });
  });

  it.each([bytes, Buffer.from(bytes), bytes.buffer])(
    'refuses bytes, which JSON garbles: %#',
    async (data) => {
      const file = { type: 'file', mediaType: 'image/png', data: { type: 'data', data } };
      const output = { type: 'content', value: [file] };
      const result = { type: 'tool-result', toolCallId: 'a', toolName: 'look', output };
      await expect(append(file)).rejects.toThrow('base64');
      await expect(append({ ...file, data })).rejects.toThrow('base64');
      await expect(
        world.chat.appendMessages({ format: 'ai-sdk', messages: [{ role: 'assistant', content: [result] }] }),
      ).rejects.toThrow('base64');
    },
  );
});
