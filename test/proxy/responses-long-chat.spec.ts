import { createOpenAI } from '@ai-sdk/openai';
import { Agent, type AgentInputItem, OpenAIProvider, Runner, setTracingDisabled, tool } from '@openai/agents';
import { generateText, type ModelMessage, stepCountIs, streamText } from 'ai';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { call, proxySuite, user } from './fixtures.js';
import { itemGist, ResponsesApp, result, sealed } from './responses-app.js';

setTracingDisabled(true);

const suite = proxySuite();
const [model, maxOutput, windowTokens] = ['gpt-5.5', 600, 3000];
const rule = 'Never book a flight before noon.';
const filler = 'We went over the route, the hotels and the trains at some length.';
const weather = { description: 'The weather in a city.', execute: () => 'Rain.' };
const parameters = z.object({ city: z.string() });

/** Asks one question, runs the tools, and answers the reply's text. */
type Chat = (question: string, how: { instructions: string; stream: boolean }) => Promise<string | undefined>;

function withOpenai(app: ResponsesApp, { isChained }: { isChained: boolean }): Chat {
  const tools = [{ type: 'function', name: 'weather', parameters: z.toJSONSchema(parameters) }];
  const history: object[] = [];
  let last: any;
  return async (question, how) => {
    const fields = { ...how, tools, max_output_tokens: maxOutput };
    for (let added: object[] = [user(question)]; added.length > 0;) {
      history.push(...added);
      last = await (isChained
        ? app.ask(added, { ...fields, previous_response_id: last?.id })
        : app.ask(history, { ...fields, ...sealed }));
      history.push(...last.output);
      added = last.output.flatMap(({ call_id: id }: any) => (id ? result(id) : []));
    }
    return itemGist(last.output.at(-1));
  };
}

/** By default it sends a reference in place of each reply and reasoning. */
function withAiSdk(app: ResponsesApp): Chat {
  const messages: ModelMessage[] = [];
  const settings = {
    model: createOpenAI(app.options)(model),
    tools: { weather: { ...weather, inputSchema: parameters } },
    stopWhen: stepCountIs(3),
    maxOutputTokens: maxOutput,
    maxRetries: 0,
  };
  return async (content, { instructions: system, stream }) => {
    messages.push({ role: 'user', content });
    const request = { ...settings, system, messages };
    const answer = stream ? streamText(request) : await generateText(request);
    messages.push(...(await answer.response).messages);
    return answer.text;
  };
}

function withAgentsSdk(app: ResponsesApp): Chat {
  const runner = new Runner({ modelProvider: new OpenAIProvider({ openAIClient: app.openai as never }) });
  const tools = [tool({ ...weather, name: 'weather', parameters })];
  let history: AgentInputItem[] = [];
  return async (content, { instructions, stream }) => {
    const agent = new Agent({
      name: 'Guide',
      instructions,
      model,
      tools,
      modelSettings: { maxTokens: maxOutput },
    });
    const input: AgentInputItem[] = [...history, { role: 'user', content }];
    const run = stream ? await runner.run(agent, input, { stream }) : await runner.run(agent, input);
    if ('completed' in run) await run.completed;
    history = run.history;
    return run.finalOutput;
  };
}

it.each<[string, (app: ResponsesApp) => Chat]>([
  ['the official client, by previous_response_id', (app) => withOpenai(app, { isChained: true })],
  ['the official client, resending everything', (app) => withOpenai(app, { isChained: false })],
  ['the AI SDK', withAiSdk],
  ['the Agents SDK', withAgentsSdk],
])('holds a 200-turn chat with tools and reasoning, streaming and not, for %s', async (_, chatOn) => {
  const { upstream } = suite;
  upstream.windowTokens = windowTokens;
  const app = new ResponsesApp(suite.server, { 'Turnlog-Window': String(windowTokens) });
  const chat = chatOn(app);
  const expected: string[][] = [];

  for (let turn = 1; turn <= 200; turn++) {
    const instructions = `You plan trips. This is call ${turn}.`;
    const question = turn === 1 ? rule : turn % 10 > 7 ? 'Yes.' : `What about day ${turn}? ${filler}`;
    const text = `Day ${turn} is planned, naïve café 🚆. ${filler}`;
    const [a, b] = [`call_${turn}_a`, `call_${turn}_b`];
    const lookingUp = turn % 5 === 0 ? ['(Look up.)', `${a}()`, `${b}()`, `${a}=Rain.`, `${b}=Rain.`] : [];
    if (lookingUp.length > 0) upstream.next({ thinking: 'Look up.', calls: [call(a), call(b, 'Tromsø')] });
    upstream.next({ thinking: 'Plan.', text });

    expect(await chat(question, { instructions, stream: turn % 2 === 0 })).toBe(text);
    expect(upstream.last.text).toContain(instructions);
    const asked = [question, ...lookingUp];
    expect(upstream.last.body.input.slice(-asked.length).map(itemGist)).toEqual(asked);
    expected.push([...asked, '(Plan.)', text]);
  }

  expect(await app.stored()).toEqual(expected);
  const { historyRevision, tokens } = await app.chat.getConversation();
  expect(historyRevision).toBe(2 * upstream.calls.length);
  expect(tokens).toBeGreaterThan(3 * windowTokens);

  await app.chat.compact({ wait: true });
  await chat('When can I fly?', { instructions: 'You plan trips.', stream: false });
  expect(upstream.last.text).toContain(rule);
  expect(await app.chat.verify()).toMatchObject({ ok: true });
});
