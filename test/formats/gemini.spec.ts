import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { GoogleGenAI } from '@google/genai';
import { generateText, jsonSchema, stepCountIs } from 'ai';
import { expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { formats } from '#contracts';
import { problemsOf } from '../../libs/messages/src/testing/index.js';
import {
  functionCall,
  functionResponse,
  geminiModel,
  geminiUser,
} from '../../libs/messages/src/testing/samples.js';
import { call, onOneStore, result, user } from '../e2e/fixtures.js';
import { ScriptedGemini } from './scripted-gemini.js';

const format = 'gemini';
const model = 'gemini-3-pro';
const budget = 4000;
const signed = (part: object, name: string) => ({ ...part, thoughtSignature: btoa(name) });

async function withClients() {
  const gemini = await ScriptedGemini.start();
  const { models, chats } = new GoogleGenAI({ apiKey: 'none', httpOptions: { baseUrl: gemini.url } });
  const sdkModel = createGoogleGenerativeAI({ apiKey: 'none', baseURL: `${gemini.url}/v1beta` })(model);
  return { gemini, models, chats, sdkModel };
}

/** A turn in which the same tool is called twice at once, with no ids. */
function lookups(city: string, answer = 'Mild.') {
  return [
    geminiUser({ text: `Weather in ${city}?` }),
    geminiModel(signed(functionCall({ city, day: 1 }), city), functionCall({ city, day: 2 })),
    geminiUser(
      functionResponse({ output: `${city} is wet` }),
      functionResponse({ output: `${city} is dry` }),
    ),
    geminiModel({ text: answer }),
  ];
}

async function storedIn(chat: ConversationHandle) {
  const { turns } = await chat.listTurns({});
  return turns.map(({ messages }) => messages.map(({ message }) => message));
}

onOneStore("Gemini's format", (suite) => {
  it('holds a long chat with tools through @google/genai, which appends its whole responses', async () => {
    const { gemini, models } = await withClients();
    const chat = suite.chat();
    // A summary would quote the old results, whenever the workers happened to make one in time.
    await chat.putConversation({ settings: { autoSummarize: false } });
    const say = async (content: object) => {
      const request = { format, model, budget: 1500, instructions: 'Be brief.' } as const;
      const prompt = await chat.buildContext({ ...request, append: { format, messages: [content] } });
      const config = { systemInstruction: prompt.system };
      const response = await models.generateContent({ model, contents: prompt.messages, config });
      await chat.appendMessages({ format, messages: [response] });
      expect(gemini.requests.at(-1).contents).toEqual(prompt.messages);
      expect(prompt.tokens).toBeLessThanOrEqual(1500);
      return prompt;
    };
    let receiptId;
    for (let turn = 1; turn <= 30; turn++) {
      const [question, calls, responses] = lookups(`Town ${turn}`);
      gemini.willSay({ text: 'Two days.', thought: true }, ...(calls!.parts as object[]));
      gemini.willSay({ text: 'Mild.' }, signed({ text: '' }, 'end'));
      await say(question!);
      ({ receiptId } = (await say(responses!)).receipt);
      expect(gemini.requests.at(-1).contents.slice(-2)).toEqual([
        geminiModel({ text: 'Two days.', thought: true }, ...calls!.parts),
        responses,
      ]);
    }
    const { contents, systemInstruction } = gemini.requests.at(-1);
    expect(systemInstruction.parts).toEqual([{ text: 'Be brief.' }]);
    expect(contents).toContainEqual(geminiModel({ text: 'Mild.' }, signed({ text: '' }, 'end')));
    expect(JSON.stringify(contents)).not.toContain('Town 2 is wet');
    expect(await chat.getReceipt({ receiptId: receiptId! })).toMatchObject({
      exact: true,
      messages: contents,
    });
  });

  it("takes the history of the SDK's chat, where each streamed chunk is a content", async () => {
    const { gemini, chats } = await withClients();
    const chat = suite.chat();
    const session = chats.create({ model });
    const calls = [signed(functionCall({ day: 1 }), 'first'), functionCall({ day: 2 })];
    gemini.willSay({ text: 'Let me look.' }, ...calls, { text: '' });
    for await (const _chunk of await session.sendMessageStream({ message: 'Weather?' }));
    await chat.resendMessages({ format, messages: session.getHistory() });
    const responses = geminiUser(functionResponse({ output: 'wet' }), functionResponse({ output: 'dry' }));
    await chat.resendMessages({ format, messages: [...session.getHistory(), responses] });

    expect((await chat.buildContext({ budget, format, model })).messages).toEqual([
      geminiUser({ text: 'Weather?' }),
      geminiModel({ text: 'Let me look.' }, ...calls),
      responses,
    ]);
  });

  it('gives signatures to Gemini through the AI SDK, and takes them from it', async () => {
    const { gemini, models, sdkModel } = await withClients();
    const chat = suite.chat();
    const stored = lookups('Oslo').slice(0, 3);
    await chat.appendMessages({ format, messages: stored });
    const next = signed(functionCall({ day: 3 }), 'third');
    gemini.willSay(signed({ text: 'One more.', thought: true }, 'thought'), next);
    gemini.willSay({ text: 'Mild.' }, signed({ text: '' }, 'end'));

    const { messages } = await chat.buildContext({ budget, format: 'ai-sdk', model });
    const tools = { lookup: { inputSchema: jsonSchema({ type: 'object' }), execute: () => 'fog' } };
    const { response, warnings } = await generateText({
      model: sdkModel,
      messages,
      tools,
      stopWhen: stepCountIs(2),
    });
    expect(warnings).toEqual([]);
    expect(gemini.requests[0].contents[1]).toMatchObject(JSON.parse(JSON.stringify(stored[1])));

    await chat.appendMessages({ format: 'ai-sdk', messages: [...response.messages, user('Thanks.')] });
    await models.generateContent({
      model,
      contents: (await chat.buildContext({ budget, format, model })).messages,
    });
    expect(gemini.requests.at(-1).contents.slice(3, -1)).toEqual([
      geminiModel(signed({ text: 'One more.', thought: true }, 'thought'), next),
      geminiUser(functionResponse({ output: 'fog' })),
      geminiModel(signed({ text: 'Mild.' }, 'end')),
    ]);
  });

  it("lets Gemini 3 take over in the middle of another model's tool loop", async () => {
    const { models } = await withClients();
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('Weather?'), call('a'), result('a', 'wet')] });
    const { messages } = await chat.buildContext({ budget, format, model });
    expect((await models.generateContent({ model, contents: messages })).text).toBe('Fine.');

    const older = await chat.buildContext({ budget, format, model: 'gemini-2.5-flash' });
    await expect(models.generateContent({ model, contents: older.messages })).rejects.toThrow(
      'thought signature',
    );
  });

  it('gives the calls of one tool in many turns ids of their own, the same in every prompt and list', async () => {
    const chat = suite.chat();
    const idsIn = (value: unknown) => JSON.stringify(value).match(/call_tl\d+_\d+/g)!;
    await chat.appendMessages({ format, messages: [...lookups('Oslo'), ...lookups('Rome')] });
    const first = idsIn((await chat.buildContext({ budget })).messages);
    expect([first.length, new Set(first).size]).toEqual([8, 4]);
    expect(idsIn(await chat.listTurns({ format: 'openai' }))).toEqual(first);

    await chat.appendMessages({ format, messages: lookups('Bern').slice(0, 3) });
    for (const other of formats.filter((own) => own !== format)) {
      const prompt = await chat.buildContext({ budget, format: other });
      expect(problemsOf(other, prompt)).toEqual([]);
      expect(idsIn(prompt.messages).slice(0, 8)).toEqual(first);
    }
  });

  it('takes a late response, but none that would replace that of an earlier turn', async () => {
    const chat = suite.chat();
    const [question, calls, responses] = lookups('Oslo');
    await chat.appendMessages({
      format,
      messages: [question!, calls!, geminiUser({ text: 'Well?' }), responses!],
    });
    expect((await storedIn(chat)).map(({ length }) => length)).toEqual([3, 1]);
    await expect(chat.appendMessages({ format, messages: [responses!] })).rejects.toThrow(
      'Send the call first',
    );
  });

  it('lets a response be edited in a format that pairs by id', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ format, messages: lookups('Oslo') });
    const { turns } = await chat.listTurns({ format: 'openai' });
    const messages = turns[0]!.messages.map(({ message }) =>
      JSON.parse(JSON.stringify(message).replace('dry', 'cold')),
    );
    await chat.editTurn({ turn: 1, messages });
    const prompt = await chat.buildContext({ budget, format, model });
    expect(prompt.messages[2]).toEqual(
      geminiUser(functionResponse({ output: 'Oslo is wet' }), functionResponse({ output: 'Oslo is cold' })),
    );
  });

  it.each([{ text: 'Oslo' }, { turns: [1] }])(
    'keeps %j erased when the history is resent, and stores a new call of the same tool',
    async (what) => {
      const chat = suite.chat();
      const history = [...lookups('Oslo'), ...lookups('Rome', 'Hot.')];
      await chat.resendMessages({ format, messages: history });
      await chat.redact({ ...what, reason: 'Asked for.' });
      const added = lookups('Bern');
      for (let count = 1; count <= added.length; count++)
        await chat.resendMessages({ format, messages: [...history, ...added.slice(0, count)] });
      const stored = await storedIn(chat);
      expect(JSON.stringify(stored)).not.toContain('Oslo');
      expect(stored.slice(-2)).toEqual([lookups('Rome', 'Hot.'), added]);
    },
  );

  it('keeps a text redacted when a history that was stored in another format is resent in this one', async () => {
    const chat = suite.chat();
    await chat.appendMessages({
      messages: [user('Weather?'), call('a', { city: 'Oslo' }), result('a', 'Oslo is wet')],
    });
    const { messages } = await chat.buildContext({ budget, format });
    await chat.redact({ text: 'Oslo', reason: 'Asked for.' });
    await chat.resendMessages({ format, messages: [...messages, geminiModel({ text: 'Rain.' })] });
    const [turn] = await storedIn(chat);
    expect([turn!.length, JSON.stringify(turn).includes('Oslo')]).toEqual([4, false]);
  });

  it('does not take a new turn for an erased one because it calls the same tool', async () => {
    const chat = suite.chat();
    const turnOn = (city: string, question: string) => [
      geminiUser({ text: question }),
      geminiModel(functionCall({ city })),
      geminiUser(functionResponse()),
    ];
    await chat.resendMessages({ format, messages: [...lookups('Bern'), ...turnOn('Paris', 'Paris?')] });
    await chat.redact({ turns: [2], reason: 'Asked for.' });
    const messages = [
      ...lookups('Bern'),
      ...turnOn('London', 'And what about London?'),
      geminiUser({ text: 'Thanks.' }),
    ];
    await chat.resendMessages({ format, messages });
    expect((await storedIn(chat)).slice(1).flat()).toEqual(messages.slice(4));
  });

  const step = (call: object, output: string) => [
    geminiUser({ text: 'Weather at home?' }),
    geminiModel(call),
    geminiUser(functionResponse({ output })),
  ];
  const [oslo, rome] = [functionCall({ city: 'Oslo' }), functionCall({ city: 'Rome' })];

  it.each<[string, object, object]>([
    ['the length of its arguments', oslo, functionCall({ city: 'Bergen' })],
    ['its signature', signed(oslo, 'one'), signed(rome, 'two')],
    [
      'its id',
      { functionCall: { ...oslo.functionCall, id: 'a' } },
      { functionCall: { ...rome.functionCall, id: 'b' } },
    ],
    ['arguments that were not masked', functionCall({ city: 'Bern' }), rome],
  ])(
    'tells a new call and its response from the masked ones that they replace by %s',
    async (_, old, anew) => {
      for (const counts of [
        [3, 3],
        [2, 3],
      ]) {
        const chat = suite.chat();
        await chat.resendMessages({ format, messages: step(old, 'Oslo is wet') });
        await chat.redact({ text: 'Oslo', reason: 'Asked for.' });
        const messages = step(anew, 'Rome is wet');
        for (const count of counts) await chat.resendMessages({ format, messages: messages.slice(0, count) });
        expect(await storedIn(chat)).toEqual([messages]);
      }
    },
  );

  it.each<[string, object]>([
    ['without its signature', oslo],
    ['with an id', signed({ functionCall: { ...oslo.functionCall, id: 'a' } }, 'one')],
    ['with its arguments cleared', functionCall({})],
  ])('keeps a response masked when its call is resent %s', async (_, resent) => {
    const chat = suite.chat();
    await chat.resendMessages({ format, messages: step(signed(oslo, 'one'), 'Oslo is wet') });
    await chat.redact({ text: 'Oslo', reason: 'Asked for.' });
    await chat.resendMessages({
      format,
      messages: [...step(resent, 'Oslo is wet'), geminiModel({ text: 'Wet.' })],
    });
    const stored = await storedIn(chat);
    expect([stored[0]!.length, JSON.stringify(stored).includes('Oslo')]).toEqual([4, false]);
  });
});
