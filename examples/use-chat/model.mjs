import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateId, simulateReadableStream, tool } from 'ai';
import { z } from 'zod';

const inputSchema = z.object({ city: z.string() });

export const tools = {
  weather: tool({
    description: 'Gives made-up weather for a city.',
    inputSchema,
    execute: ({ city }) => ({ city, degrees: 10 + city.length }),
  }),
  bookHotel: tool({
    description: 'Pretends to book a hotel in a city.',
    inputSchema,
    needsApproval: true,
    execute: ({ city }) => ({ city, room: 12 }),
  }),
};

const { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL: baseURL, MODEL: name = 'gpt-4.1-mini' } = process.env;

export const model =
  apiKey || baseURL
    ? createOpenAICompatible({ name: 'openai', baseURL: baseURL ?? 'https://api.openai.com/v1', apiKey })(
        name,
      )
    : {
        specificationVersion: 'v3',
        provider: 'example',
        modelId: 'scripted',
        supportedUrls: {},
        doStream: async ({ prompt, abortSignal: signal }) => ({
          stream: simulateReadableStream({
            chunks: scriptedReply(prompt.at(-1)),
            chunkDelayInMs: 120,
          }).pipeThrough(new TransformStream(), { signal }),
        }),
      };

/** Stands in for a model where there is no key. */
function scriptedReply({ role, content }) {
  const usage = { inputTokens: {}, outputTokens: {} };
  const finish = (unified) => ({ type: 'finish', finishReason: { unified, raw: unified }, usage });
  const [, topic, city] = /(weather|hotel) in (\p{L}+)/iu.exec(content.at(-1).text ?? '') ?? [];
  if (topic) {
    const toolName = topic.toLowerCase() === 'hotel' ? 'bookHotel' : 'weather';
    const input = JSON.stringify({ city });
    return [{ type: 'tool-call', toolCallId: generateId(), toolName, input }, finish('tool-calls')];
  }
  const text =
    role === 'tool'
      ? `The tool answered: ${JSON.stringify(content.at(-1).output.value ?? 'not allowed')}`
      : 'I am a script, since OPENAI_API_KEY is not set. Ask for the weather in Oslo, or for a hotel in Rome. ' +
        'You can also reload the page while I am writing, and I will carry on from where I was.';
  const deltas = text.split(/(?= )/).map((delta) => ({ type: 'text-delta', id: 'text', delta }));
  return [{ type: 'text-start', id: 'text' }, ...deltas, { type: 'text-end', id: 'text' }, finish('stop')];
}
