import { describe, expect, it } from 'vitest';
import type { Format } from '#contracts';
import { counterFor, maskMessage, parseMessage, sameMessage } from '../../index.js';
import { problemsOf } from '../../testing/index.js';
import {
  assistant,
  chatCall,
  chatCalls,
  chatResult,
  functionCall,
  functionResponse,
  geminiModel,
  geminiUser,
  imageBlock,
  messageOf,
  pngBase64,
  render,
  toolResult,
  toolUse,
  turnOf,
  user,
} from '../../testing/samples.js';

const ask = geminiUser({ text: 'Go.' });
const png = pngBase64(960, 540);
const picture = { inlineData: { mimeType: 'image/png', data: png } };

function prompt(from: Format, stored: unknown[], to: Format = 'gemini', model?: string) {
  const rendered = render(to, [turnOf(from, stored)], { model });
  expect(problemsOf(to, rendered)).toEqual([]);
  return rendered;
}

describe("reading Gemini's contents", () => {
  it('sends a content that needs no mending as its exact text', () => {
    const texts = [
      JSON.stringify(geminiUser({ text: 'Go.' }, picture)),
      `{"parts": [{"text": "Hm.", "thought": true}, {"executableCode": {"language": "PYTHON", "code": "1"}},
        {"functionCall": {"name": "maps:find.place", "args": {"id": 12345678901234567891}}, "thoughtSignature": "c2ln"},
        {"text": "", "thoughtSignature": "ZW5k"}], "role": "model"}`,
      JSON.stringify(
        geminiUser({ functionResponse: { name: 'maps:find.place', response: {}, parts: [picture] } }),
      ),
    ];
    const messages = texts.map((json, messageId) => ({ message: parseMessage('gemini', json), messageId }));
    expect(render('gemini', [{ kind: 'turn', messages }], { model: 'gemini-3-pro' })).toMatchObject({
      texts,
      kinds: [],
    });
  });

  it("respells what Python's SDK dumps, but not the app's own data", () => {
    const args = { max_price: null };
    const { messages, kinds } = prompt('gemini', [
      { role: null, parts: [{ text: 'Go.', inline_data: null }] },
      {
        content: geminiModel({
          function_call: { id: null, name: 'lookup', args },
          thought_signature: 'c2ln',
        }),
        finish_reason: 'STOP',
      },
      { role: 'tool', parts: { function_response: { name: 'lookup', response: [1] } } },
    ]);
    expect(messages).toEqual([
      ask,
      geminiModel({ ...functionCall(args), thoughtSignature: 'c2ln' }),
      geminiUser(functionResponse({ output: [1] })),
    ]);
    expect(kinds).toEqual(['fields_mended']);
  });

  it.each([
    [user('Hi'), 'message.content: a Gemini content has "parts"'],
    [{ role: 'assistant', parts: [] }, 'message.role: expected "user" or "model"'],
    [geminiUser({ type: 'text', text: 'Hi' }), 'message.parts[0].type: a Gemini part has no type'],
    [geminiUser(functionCall()), 'whose role is "model"'],
    [geminiModel({ function_call: {} }), 'message.parts[0].function_call.name'],
    [geminiUser({ inlineData: { mimeType: 'image/png', data: { 0: 137 } } }), 'expected base64'],
    [{ promptFeedback: { blockReason: 'SAFETY' } }, 'a blocked prompt'],
  ])('refuses %j', (value, problem) => {
    expect(() => messageOf('gemini', value)).toThrow(problem);
  });

  it.each(['openai', 'anthropic', 'openai-responses'] as const)(
    'names this format to one who sends it as %s',
    (format) => {
      for (const value of [ask, geminiModel(functionCall()), { candidates: [] }])
        expect(() => messageOf(format, value)).toThrow('belongs to the format "gemini"');
    },
  );

  it('makes one reply of the chunks of a stream', () => {
    const chunks = [{ text: 'The fer' }, { text: 'ry runs.' }];
    const stored = [ask, ...chunks.map((part) => ({ candidates: [{ content: geminiModel(part) }] })), ask];
    expect(prompt('gemini', stored).messages[1]).toEqual(geminiModel(...chunks));
    expect(prompt('gemini', stored, 'openai').messages[1]).toEqual(assistant('The ferry runs.'));
  });

  it('takes a content for the same one in any spelling', () => {
    const stored = messageOf('gemini', {
      candidates: [{ content: geminiModel(functionCall({ a: 1 }, 'x')) }],
    });
    const resent = (args: object) =>
      messageOf('gemini', geminiModel({ function_call: { name: 'lookup', args } }));
    expect([sameMessage(stored, resent({ a: 1 })), sameMessage(stored, resent({ a: 2 }))]).toEqual([
      true,
      false,
    ]);
  });
});

