import { AIMessage, type BaseMessage, FunctionMessage, HumanMessage } from '@langchain/core/messages';
import { TurnlogChatHistory } from 'turnlog/langchain';
import { TurnlogSession } from 'turnlog/openai-agents';
import { describe, expect, it } from 'vitest';
import { pixel, useAdapterWorld } from './fixtures.js';

const world = useAdapterWorld();
const bytes = new Uint8Array(Buffer.from(pixel, 'base64'));
const dataUrl = `data:image/png;base64,${pixel}`;
const hologram = { type: 'hologram', frames: [1, 2], file_id: 'a', providerData: { lane: 1 } };
const refusal = { code: 'invalid_request', message: expect.stringContaining('cannot be stored') };
const options = () => ({ ...world.options, budget: 50_000 });

describe('the LangChain history', () => {
  async function roundTrip(...messages: BaseMessage[]) {
    const history = new TurnlogChatHistory(options());
    await history.addMessages(messages);
    return history.getMessages();
  }
  const human = (block: object) => new HumanMessage({ content: [block as any] });

  it.each([
    [hologram, hologram],
    [
      { type: 'image', data: bytes, mimeType: 'image/png', metadata: { detail: 'low' } },
      { type: 'image_url', image_url: { url: dataUrl, detail: 'low' } },
    ],
    [
      { type: 'audio', data: bytes, mimeType: 'audio/mpeg' },
      { type: 'input_audio', input_audio: { data: pixel, format: 'mp3' } },
    ],
    [
      { type: 'file', data: Buffer.from('%PDF-'), mimeType: 'application/pdf' },
      { type: 'file', source_type: 'base64', data: 'JVBERi0=', mime_type: 'application/pdf', metadata: {} },
    ],
    [
      { type: 'video', data: bytes, mimeType: 'video/mp4' },
      { type: 'video', data: pixel, mimeType: 'video/mp4' },
    ],
  ])('keeps the block $type', async (block, kept) => {
    expect((await roundTrip(human(block)))[0]?.content).toEqual([kept]);
  });

  it.each([
    { type: 'file', handle: 7 },
    { type: 'image', fileId: 'file-1' },
    { type: 'hologram', frames: [bytes] },
  ])('refuses a block that it cannot keep: $type', async (block) => {
    await expect(roundTrip(human(block))).rejects.toMatchObject(refusal);
  });

  it('keeps a call that only a block of the content holds', async () => {
    const content = [{ type: 'tool_use', id: 'a', name: 'weather', input: { city: 'Oslo' } }];
    await roundTrip(new HumanMessage('Weather?'), new AIMessage({ content }));
    expect(await world.transcript()).toEqual(['user: Weather?', 'assistant: weather({"city":"Oslo"})']);
  });

  it('keeps a refusal, and an old-style call with its result', async () => {
    const function_call = { name: 'weather', arguments: '{}' };
    const messages = await roundTrip(
      new HumanMessage('Weather?'),
      new AIMessage({ content: '', additional_kwargs: { function_call } }),
      new FunctionMessage({ name: 'weather', content: 'Rain.' }),
      new AIMessage({ content: '', additional_kwargs: { refusal: 'I cannot say.' } }),
    );
    expect(messages.slice(1)).toMatchObject([
      { type: 'ai', additional_kwargs: { function_call } },
      { type: 'function', name: 'weather', content: 'Rain.' },
      { type: 'ai', content: 'I cannot say.' },
    ]);
  });

  it('gives back a custom call that another client stored', async () => {
    const call = { id: 'a', type: 'custom', custom: { name: 'shell', input: 'ls' } };
    await world.chat.appendMessages({
      messages: [
        { role: 'user', content: 'List them.' },
        { role: 'assistant', tool_calls: [call] },
      ],
    });
    const [, reply] = await new TurnlogChatHistory(options()).getMessages();
    expect(reply).toMatchObject({ tool_calls: [{ id: 'a', name: 'shell', args: { input: 'ls' } }] });
  });
});

describe('the Agents session', () => {
  const asked = (part: object) => ({ role: 'user', content: [part] });
  const call = { type: 'function_call', callId: 'a', name: 'look', arguments: '{}' };
  const result = { type: 'function_call_result', callId: 'a', name: 'look', status: 'completed' };

  async function roundTrip(...items: any[]) {
    const session = new TurnlogSession(options());
    await session.addItems([{ role: 'user', content: 'Look.' }, ...items]);
    return (await session.getItems(10)).slice(1);
  }

  it.each([
    ['an item', [hologram]],
    ['a part', [asked(hologram)]],
    ['a part of a result', [call, { ...result, output: [hologram] }]],
    ['a part of reasoning', [{ type: 'reasoning', id: 'rs_1', content: [{ ...hologram, text: 'Hm.' }] }]],
    [
      "a computer call's output",
      [
        { type: 'computer_call', callId: 'a', status: 'completed', action: { type: 'screenshot' } },
        { type: 'computer_call_result', callId: 'a', output: hologram },
      ],
    ],
  ])('keeps %s of an unknown type', async (_, items) => {
    expect(await roundTrip(...items)).toEqual(items);
  });

  it.each([
    [hologram, hologram],
    [
      { type: 'image', image: { data: bytes, mediaType: 'image/png' } },
      { type: 'input_image', image: dataUrl },
    ],
    [
      { type: 'text', text: 'Seen.', providerData: { lane: 1 } },
      { type: 'input_text', text: 'Seen.', providerData: { lane: 1 } },
    ],
  ])('keeps the output $type as a list of one part', async (output, part) => {
    expect(await roundTrip(call, { ...result, output })).toEqual([call, { ...result, output: [part] }]);
  });

  it.each([
    asked({ type: 'input_image', image: { handle: 7 } }),
    asked({ type: 'input_file', file: bytes }),
    { type: 'hologram', frames: [bytes] },
  ])('refuses an item that it cannot keep: %#', async (item) => {
    await expect(roundTrip(item)).rejects.toMatchObject(refusal);
  });
});
