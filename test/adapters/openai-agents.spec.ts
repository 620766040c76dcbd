import {
  Agent,
  type AgentInputItem,
  MemorySession,
  OpenAIProvider,
  Runner,
  type Session,
  setTracingDisabled,
  tool,
} from '@openai/agents';
import { TurnlogSession } from 'turnlog/openai-agents';
import { describe, expect, it } from 'vitest';
import {
  fillWithLongHistory,
  pixel,
  rule,
  toolTurn,
  useAdapterWorld,
  weather,
  weatherCall,
} from './fixtures.js';

setTracingDisabled(true);

const world = useAdapterWorld();
const agent = new Agent({ name: 'Guide', model: 'gpt-4o', tools: [tool(weather)] });

const session = () => new TurnlogSession(world.options);
const runner = (useResponses = true) =>
  new Runner({
    modelProvider: new OpenAIProvider({ apiKey: 'none', baseURL: world.model.baseUrl, useResponses }),
  });

describe.each([
  { useResponses: true, stream: false },
  { useResponses: true, stream: true },
  { useResponses: false, stream: false },
  { useResponses: false, stream: true },
])('the Agents session, with %o', ({ useResponses, stream }) => {
  async function ask(input: string | AgentInputItem[], used: Session = session()) {
    if (!stream) return runner(useResponses).run(agent, input, { session: used });
    const result = await runner(useResponses).run(agent, input, { session: used, stream });
    for await (const _ of result);
    return result.completed;
  }

  it('stores a tool loop once, tied to the receipt of its history', async () => {
    world.model.next({ call: weatherCall }, { text: 'It rains.' });
    await ask('Weather?');
    expect(await world.transcript()).toEqual(toolTurn);
    const { receipts } = await world.chat.listReceipts();
    expect(receipts).toHaveLength(1);
    expect((await world.stored()).at(-1)?.receiptId).toBe(receipts[0]?.receiptId);
  });

  it('duplicates nothing when a failed run is tried again, and keeps words that are said twice', async () => {
    world.model.next({ status: 400 });
    await expect(ask('yes')).rejects.toThrow('Scripted failure');
    await ask('yes');
    await ask('yes');
    expect(await world.transcript()).toEqual(['user: yes', 'assistant: OK.', 'user: yes', 'assistant: OK.']);
  });

  it("sends the model what the SDK's own session would", async () => {
    const picture = { type: 'input_image', image: `data:image/png;base64,${pixel}`, detail: 'low' } as const;
    const requests = [];
    for (const used of [session(), new MemorySession()]) {
      world.model.next({ call: weatherCall }, { text: 'It rains.' });
      await ask([{ role: 'user', content: [{ type: 'input_text', text: 'Weather?' }, picture] }], used);
      await ask('Thanks.', used);
      const { input, messages } = world.model.requests.at(-1)!;
      requests.push(JSON.parse(JSON.stringify(input ?? messages).replaceAll(/(rs_|msg_|sealed-)\d+/g, '$1')));
    }
    expect(requests[0]).toEqual(requests[1]);
  });
});

describe('the Agents session', () => {
  it('fits a long history that another client wrote, with its rule', async () => {
    await fillWithLongHistory(world.chat);
    await runner().run(agent, 'What next?', { session: session() });
    const { input } = world.model.requests.at(-1)!;
    expect(JSON.stringify(input)).toContain(rule);
    expect(input.length).toBeLessThan(200);
  });

  it('stores no half of an aborted reply, and marks one that hit the token limit', async () => {
    world.model.next({ text: 'Half', ending: 'hangs' }, { text: 'Most', ending: 'length' });
    const controller = new AbortController();
    const result = await runner().run(agent, 'Tell me.', {
      session: session(),
      stream: true,
      signal: controller.signal,
    });
    for await (const _ of result.toTextStream()) controller.abort();
    await result.completed;
    const cutShort = await runner()
      .run(agent, 'Tell me.', { session: session() })
      .catch((error: Error) => error);
    // Newer releases of the SDK, such as 0.20, fail the run instead, and give the session nothing of the reply.
    const hasFailed = cutShort instanceof Error && cutShort.message.includes('"response.incomplete"');
    expect(await world.transcript()).toEqual([
      'user: Tell me.',
      ...(hasFailed ? [] : ['assistant: Most (stopped)']),
    ]);
  });

  it('resumes a run that waited for an approval', async () => {
    const careful = agent.clone({ tools: [tool({ ...weather, needsApproval: true })] });
    world.model.next({ call: weatherCall }, { text: 'It rains.' });
    const { state, interruptions } = await runner().run(careful, 'Weather?', { session: session() });
    state.approve(interruptions[0]!);
    await runner().run(careful, state, { session: session() });
    expect(await world.transcript()).toEqual(toolTurn);
  });

  it('reads, pops and clears items', async () => {
    const used = session();
    expect(await used.popItem()).toBeUndefined();
    const items: AgentInputItem[] = [
      { role: 'user', content: 'List the files.' },
      { type: 'shell_call', callId: 'a', status: 'completed', action: { commands: ['ls'] } },
      {
        type: 'shell_call_output',
        callId: 'a',
        output: [{ stdout: 'x', stderr: '', outcome: { type: 'exit', exitCode: 0 } }],
      },
      {
        type: 'hosted_tool_call',
        name: 'web_search_call',
        status: 'completed',
        providerData: { type: 'web_search_call' },
      },
      { type: 'function_call', callId: 'b', name: 'weather', arguments: '{}' },
      { type: 'function_call_result', callId: 'b', name: 'weather', status: 'completed', output: 'Rain.' },
      { role: 'user', content: 'Thanks.' },
    ];
    await used.addItems(items);
    expect(await used.getItems()).toEqual(items);
    expect(await used.getItems(2)).toEqual(items.slice(-2));
    expect(await used.getItems(0)).toEqual([]);
    expect([await used.popItem(), await used.popItem()]).toEqual([items[6], items[5]]);
    expect(await used.getItems(10)).toEqual(items.slice(0, 5));
    await used.clearSession();
    expect(await used.getItems()).toEqual([]);
  });
});
