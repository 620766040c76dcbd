// A LangChain agent with memory. Run "npm start" first, and set OPENAI_API_KEY. OPENAI_BASE_URL and MODEL choose another model.
import { createInterface } from 'node:readline';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent, tool } from 'langchain';
import { turnlogMiddleware } from 'turnlog/langchain';
import { z } from 'zod';

const clock = tool(() => new Date().toISOString(), {
  name: 'clock',
  description: 'Tells the time.',
  schema: z.object({}),
});
const agent = createAgent({
  model: new ChatOpenAI({ model: process.env.MODEL ?? 'gpt-4.1-mini' }),
  systemPrompt: 'Be brief.',
  tools: [clock],
  middleware: [turnlogMiddleware({ conversationId: 'langchain', budget: 8000 })],
});

for await (const content of createInterface({ input: process.stdin })) {
  const { messages } = await agent.invoke({ messages: [{ role: 'user', content }] });
  console.log(messages.at(-1).text);
}
