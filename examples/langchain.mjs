// LangChain.js with memory. Run "npm start" first, and set OPENAI_API_KEY. OPENAI_BASE_URL and MODEL choose another model.
import { createInterface } from 'node:readline';
import { ChatPromptTemplate } from '@langchain/core/prompts';
import { RunnableWithMessageHistory } from '@langchain/core/runnables';
import { ChatOpenAI } from '@langchain/openai';
import { turnlogHistories } from 'turnlog/langchain';

const template = ChatPromptTemplate.fromMessages([
  ['system', 'Be brief.'],
  ['placeholder', '{history}'],
  ['human', '{input}'],
]);
const chain = new RunnableWithMessageHistory({
  runnable: template.pipe(new ChatOpenAI({ model: process.env.MODEL ?? 'gpt-4.1-mini' })),
  getMessageHistory: turnlogHistories({ budget: 8000 }),
  inputMessagesKey: 'input',
  historyMessagesKey: 'history',
});

for await (const input of createInterface({ input: process.stdin })) {
  const reply = await chain.invoke({ input }, { configurable: { sessionId: 'langchain' } });
  console.log(reply.text);
}
