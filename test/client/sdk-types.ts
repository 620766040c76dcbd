// Compiled by package.spec.ts and never run. It holds no cast.
import type Anthropic from '@anthropic-ai/sdk';
import type { GoogleGenAI, Part } from '@google/genai';
import { generateText, type LanguageModel, type UIMessage } from 'ai';
import type OpenAI from 'openai';
import { expectTypeOf } from 'vitest';
import type { AgentTools, Turnlog } from '#client';

export async function withOpenAi(turnlog: Turnlog, openai: OpenAI, tools: OpenAI.ChatCompletionTool[]) {
  const chat = turnlog.conversation('chat');
  const { messages } = await chat.buildContext({ budget: 1000, tools });
  const { choices } = await openai.chat.completions.create({ model: 'm', messages, tools });
  await chat.appendMessages({ messages: choices.map(({ message }) => message) });

  const prompt = await chat.buildContext({ format: 'openai-responses' });
  const { output } = await openai.responses.create({ model: 'm', input: prompt.messages });
  await chat.appendMessages({ format: 'openai-responses', messages: output });
  // @ts-expect-error A prompt in one format is not a prompt in another.
  await openai.chat.completions.create({ model: 'm', messages: prompt.messages });
}

export async function withAnthropic(turnlog: Turnlog, anthropic: Anthropic) {
  const request = { conversationId: 'chat', format: 'anthropic' } as const;
  const { messages, system } = await turnlog.buildContext(request);
  const reply = await anthropic.messages.create({ model: 'm', max_tokens: 1, messages, system });
  await turnlog.appendMessages({ ...request, messages: [reply] });
  const { turns } = await turnlog.listTurns(request);
  expectTypeOf(turns[0]!.messages[0]!.message).toExtend<Anthropic.MessageParam>();
}

export async function withGemini(turnlog: Turnlog, google: GoogleGenAI, memory: AgentTools) {
  const request = { conversationId: 'chat', format: 'gemini' } as const;
  const tools = memory.definitions('gemini');
  const { messages: contents, system: systemInstruction } = await turnlog.buildContext({ ...request, tools });
  const response = await google.models.generateContent({
    model: 'm',
    contents,
    config: { systemInstruction, tools },
  });
  await turnlog.appendMessages({ ...request, messages: [response] });
  await turnlog.resendMessages({
    ...request,
    messages: google.chats.create({ model: 'm', history: contents }).getHistory(),
  });
  for (const call of response.functionCalls ?? [])
    expectTypeOf(await memory.answer('gemini', call)).toExtend<Part>();
}

export async function withAiSdk(turnlog: Turnlog, model: LanguageModel, history: UIMessage[]) {
  const chat = turnlog.conversation('chat');
  await chat.resendMessages({ format: 'ai-sdk', messages: history });
  const { messages, providerOptions } = await chat.buildContext({ format: 'ai-sdk' });
  const { response } = await generateText({ model, messages, providerOptions });
  await chat.appendMessages({ format: 'ai-sdk', messages: response.messages });
}

export async function derivedFromTheTable(turnlog: Turnlog) {
  const chat = turnlog.conversation('chat');
  expectTypeOf((await chat.getConversation()).lastTurn).toBeNumber();
  expectTypeOf((await chat.buildContext()).tokens).toBeNumber();
  expectTypeOf((await turnlog.getSettings()).keepTurns).toBeNumber();
  for await (const summary of chat.all('listSummaries')) expectTypeOf(summary.level).toBeNumber();
  for await (const { userId } of turnlog.all('listConversations'))
    expectTypeOf(userId).toEqualTypeOf<string | undefined>();
  for await (const event of chat.followEvents()) expectTypeOf(event.revision).toBeNumber();
  for await (const result of turnlog.importConversations({ lines: ['{}'] }))
    expectTypeOf(result.line).toBeNumber();
  // @ts-expect-error The id is required.
  await turnlog.getConversation();
  // @ts-expect-error So is the reason.
  await chat.redact({ text: 'x' });
  // @ts-expect-error No such field.
  await chat.buildContext({ budgets: 1 });
  // @ts-expect-error Not a list.
  chat.all('verify');
}

export async function withAgentTools(
  tools: AgentTools,
  openai: OpenAI,
  anthropic: Anthropic,
  model: LanguageModel,
) {
  const chat = await openai.chat.completions.create({
    model: 'm',
    messages: [],
    tools: tools.definitions('openai'),
  });
  for (const call of chat.choices[0]!.message.tool_calls ?? [])
    expectTypeOf(await tools.answer('openai', call)).toExtend<OpenAI.ChatCompletionMessageParam>();

  const { output } = await openai.responses.create({
    model: 'm',
    tools: tools.definitions('openai-responses'),
  });
  for (const call of output.filter((item) => item.type === 'function_call'))
    expectTypeOf(await tools.answer('openai-responses', call)).toExtend<OpenAI.Responses.ResponseInputItem>();

  const request = { model: 'm', max_tokens: 1, messages: [], tools: tools.definitions('anthropic') };
  const { content } = await anthropic.messages.create(request);
  for (const call of content.filter((block) => block.type === 'tool_use'))
    expectTypeOf(await tools.answer('anthropic', call)).toExtend<Anthropic.ToolResultBlockParam>();

  await generateText({ model, prompt: 'Hi.', tools: tools.forAiSdk() });
}