describe('calls and responses', () => {
  const [one, two] = [{ output: 'one' }, { output: 'two' }];

  it('are answered in one content, in the order of the calls, and without the ids of another format', () => {
    const { messages } = prompt('openai', [
      user('Go.'),
      chatCalls('a', 'b', 'c'),
      chatResult('b', 'two'),
      chatResult('a', 'one'),
    ]);
    expect(messages.slice(1)).toEqual([
      geminiModel(
        { ...functionCall(), thoughtSignature: 'skip_thought_signature_validator' },
        functionCall(),
        functionCall(),
      ),
      geminiUser(
        functionResponse(one),
        functionResponse(two),
        functionResponse({ output: '[No result was recorded for this call.]' }),
      ),
    ]);
  });

  it.each([
    ['both', ['a', 'b'], [functionResponse(two, 'b'), functionResponse(one, 'a')]],
    ['only the calls', ['a', 'b'], [functionResponse(one), functionResponse(two)]],
    ['only the responses', [], [functionResponse(one, 'x'), functionResponse(two, 'y')]],
    [
      'both, one twice,',
      ['a', 'b'],
      [functionResponse({}, 'a'), functionResponse(two, 'b'), functionResponse(one, 'a')],
    ],
  ])('pair where %s have ids', (_, [first, second], responses) => {
    const stored = [
      ask,
      geminiModel(functionCall({}, first), functionCall({}, second)),
      ...responses.map((part) => geminiUser(part)),
    ];
    expect(prompt('gemini', stored).messages[2]).toEqual(
      geminiUser(functionResponse(one, first), functionResponse(two, second)),
    );
    expect(prompt('gemini', stored, 'openai').messages.slice(2)).toEqual(
      expect.arrayContaining([
        chatResult(first ?? 'call_tl2_0', 'one'),
        chatResult(second ?? 'call_tl2_1', 'two'),
      ]),
    );
  });

  it('keep a failure a failure in both directions', () => {
    const failed = [
      ask,
      geminiModel(functionCall({}, 'a')),
      geminiUser(functionResponse({ error: 'No.' }, 'a')),
    ];
    const { messages } = prompt('gemini', failed, 'anthropic');
    expect(messages[2]).toEqual(user([{ ...toolResult('a', 'No.'), is_error: true }]));
    expect(prompt('anthropic', messages).messages[2]).toEqual(geminiUser(functionResponse({ error: 'No.' })));
  });

  it("go apart from the user's words, and hold a picture only from Gemini 3", () => {
    const stored = [
      user('Go.'),
      assistant([toolUse('a')]),
      user([toolResult('a', [imageBlock(png)]), { type: 'text', text: 'And?' }]),
    ];
    expect(prompt('anthropic', stored, 'gemini', 'gemini-3-pro').messages.slice(2)).toEqual([
      geminiUser({ functionResponse: { name: 'lookup', response: { output: '' }, parts: [picture] } }),
      geminiUser({ text: 'And?' }),
    ]);
    expect(prompt('anthropic', stored, 'gemini', 'gemini-2.5-pro').messages.slice(2)).toEqual([
      geminiUser(functionResponse({ output: '[image]' })),
      geminiUser({ text: '[From the tool result above:]' }, picture, { text: 'And?' }),
    ]);
  });

  it.each(['gemini', 'openai', 'ai-sdk'] as const)('never follow another reply, in %s', (format) => {
    const { messages, kinds } = prompt(
      'openai',
      [assistant('Hello.'), chatCalls('a'), chatResult('a')],
      format,
      'gemini-2.5-pro',
    );
    expect([messages.length, kinds]).toEqual([3, ['opening_added', 'messages_merged']]);
  });
});

