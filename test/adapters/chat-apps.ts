import { ChatPromptTemplate } from '@langchain/core/prompts';
import { RunnableWithMessageHistory } from '@langchain/core/runnables';
import { MemorySaver } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';
import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from '@openai/agents';
import type { ModelMessage } from 'ai';
import { turnlogMiddleware, type TurnlogMiddlewareOptions } from 'turnlog/ai-sdk';
import { turnlogHistories, turnlogMiddleware as agentMiddleware } from 'turnlog/langchain';
import { TurnlogModelSession, TurnlogSession } from 'turnlog/openai-agents';
import { createAgent, tool as langChainTool } from 'langchain';
import { z } from 'zod';
import { aiSdks } from './ai-sdks.js';

setTracingDisabled(true);

/** Asks one question through an adapter that is made for it, and gives the answer. */
export type Ask = (question: string, options: TurnlogMiddlewareOptions) => Promise<unknown>;

export interface ChatApp {
  readonly name: string;
  readonly hasTools: boolean;
  /** One chat with the model at this address, over Chat Completions. */
  readonly start: (baseURL: string) => Ask;
}

export const instructions = 'Be brief.';
const parameters = z.object({ city: z.string() });
const execute = () => 'Rain in Oslo.';

function aiSdkApp(
  { major, ai, createProvider }: (typeof aiSdks)[number],
  { resendsHistory }: { resendsHistory: boolean },
): ChatApp {
  const start = (baseURL: string): Ask => {
    const history: ModelMessage[] = [];
    return async (question, options) => {
      if (!resendsHistory) history.length = 0;
      history.push({ role: 'user', content: question });
      const middleware = turnlogMiddleware({ ...options, resendsHistory });
      const model = createProvider({ name: 'scripted', baseURL })('gpt-4o');
      const call = {
        model: ai.wrapLanguageModel({ model, middleware }),
        system: instructions,
        messages: [...history],
        tools: { weather: ai.tool({ inputSchema: parameters, execute }) },
        stopWhen: ai.stepCountIs(5),
      };
      if (!resendsHistory) return (await ai.generateText(call)).text;
      const result = ai.streamText({ ...call, onError() {} });
      for await (const part of result.fullStream) if (part.type === 'error') throw part.error;
      // In `ai` 7, `response` holds only the last step.
      const { responseMessages } = result as { responseMessages?: PromiseLike<ModelMessage[]> };
      history.push(...((await responseMessages) ?? (await result.response).messages));
      return result.text;
    };
  };
  return { name: `ai ${major}${resendsHistory ? ', resending its history' : ''}`, hasTools: true, start };
}

const chatOpenAI = (baseURL: string) =>
  new ChatOpenAI({ model: 'gpt-4o', apiKey: 'none', maxRetries: 0, configuration: { baseURL } });

function langChainAgent({ hasCheckpointer }: { hasCheckpointer: boolean }): ChatApp {
  const start = (baseURL: string): Ask => {
    const checkpointer = hasCheckpointer ? new MemorySaver() : undefined;
    return async (question, options) => {
      const agent = createAgent({
        model: chatOpenAI(baseURL),
        systemPrompt: instructions,
        tools: [langChainTool(execute, { ...weather, schema: parameters })],
        middleware: [agentMiddleware(checkpointer ? { ...options, conversationId: undefined } : options)],
        checkpointer,
      });
      const { messages } = await agent.invoke(
        { messages: question },
        checkpointer && { configurable: { thread_id: options.conversationId } },
      );
      return messages.at(-1)?.text;
    };
  };
  return { name: `a LangChain agent${hasCheckpointer ? ' with a checkpointer' : ''}`, hasTools: true, start };
}

const langChainHistory: ChatApp = {
  name: "LangChain's history",
  hasTools: false,
  start: (baseURL) => async (input, options) => {
    const template = ChatPromptTemplate.fromMessages([
      ['system', instructions],
      ['placeholder', '{history}'],
      ['human', '{input}'],
    ]);
    const chain = new RunnableWithMessageHistory({
      runnable: template.pipe(chatOpenAI(baseURL)),
      getMessageHistory: turnlogHistories(options),
      inputMessagesKey: 'input',
      historyMessagesKey: 'history',
    });
    return (await chain.invoke({ input }, { configurable: { sessionId: options.conversationId } })).text;
  },
};

const weather = { name: 'weather', description: 'The weather.' };
const guide = new Agent({
  name: 'Guide',
  instructions,
  model: 'gpt-4o',
  tools: [tool({ ...weather, parameters, execute })],
});
const chatProvider = (baseURL: string) =>
  new OpenAIProvider({ apiKey: 'none', baseURL, useResponses: false });

const agentsSession: ChatApp = {
  name: 'the Agents session',
  hasTools: true,
  start: (baseURL) => async (question, options) => {
    const modelProvider = chatProvider(baseURL);
    const session = new TurnlogSession(options);
    return (await new Runner({ modelProvider }).run(guide, question, { session })).finalOutput;
  },
};

const agentsModelSession: ChatApp = {
  name: 'the Agents model session',
  hasTools: true,
  start: (baseURL) => async (question, options) => {
    const session = new TurnlogModelSession(options);
    const modelProvider = session.wrapProvider(chatProvider(baseURL));
    return (await new Runner({ modelProvider }).run(guide, question, { session })).finalOutput;
  },
};

/** The same small app on each adapter. */
export const chatApps: ChatApp[] = [
  ...aiSdks.flatMap((sdk) => [false, true].map((resendsHistory) => aiSdkApp(sdk, { resendsHistory }))),
  langChainHistory,
  ...[false, true].map((hasCheckpointer) => langChainAgent({ hasCheckpointer })),
  agentsSession,
  agentsModelSession,
];
