// The Vercel AI SDK with memory. Run "npm start" first, and set OPENAI_API_KEY. OPENAI_BASE_URL and MODEL choose another model.
import { createInterface } from 'node:readline';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { stepCountIs, streamText, tool, wrapLanguageModel } from 'ai';
import { turnlogMiddleware } from 'turnlog/ai-sdk';
import { z } from 'zod';

const provider = createOpenAICompatible({
  name: 'openai',
  baseURL: process.env.OPENAI_BASE_URL ?? 'https://api.openai.com/v1',
  apiKey: process.env.OPENAI_API_KEY,
});
const memory = turnlogMiddleware({ conversationId: 'ai-sdk', budget: 8000 });
const model = wrapLanguageModel({ model: provider(process.env.MODEL ?? 'gpt-4.1-mini'), middleware: memory });

const clock = tool({
  description: 'Tells the time.',
  inputSchema: z.object({}),
  execute: () => new Date().toISOString(),
});

for await (const prompt of createInterface({ input: process.stdin })) {
  const { textStream } = streamText({
    model,
    system: 'Be brief.',
    prompt,
    tools: { clock },
    stopWhen: stepCountIs(5),
    onFinish: memory.onFinish,
  });
  for await (const text of textStream) process.stdout.write(text);
  console.log();
}
