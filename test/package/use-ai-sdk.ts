// Compiled and run by .ci/package in an app that has installed the tarball, once with each major of `ai`. It holds no cast.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import {
  createUIMessageStream,
  generateText,
  type LanguageModelMiddleware,
  stepCountIs,
  type UIMessage,
  validateUIMessages,
  wrapLanguageModel,
} from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { turnlogChat, turnlogMiddleware } from 'turnlog/ai-sdk';
import { AgentTools, Turnlog } from 'turnlog/client';

const turnlog = new Turnlog();
const conversationId = randomUUID();
const memory = turnlogMiddleware({ conversationId, budget: 8000 }) satisfies LanguageModelMiddleware;
const tools = new AgentTools(turnlog, { conversationId }).forAiSdk();

const search = { toolCallId: 'a', toolName: 'memory_search', input: '{"query":"locker"}' };
const scripted: MockLanguageModelV3 = new MockLanguageModelV3({
  doGenerate: async () => ({
    content: [
      scripted.doGenerateCalls.length === 2
        ? { type: 'tool-call', ...search }
        : { type: 'text', text: 'OK.' },
    ],
    finishReason: { unified: scripted.doGenerateCalls.length === 2 ? 'tool-calls' : 'stop', raw: undefined },
    usage: {
      inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 1, text: 1, reasoning: 0 },
    },
    warnings: [],
  }),
});
const lastPrompt = (): string => JSON.stringify(scripted.doGenerateCalls.at(-1)?.prompt);
const model = wrapLanguageModel({ model: scripted, middleware: memory });

const text = { type: 'text', text: 'My locker is 4412.' } as const;
const file = { type: 'file', mediaType: 'application/pdf', data: Buffer.from('%PDF-') } as const;
await generateText({ model, messages: [{ role: 'user', content: [text, file] }] });
await generateText({
  model,
  prompt: 'Which one?',
  tools,
  stopWhen: stepCountIs(2),
  onFinish: memory.onFinish,
});
assert.match(lastPrompt(), /"data":"JVBERi0=".*Which one\?.*"tool-result".*4412/);

const { messages, providerOptions } = await turnlog.buildContext({
  conversationId,
  budget: 8000,
  format: 'ai-sdk',
});
await generateText({ model: scripted, messages, providerOptions });
assert.match(lastPrompt(), /"data":"JVBERi0="/);

const chat = turnlogChat<UIMessage<unknown, { note: string }>>({ conversationId, budget: 8000 });
const loaded = await chat.load();
await validateUIMessages({ messages: loaded });
loaded.push({ id: 'question', role: 'user', parts: [{ type: 'text', text: 'Any notes?' }] });
await chat.save(loaded);
await createUIMessageStream({
  originalMessages: loaded,
  execute: ({ writer }) => writer.write({ type: 'data-note', data: 'None.' }),
  onFinish: chat.saveReply,
}).pipeTo(new WritableStream());
assert.deepEqual((await chat.load()).at(-1)?.parts, [{ type: 'data-note', data: 'None.' }]);

const { version } = createRequire(import.meta.url)('ai/package.json');
console.log(`turnlog works with ai ${version} on Node ${process.versions.node}.`);
