import { expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { geminiModel, geminiUser } from '../../libs/messages/src/testing/samples.js';
import { onOneStore } from '../e2e/fixtures.js';

const format = 'gemini';
const budget = 4000;
const question = geminiUser({ text: 'What is my code?' });
const chunks = ['Your code is 55', '21-', '8890, I think.'].map((text) => geminiModel({ text }));
const redaction = { text: '5521-8890', reason: 'Asked for.' };
const masked = 'Your code is [redacted][redacted][redacted], I think.';

async function replyIn(chat: ConversationHandle) {
  const { messages } = await chat.buildContext({ budget, format: 'openai' });
  return messages[1]!.content;
}

onOneStore('A reply of Gemini that is stored as the chunks of its stream', (suite) => {
  it.each<[string, object[]]>([
    ['contents', chunks],
    ['candidates', chunks.map((content) => ({ content }))],
    ['responses', chunks.map((content) => ({ candidates: [{ content }], modelVersion: 'm' }))],
  ])('loses a redacted text that is split over %s, also once they are resent', async (_, reply) => {
    const chat = suite.chat();
    for (const message of [question, ...reply]) await chat.appendMessages({ format, messages: [message] });
    expect((await chat.redact(redaction)).erased.messages).toBe(3);
    expect(await replyIn(chat)).toBe(masked);
    await chat.resendMessages({ format, messages: [question, ...reply, geminiUser({ text: 'Thanks.' })] });
    expect(await replyIn(chat)).toBe(masked);
  });

  const whole = [geminiModel({ text: 'Your code is 5521-8890, I think.' })];

  it.each([
    ['joined', chunks, whole],
    ['in chunks, where it was stored joined', whole, chunks],
  ])('is no edit when it is resent %s, and stays masked', async (_, stored, resent) => {
    const chat = suite.chat();
    await chat.appendMessages({ format, messages: [question, ...stored] });
    const messages = [question, ...resent, geminiUser({ text: 'Thanks.' })];
    expect((await chat.resendMessages({ format, messages })).messageIds).toHaveLength(1);
    await chat.redact(redaction);
    messages.push(geminiModel({ text: 'Welcome.' }));
    expect((await chat.resendMessages({ format, messages })).messageIds).toHaveLength(1);
    expect(await replyIn(chat)).toMatch(/^Your code is (\[redacted])+, I think\.$/);
  });

  it('is replaced by another reply that is resent joined', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ format, messages: [question, ...chunks] });
    await chat.redact(redaction);
    await chat.resendMessages({
      format,
      messages: [question, geminiModel({ text: 'I cannot tell you that.' })],
    });
    expect(await replyIn(chat)).toBe('I cannot tell you that.');
  });

  it('loses it in a version that was replaced', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ format, messages: [question, ...chunks] });
    await chat.editTurn({ turn: 1, format, messages: [question, geminiModel({ text: 'No idea.' })] });
    expect((await chat.redact(redaction)).erased.messages).toBe(3);
  });

  it('loses the thoughts that spell it', async () => {
    const chat = suite.chat();
    const thoughts = ['It is 5521', '-8890.'].map((text) => geminiModel({ text, thought: true }));
    await chat.appendMessages({ format, messages: [question, ...thoughts, geminiModel({ text: 'No.' })] });
    await chat.redact(redaction);
    const { turns } = await chat.listTurns({});
    expect(turns[0]!.messages.slice(1).map(({ message }) => message)).toEqual([
      geminiModel(),
      geminiModel(),
      geminiModel({ text: 'No.' }),
    ]);
  });

  it('is one item in a prompt for the Responses API', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ format, messages: [question, ...chunks] });
    const { messages } = await chat.buildContext({ budget, format: 'openai-responses' });
    expect(messages.slice(1)).toEqual([{ role: 'assistant', content: 'Your code is 5521-8890, I think.' }]);
  });

  it.each([
    { usageMetadata: { totalTokenCount: 9 } },
    { candidates: null, prompt_feedback: null, usage_metadata: {} },
  ])('may end with %j', async (last) => {
    const chat = suite.chat();
    await chat.appendMessages({ format, messages: [question, ...chunks, last] });
    expect(await replyIn(chat)).toBe('Your code is 5521-8890, I think.');
    expect((await chat.listTurns({})).turns).toHaveLength(1);
  });
});