describe('thought signatures', () => {
  const chatSigned = (name: string) => ({ extra_content: { google: { thought_signature: name } } });
  const sdkSigned = (name: string) => ({ providerOptions: { google: { thoughtSignature: name } } });
  const toolPart = { toolCallId: 'a', toolName: 'lookup' };
  const spellings = {
    gemini: [
      ask,
      geminiModel({ ...functionCall({}, 'a'), thoughtSignature: 'CALL' }),
      geminiUser(functionResponse({ output: 'ok' }, 'a')),
      geminiModel({ text: 'Done.', thoughtSignature: 'TEXT' }),
      ask,
    ],
    openai: [
      user('Go.'),
      { ...assistant(null), tool_calls: [{ ...chatCall('a'), ...chatSigned('CALL') }] },
      chatResult('a'),
      { ...assistant('Done.'), ...chatSigned('TEXT') },
      user('Go.'),
    ],
    'ai-sdk': [
      user('Go.'),
      assistant([{ type: 'tool-call', ...toolPart, input: {}, ...sdkSigned('CALL') }]),
      {
        role: 'tool',
        content: [{ type: 'tool-result', ...toolPart, output: { type: 'text', value: 'ok' } }],
      },
      assistant([{ type: 'text', text: 'Done.', ...sdkSigned('TEXT') }]),
      user('Go.'),
    ],
  };
  const names = ['gemini', 'openai', 'ai-sdk'] as const;
  const withoutIds = (messages: readonly unknown[]) =>
    JSON.parse(JSON.stringify(messages).replaceAll('"id":"a","name"', '"name"'));

  it.each(names.flatMap((from) => names.map((to) => [from, to] as const)))(
    'go from %s to %s for Gemini',
    (from, to) => {
      expect(withoutIds(prompt(from, spellings[from], to, 'gemini-3-pro').messages)).toEqual(
        withoutIds(spellings[to]),
      );
    },
  );

  it.each(names)("go from %s to no other vendor's model", (from) => {
    for (const to of ['openai', 'ai-sdk', 'anthropic', 'openai-responses'] as const) {
      for (const model of ['gpt-5', 'claude-opus-5-5', 'deepseek-chat'])
        expect(prompt(from, spellings[from], to, model).texts.join()).not.toMatch(/CALL|TEXT|google/);
    }
  });

  it('stay where they were when no model is named, and are added only where Google alone reads them', () => {
    expect(prompt('openai', spellings.openai, 'openai').messages).toEqual(spellings.openai);
    expect(prompt('gemini', spellings.gemini, 'ai-sdk').messages).toEqual(spellings['ai-sdk']);
    expect(prompt('gemini', spellings.gemini, 'openai').texts.join()).not.toContain('CALL');
  });

  it('are never merged or moved in their own format', () => {
    const chunks = [{ text: 'A', thoughtSignature: 'ONE' }, { text: ' ' }, { text: 'B' }];
    const last = { text: '', thoughtSignature: 'TWO' };
    const stored = [ask, geminiModel(...chunks), geminiModel(last), ask];
    expect(prompt('gemini', stored).messages[1]).toEqual(geminiModel(...chunks, last));
  });

  it('go from an empty last text to the text before it, in a format that has no empty parts', () => {
    const stored = [ask, geminiModel({ text: 'Done.' }, { text: '', thoughtSignature: 'TEXT' }), ask];
    expect(prompt('gemini', stored, 'openai', 'gemini-3-pro').messages[1]).toEqual(spellings.openai[3]);
  });

  it.each(names)('are replaced in %s where a redaction has hit them', (format) => {
    const stored = spellings[format].slice(0, 3).map((value) => messageOf(format, value));
    const masked = stored.map((message) => JSON.parse((maskMessage(message, 'CALL') ?? message).json));
    expect(prompt(format, masked, format, 'gemini-3-pro').texts[1]).toContain(
      '"skip_thought_signature_validator"',
    );
  });
});

