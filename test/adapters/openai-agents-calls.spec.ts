import {
  Agent,
  assistant,
  handoff,
  hostedMcpTool,
  OpenAIProvider,
  Runner,
  RunState,
  setTracingDisabled,
  tool,
  user,
} from '@openai/agents';
import { TurnlogModelSession } from 'turnlog/openai-agents';
import { beforeEach, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { fillWithLongHistory, rule, toolTurn, useAdapterWorld, weather, weatherCall } from './fixtures.js';
import { useOutages } from './outage.js';

setTracingDisabled(true);

const world = useAdapterWorld();
const outage = useOutages(world);
const guide = new Agent({
  name: 'Guide',
  instructions: 'Be brief.',
  model: 'gpt-4o',
  tools: [tool(weather)],
});
const provider = (useResponses = true) =>
  new OpenAIProvider({ apiKey: 'none', baseURL: world.model.baseUrl, useResponses });

beforeEach(() => void (world.model.requests.length = 0));

/** Without what the SDK respells: an item's `status`, a message's `type`, and a reply's text as a string or one part. */
function asRead(items: any[]) {
  return items.map(({ type, content, ...item }) => ({
    ...item,
    status: undefined,
    type: type ?? 'message',
    content: content?.[0]?.type === 'output_text' && content.length === 1 ? content[0].text : content,
  }));
}

/** Each request, with its instructions and tools, is what the receipt of its reply replays, and fits the budget. */
async function expectReceiptsToReplay(requests = world.model.requests) {
  const { receipts } = await world.chat.listReceipts({ limit: 1000 });
  expect(receipts).toHaveLength(requests.length);
  for (const [index, { instructions, input, tools }] of requests.entries()) {
    const replayed = await world.chat.getReceipt({ receiptId: receipts[index]!.receiptId! });
    const opening = instructions ? [{ role: 'system', content: instructions }] : [];
    expect(asRead(replayed.messages)).toEqual(asRead([...opening, ...input]));
    expect(replayed.tools ?? []).toEqual(tools);
    expect(replayed.exact).toBe(true);
    expect(replayed.replies).not.toEqual([]);
  }
}

describe.each([false, true])('the Agents model session, with stream: %s', (stream) => {
  async function ask(
    agent: Agent<any, any>,
    input: any,
    { session = new TurnlogModelSession(world.options), useResponses = true } = {},
  ) {
    const runner = new Runner({ modelProvider: session.wrapProvider(provider(useResponses)) });
    if (!stream) return runner.run(agent, input, { session, maxTurns: 30 });
    const result = await runner.run(agent, input, { session, stream, maxTurns: 30 });
    for await (const _ of result);
    await result.completed;
    return result;
  }

  it('stores each item once, over either API, and keeps words that are said twice', async () => {
    const session = new TurnlogModelSession(world.options);
    for (const useResponses of [false, false, true]) {
      world.model.next(
        { call: { ...weatherCall, id: `call_${world.model.requests.length}` } },
        { text: 'It rains.' },
      );
      await ask(guide, 'Weather?', { session, useResponses });
    }
    expect(world.model.requests[3]?.messages).toHaveLength(1 + 4 + 3);
    expect(await world.transcript()).toEqual([...toolTurn, ...toolTurn, ...toolTurn]);
  });

  it('fits each call of a long tool loop after a long history', async () => {
    await fillWithLongHistory(world.chat);
    const wordy = guide.clone({
      tools: [tool({ ...weather, execute: () => 'Rain, then more rain. '.repeat(60) })],
    });
    const calls = Array.from({ length: 12 }, (_, step) => ({ call: { ...weatherCall, id: `call_${step}` } }));
    world.model.next(...calls, { text: 'It rains.' });
    await ask(wordy, 'Weather?');
    await expectReceiptsToReplay();
    const { receipts } = await world.chat.listReceipts();
    expect(Math.max(...receipts.map(({ tokens }) => tokens))).toBeLessThanOrEqual(2000);
    expect(JSON.stringify(world.model.requests.at(-1))).toContain(rule);
    const { turns } = await world.chat.listTurns({ format: 'openai', newestFirst: true, limit: 1 });
    expect(turns[0]?.messages).toHaveLength(2 + 2 * 12);
  });

  it("counts each agent's own instructions and tools after a handoff", async () => {
    const desk = new Agent({ name: 'Desk', instructions: 'Pass it on.', model: 'gpt-4o', handoffs: [guide] });
    const transfer = { id: 'call_0', name: 'transfer_to_Guide', args: {} };
    const inBergen = { id: 'call_2', name: 'weather', args: { city: 'Bergen' } };
    world.model.next(
      { call: transfer },
      { text: 'Looking.', call: [weatherCall, inBergen] },
      { text: 'It rains.' },
    );
    await ask(desk, 'Weather?');
    await ask(desk, 'Thanks.');
    await expectReceiptsToReplay();
    expect((await world.transcript()).map((line) => line.slice(0, 18))).toEqual([
      'user: Weather?',
      'assistant: transfe',
      'tool: {"assistant"',
      'assistant: Looking',
      'assistant: weather',
      'assistant: weather',
      'tool: Rain in Oslo',
      'tool: Rain in Oslo',
      'assistant: It rain',
      'user: Thanks.',
      'assistant: OK.',
    ]);
  });

  it.each([
    ['approve', /^tool: Rain in Oslo/],
    ['reject', /^tool: .*not approved/],
  ] as const)('resumes in another process after "%s"', async (decision, result) => {
    const careful = guide.clone({ tools: [tool({ ...weather, needsApproval: true })] });
    world.model.next({ call: weatherCall }, { text: 'It rains.' });
    const state = await RunState.fromString(careful, (await ask(careful, 'Weather?')).state.toString());
    state[decision](state.getInterruptions()[0]!);
    await ask(careful, state);
    expect(await world.transcript()).toEqual(toolTurn.with(2, expect.stringMatching(result)));
    await expectReceiptsToReplay();
  });

  it('loses nothing when the server compacts, in the first step or the last', async () => {
    await ask(guide, 'Hello.');
    world.model.next({ call: weatherCall, compacts: true }, { text: 'It rains.', compacts: true });
    await ask(guide, 'Weather?');
    await ask(guide, 'Thanks.');
    expect(await world.transcript()).toEqual([
      'user: Hello.',
      'assistant: OK.',
      ...toolTurn,
      'user: Thanks.',
      'assistant: OK.',
    ]);
    await expectReceiptsToReplay();
  });

  it('stores the result on which a run stops', async () => {
    world.model.next({ call: weatherCall });
    await ask(guide.clone({ toolUseBehavior: 'stop_on_first_tool' }), 'Weather?');
    expect(await world.transcript()).toEqual(toolTurn.slice(0, 3));
  });

  it('goes on from the stored steps when a failed run is tried again', async () => {
    world.model.next({ status: 400 }, { call: weatherCall }, { status: 400 }, { text: 'It rains.' });
    await expect(ask(guide, 'Weather?')).rejects.toThrow('Scripted failure');
    await expect(ask(guide, 'Weather?')).rejects.toThrow('Scripted failure');
    await ask(guide, 'Weather?');
    expect(await world.transcript()).toEqual(toolTurn);
  });

  it('does not store a reply that a guardrail rejects', async () => {
    const execute = async () => ({ tripwireTriggered: true, outputInfo: {} });
    const guarded = guide.clone({ outputGuardrails: [{ name: 'never', execute }] });
    await expect(ask(guarded, 'Tell me.')).rejects.toThrow(/guardrail/i);
    expect(await world.transcript()).toEqual(['user: Tell me.']);
  });

  it('sends the whole turn when a run is resumed in another process during an outage', async () => {
    const careful = guide.clone({ tools: [tool({ ...weather, needsApproval: true })] });
    const inProcess = () => ({ session: new TurnlogModelSession(outage.options), useResponses: false });
    world.model.next({ call: weatherCall }, { text: 'It rains.' });
    const { state } = await ask(careful, 'Weather?', inProcess());
    state.approve(state.getInterruptions()[0]!);
    outage.configure();
    outage.begin();
    await ask(careful, state, inProcess());
    expect(world.sent()).toEqual(['system: Be brief.', ...toolTurn.slice(0, -1)]);
    await outage.recover();
    expect(await world.transcript()).toEqual(toolTurn);
  });

  it('stores a call before its tool runs, so that a redaction by the tool reaches it', async () => {
    const execute = async () => (await world.chat.redact({ text: 'Oslo', reason: 'Asked for.' }), 'Done.');
    world.model.next({ call: weatherCall });
    await ask(guide.clone({ tools: [tool({ ...weather, execute })] }), 'Forget Oslo.');
    expect(await world.transcript()).toEqual([
      'user: Forget [redacted].',
      'assistant: weather({"city":"[redacted]"})',
      'tool: Done.',
      'assistant: OK.',
    ]);
  });

  it('stores each result where a provider reuses the id of a call', async () => {
    world.model.next({ call: weatherCall }, { call: weatherCall }, { text: 'It rains.' });
    await ask(guide, 'Weather?', { useResponses: false });
    expect(await world.transcript()).toEqual(toolTurn.toSpliced(1, 0, ...toolTurn.slice(1, 3)));
  });

  it("stores the app's own items, also where they repeat the last turn's words", async () => {
    const session = new TurnlogModelSession(world.options);
    await ask(guide, 'yes', { session });
    const turn = [user('yes'), assistant('OK.')];
    for (const item of turn) await session.addItems([item]);
    await new TurnlogModelSession(world.options).addItems(turn);
    expect(await world.transcript()).toEqual([1, 2, 3].flatMap(() => ['user: yes', 'assistant: OK.']));
  });

  it('leaves an agent that runs as a tool alone, even if it uses the same words and ids', async () => {
    const boss = guide.clone({ name: 'Boss', tools: [guide.asTool({ toolName: 'ask' })] });
    world.model.next(
      { text: 'Looking.', call: { id: weatherCall.id, name: 'ask', args: { input: 'Weather?' } } },
      { text: 'Looking.', call: weatherCall },
      { text: 'Wet.' },
    );
    await ask(boss, 'Weather?');
    expect(await world.transcript()).toEqual([
      'user: Weather?',
      'assistant: Looking.',
      'assistant: ask({"input":"Weather?"})',
      'tool: Wet.',
      'assistant: OK.',
    ]);
    await expectReceiptsToReplay([world.model.requests[0]!, world.model.requests[3]!]);
  });

  it('fits the call after a handoff whose filter removes a tool call beside it', async () => {
    const filtered = handoff(guide, { inputFilter: (data) => ({ ...data, newItems: [] }) });
    await ask(guide, rule);
    world.model.next({ call: [weatherCall, { id: 'call_0', name: 'transfer_to_Guide', args: {} }] });
    await ask(guide.clone({ name: 'Desk', handoffs: [filtered] }), 'Weather?');
    expect(JSON.stringify(world.model.requests.at(-1))).toContain(rule);
    await expectReceiptsToReplay();
  });

  it('stores nothing twice after a handoff that filters its input', async () => {
    const filtered = handoff(guide, {
      inputFilter: (data) => ({ ...data, preHandoffItems: [], newItems: [] }),
    });
    const desk = new Agent({ name: 'Desk', model: 'gpt-4o', handoffs: [filtered] });
    world.model.next({ call: { id: 'call_0', name: 'transfer_to_Guide', args: {} } });
    await ask(desk, 'Weather?');
    expect(await world.transcript()).toEqual([
      'user: Weather?',
      'assistant: transfer_to_Guide({})',
      'assistant: OK.',
    ]);
    await expectReceiptsToReplay();
  });
});

describe('the Agents model session', () => {
  it('counts the schema of the reply, and keeps no credentials of a hosted tool', async () => {
    const session = new TurnlogModelSession(world.options);
    const mcp = hostedMcpTool({
      serverLabel: 'docs',
      serverUrl: world.model.baseUrl,
      authorization: 'hush',
      headers: { key: 'hush' },
    });
    const model = session.wrapModel(await provider().getModel('gpt-4o'), 'gpt-4o');
    const agent = new Agent({
      name: 'Guide',
      model,
      tools: [mcp],
      outputType: z.object({ forecast: z.string() }),
    });
    world.model.next({ text: '{"forecast":"Rain"}' });
    await new Runner().run(agent, 'Weather?', { session });
    const { tools } = await world.chat.getReceipt({ receiptId: (await world.stored()).at(-1)!.receiptId! });
    expect(JSON.stringify(tools)).toMatch(/docs.*forecast/);
    expect(JSON.stringify(tools)).not.toContain('hush');
  });

  it('fails clearly where the session and its models are not used together', async () => {
    const session = new TurnlogModelSession(world.options);
    const wrapped = new Runner({ modelProvider: session.wrapProvider(provider()) });
    await expect(wrapped.run(guide, 'Hello.')).rejects.toThrow('only runs that have its session');
    await expect(wrapped.run(guide, 'Hello.', { session, previousResponseId: 'resp_1' })).rejects.toThrow(
      'must not keep the history',
    );
    await expect(new Runner({ modelProvider: provider() }).run(guide, 'Hello.', { session })).rejects.toThrow(
      'wrapProvider',
    );
  });
});
