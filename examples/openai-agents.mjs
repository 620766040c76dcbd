// An OpenAI agent with memory. Run "npm start" first, and set OPENAI_API_KEY. OPENAI_BASE_URL and MODEL choose another model.
import { createInterface } from 'node:readline';
import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from '@openai/agents';
import { TurnlogModelSession } from 'turnlog/openai-agents';
import { z } from 'zod';

// Traces would go to OpenAI, whichever server the model is on.
setTracingDisabled(true);

const clock = tool({
  name: 'clock',
  description: 'Tells the time.',
  parameters: z.object({}),
  execute: () => new Date().toISOString(),
});
const model = process.env.MODEL ?? 'gpt-4.1-mini';
const agent = new Agent({ name: 'Assistant', instructions: 'Be brief.', model, tools: [clock] });
const session = new TurnlogModelSession({ conversationId: 'openai-agents', budget: 8000 });
const runner = new Runner({ modelProvider: session.wrapProvider(new OpenAIProvider()) });

for await (const input of createInterface({ input: process.stdin })) {
  const { finalOutput } = await runner.run(agent, input, { session });
  console.log(finalOutput);
}
