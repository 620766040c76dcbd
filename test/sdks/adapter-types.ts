// Compiled by .ci/sdks against the built package and each set of SDKs, and never run. It holds no cast.
import { type Runnable, RunnableWithMessageHistory } from '@langchain/core/runnables';
import { type Agent, OpenAIProvider, Runner } from '@openai/agents';
import * as ai6 from 'ai';
import * as ai7 from 'ai-7';
import { createAgent } from 'langchain';
import { turnlogMiddleware } from 'turnlog/ai-sdk';
import { Fallback } from 'turnlog/client';
import { turnlogHistories, turnlogMiddleware as agentMiddleware } from 'turnlog/langchain';
import { TurnlogModelSession, TurnlogSession } from 'turnlog/openai-agents';

const options = { conversationId: 'chat', budget: 8000, fallback: new Fallback() };
const middleware = turnlogMiddleware(options);

export function withAi6(model: Parameters<typeof ai6.wrapLanguageModel>[0]['model']) {
  const wrapped = ai6.wrapLanguageModel({ model, middleware });
  return ai6.streamText({ model: wrapped, prompt: 'Hi.', onFinish: middleware.onFinish });
}

export function withAi7(model: Parameters<typeof ai7.wrapLanguageModel>[0]['model']) {
  const wrapped = ai7.wrapLanguageModel({ model, middleware });
  return ai7.streamText({ model: wrapped, prompt: 'Hi.', onEnd: middleware.onFinish });
}

export function withLangChain(runnable: Runnable) {
  return new RunnableWithMessageHistory({ runnable, getMessageHistory: turnlogHistories(options) });
}

export function withLangChainAgent() {
  const agent = createAgent({ model: 'openai:gpt-4o', tools: [], middleware: [agentMiddleware(options)] });
  return agent.invoke(
    { messages: [{ role: 'user', content: 'Hi.' }] },
    { configurable: { thread_id: 'chat' } },
  );
}

export async function withAgents(agent: Agent) {
  await new Runner().run(agent, 'Hi.', { session: new TurnlogSession(options) });
  const session = new TurnlogModelSession(options);
  await new Runner({ modelProvider: session.wrapProvider(new OpenAIProvider()) }).run(agent, 'Hi.', {
    session,
  });
}
