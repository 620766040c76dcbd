// A chat with memory. Run "npm start" first, and set OPENAI_API_KEY. OPENAI_BASE_URL and MODEL choose another model.
import { createInterface } from 'node:readline';
import OpenAI from 'openai';
import { Turnlog } from 'turnlog/client';

const [openai, model] = [new OpenAI(), process.env.MODEL ?? 'gpt-4.1-mini'];
const chat = new Turnlog().conversation('chat-loop');
for await (const content of createInterface({ input: process.stdin })) {
  const prompt = await chat.buildContext({ budget: 8000, append: { messages: [{ role: 'user', content }] } });
  const { message } = (await openai.chat.completions.create({ model, messages: prompt.messages })).choices[0];
  await chat.appendMessages({ messages: [message], receiptId: prompt.receipt.receiptId, model });
  console.log(message.content);
}