describe('attachments', () => {
  const tokensOf = (part: object, model: string) => {
    const counter = counterFor({ format: 'gemini', model });
    return (
      counter.countMessage(messageOf('gemini', geminiUser(part))) -
      counter.countMessage(messageOf('gemini', geminiUser()))
    );
  };

  it("count by Google's rules", () => {
    const small = { inlineData: { mimeType: 'image/png', data: pngBase64(384, 384) } };
    const pdf = {
      inlineData: { mimeType: 'application/pdf', data: btoa('%PDF-1.4 /Type /Page /Type /Page') },
    };
    expect([small, picture, pdf].map((part) => tokensOf(part, 'gemini-2.5-pro'))).toEqual([
      258,
      6 * 258,
      2 * 1258,
    ]);
    expect([small, picture, pdf].map((part) => tokensOf(part, 'gemini-3-pro'))).toEqual([
      1120,
      1120,
      2 * 1560,
    ]);
    const low = { ...picture, mediaResolution: { level: 'MEDIA_RESOLUTION_LOW' } };
    expect(tokensOf(low, 'gemini-3-pro')).toSatisfy((tokens: number) => tokens >= 280 && tokens < 310);
  });

  it('reach another vendor in standard base64, and not at all where only Google can fetch them', () => {
    const held = {
      fileData: {
        mimeType: 'image/png',
        fileUri: 'https://generativelanguage.googleapis.com/v1beta/files/a',
      },
    };
    const stored = geminiUser({ inline_data: { mime_type: 'image/jpeg', data: '_9j_4A--' } }, held);
    expect(prompt('gemini', [stored], 'openai').messages[0].content).toEqual([
      { type: 'image_url', image_url: { url: 'data:image/jpeg;base64,/9j/4A++' } },
      { type: 'text', text: '[image]' },
    ]);
  });
});

describe('redaction', () => {
  const masked = (value: unknown) => JSON.parse(maskMessage(messageOf('gemini', value), 'code 5521')!.json);
  const file = { inline_data: { mime_type: 'text/plain', data: btoa('The code 5521.') } };

  it('reaches a text that is split over parts, a thought and a text file, also inside a whole response', () => {
    const whole = (...parts: object[]) => ({ candidates: [{ content: geminiModel(...parts) }] });
    expect(
      masked(whole({ text: 'code 5521', thought: true }, { text: 'The code' }, { text: ' 5521.' }, file)),
    ).toEqual(whole({ text: 'The [redacted]' }, { text: '.' }, { text: '[redacted]' }));
  });

  it("removes such a file from a function's response", () => {
    const answer = (...parts: object[]) =>
      geminiUser({ functionResponse: { name: 'lookup', response: {}, parts } });
    expect(masked(answer(file, picture))).toEqual(answer(picture));
  });
});

it('counts each function that a tool declares', () => {
  const counter = counterFor({ format: 'gemini' });
  const parameters = {
    type: 'object',
    properties: { unit: { type: 'string', enum: 'abcdefghijklmnopqrstuvwxyz'.split('') } },
  };
  const declared = counter.countTools(
    JSON.stringify([{ functionDeclarations: [{ name: 'a', parametersJsonSchema: parameters }] }]),
  );
  expect(declared).toBe(counter.countTools(JSON.stringify([{ name: 'a', parameters }])));
});
