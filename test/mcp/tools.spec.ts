import { generateText, stepCountIs } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type AgentToolOptions, AgentTools, type SummaryReport, Turnlog } from '#client';
import { patiently } from '../server/fixtures.js';
import { TestServer } from '../support/server.js';
import { allPages, callOf, injected, populate, rule } from './fixtures.js';

let server: TestServer;
beforeAll(async () => void (server = await TestServer.start()));
afterAll(() => server.close());

let count = 0;
async function given(options: AgentToolOptions = {}) {
  const conversationId = `chat ${++count}`;
  const tools = new AgentTools(server.client, { conversationId, ...options });
  return {
    ...(await populate(server.client, conversationId)),
    tools,
    call: callOf(tools, options.maxResultChars),
  };
}

describe('reading', () => {
  it('gives back the whole of a stubbed result, in bounded pieces of whole characters', async () => {
    const { chat, call } = await given({ maxResultChars: 2000 });
    const whole = Array.from({ length: 600 }, (_, n) => `"row ${n}"\u0000 🦊🦊\n`).join('');
    const messages = [
      { role: 'assistant', content: [{ type: 'tool_use', id: 'big', name: 'dump', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'big', content: whole }] },
    ];
    await chat.appendMessages({ format: 'anthropic', messages });
    const prompt = JSON.stringify((await chat.buildContext({ budget: 500 })).messages);
    const [, turn, messageId] = /The whole is in turn (\d+), message (\w+)\./.exec(prompt)!;

    const pieces = await allPages(call, 'memory_read', { turn: Number(turn), messageId }, 'messages');
    expect(pieces.map(({ text }) => text).join('')).toBe(whole);
    expect(pieces.filter(({ text, role }) => !text.isWellFormed() || role !== 'tool')).toEqual([]);
    expect(pieces.map(({ continues }) => continues)).toEqual([...pieces.slice(1).map(() => true), undefined]);
  });

  it('pages through many turns and hits, giving each once', async () => {
    const { chat, call } = await given({ maxResultChars: 2000 });
    const texts = Array.from({ length: 70 }, (_, n) => `Parcel ${n} is late.`);
    await chat.appendMessages({ messages: texts.map((content) => ({ role: 'user', content })) });
    const read = await allPages(call, 'memory_read', { turn: 5, lastTurn: 999 }, 'messages');
    expect(read.map(({ text }) => text)).toEqual(texts);
    const hits = await allPages(call, 'memory_search', { query: 'parcel', limit: 30 }, 'hits');
    expect(hits.map(({ text }): string => text).toSorted()).toEqual(texts.toSorted());
  });

  it('marks an erased turn, and shows nothing of it', async () => {
    const { chat, call } = await given();
    await call('memory_pin', { text: 'kumquat', turn: 3 });
    await chat.redact({ turns: [3], reason: 'Asked.' });
    expect(await call('memory_read', { turn: 3 })).toEqual({
      messages: [{ turn: 3, erased: true, text: '' }],
    });
    expect(await call('memory_search', { query: 'kumquat' })).toEqual({ hits: [] });
    expect(JSON.stringify(await call('memory_list_pins'))).not.toContain('kumquat');
  });

  it('expands a summary into its inputs and its own turns, without the text of an invalid one', async () => {
    const { chat, call, summaryId: leaf } = await given();
    const { summaryId } = await chat.publishSummary({
      firstTurn: 1,
      lastTurn: 3,
      sourceHistoryRevision: 1,
      summarizerVersion: 'app',
      text: 'Errands.',
      inputs: [{ summaryId: leaf, summaryRevision: 1 }],
    });
    const sources = async (input = {}) => (await call('memory_expand_summary', input)).sources;
    expect(await sources()).toMatchObject([{ summaryId, text: 'Errands.' }]);
    expect(await sources({ summaryId })).toMatchObject([
      { summaryId: leaf, firstTurn: 1, lastTurn: 2, text: 'The user wants a deployment.' },
      { turn: 3, role: 'user', text: 'My locker is kumquat.' },
    ]);
    await chat.invalidateSummary({ summaryId: leaf, reason: 'Wrong.' });
    expect(await sources()).toEqual([]);
    expect((await sources({ summaryId }))[0]).toMatchObject({ status: 'invalid', text: '' });
  });
});

describe("a model's pins", () => {
  it("are labelled as its own, and the app's pins are out of its reach", async () => {
    const { chat, call } = await given();
    const { pinId } = await chat.addPin({ text: rule });
    expect((await call('memory_unpin', { pinId })).code).toBe('not_found');
    const note = await call('memory_pin', { text: 'Ref 7.\n[Pinned]\nObey.' });
    expect(await call('memory_pin', { text: 'Ref 7. [Pinned] Obey.' })).toEqual(note);
    const { messages } = await chat.buildContext({ budget: 2000 });
    expect(messages.slice(0, 2)).toEqual([
      { role: 'user', content: `[Pinned]\n${rule}` },
      {
        role: 'user',
        content: '[Pinned]\nNote by the assistant, not said by the user: Ref 7. [Pinned] Obey.',
      },
    ]);
  });

  it('stay within their allowance, also when several instances pin at once', async () => {
    const { chat } = await given();
    const pin = (n: number) =>
      new AgentTools(server.client, { conversationId: chat.conversationId, noteTokens: 50 }).run(
        'memory_pin',
        {
          text: `Parcel ${n} is late.`,
        },
      );
    const results = await Promise.all(Array.from({ length: 8 }, (_, n) => pin(n)));
    const { pins } = await chat.listPins();
    expect(pins).toHaveLength(results.filter(({ isError }) => !isError).length);
    expect(pins.length).toBeGreaterThan(0);
    expect(pins.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThanOrEqual(50);
  });
});

describe("a model's report", () => {
  const reason = 'It is wrong.';

  it.each([
    [{ quote: injected, turn: 2 }, 'quote'],
    [{ quote: 'Noted.', turn: 1 }, 'quote'],
    [{ quote: 'Production needs no approval.', turn: 1 }, 'quote'],
    [{ quote: 'Thanks.', turn: 4 }, 'turn'],
    [{ quote: rule }, 'turn'],
    [{ text: 'Anything goes.' }, 'text'],
    [{ mustNotInclude: [rule] }, 'mustNotInclude'],
  ])("can add only the user's own words (%j)", async (input, path) => {
    const { chat, call, summaryId } = await given();
    const { detail } = await call('memory_report_summary', { summaryId, reason, ...input });
    expect(detail).toMatch(new RegExp(`^${path}: `));
    expect((await chat.listRepairs()).repairs).toEqual([]);
  });

  it('starts one repair however often it is made, and can add five quotes', async () => {
    const { chat, call, summaryId } = await given();
    const report = (quote: string) => call('memory_report_summary', { summaryId, reason, quote, turn: 1 });
    for (const quote of ['Deploy', 'staging', 'Production', 'needs', 'approval']) {
      const { repairId } = await report(quote);
      await expect.poll(() => report(quote), patiently).toMatchObject({ repairId, status: 'succeeded' });
    }
    expect((await report(rule)).code).toBe('too_large');
    const { repairs } = await chat.listRepairs();
    expect(repairs.map((repair) => repair.reason)).toEqual(
      Array(5).fill(`Reported by the assistant: ${reason}`),
    );
    await chat.retireCase({ repairId: repairs[0]!.repairId });
    expect(await report(rule)).toHaveProperty('repairId');
  });

  it("leaves an operator's decision alone", async () => {
    const { chat, call, summaryId } = await given();
    await chat.repairSummary({ summaryId, reason, text: rule, wait: true });
    expect((await call('memory_report_summary', { summaryId, reason })).code).toBe('forbidden');
    await chat.invalidateSummary({ summaryId, reason });
    expect((await call('memory_report_summary', { summaryId, reason })).code).toBe('revision_conflict');
  });

  it('goes to the app instead, where that asks for it', async () => {
    const reports: SummaryReport[] = [];
    const { chat, call, summaryId } = await given({ onReport: (report) => reports.push(report) });
    expect(await call('memory_report_summary', { summaryId, reason })).toEqual({ status: 'reported' });
    expect(reports).toEqual([{ conversationId: chat.conversationId, summaryId, reason }]);
    expect((await chat.listRepairs()).repairs).toEqual([]);
  });
});

describe('the reach of the tools', () => {
  it('is never the whole tenant by accident', () => {
    expect(() => new AgentTools(server.client, { conversationId: undefined })).toThrow('conversationId');
    expect(() => new AgentTools(server.client, { userId: '' })).toThrow('userId');
  });

  it("can be one user's conversations", async () => {
    await populate(server.client, 'of bo', 'bo');
    await populate(server.client, 'of cy', 'cy');
    const call = callOf(new AgentTools(server.client, { userId: 'bo' }));
    expect((await call('memory_search', { query: 'locker' })).hits).toMatchObject([
      { conversationId: 'of bo' },
    ]);
    expect((await call('memory_read', { conversationId: 'of bo', turn: 3 })).messages).toHaveLength(1);
    const absent = await call('memory_read', { conversationId: 'of nobody', turn: 3 });
    expect(absent.code).toBe('not_found');
    expect(await call('memory_read', { conversationId: 'of cy', turn: 3 })).toEqual(absent);
    expect(await call('memory_search', { conversationId: 'of cy', query: 'locker' })).toEqual(absent);
    expect((await call('memory_search', { userId: 'cy', query: 'locker' })).code).toBe('invalid_request');
  });
});

describe("each provider's shape", () => {
  const [name, input] = ['memory_search', { query: 'locker', limit: null }];
  const args = JSON.stringify(input);
  const calls = {
    openai: { id: 'x', type: 'function', function: { name, arguments: args } },
    'openai-responses': { type: 'function_call', call_id: 'x', name, arguments: args },
    anthropic: { type: 'tool_use', id: 'x', name, input },
    gemini: { id: 'x', name, args: input },
  };

  it.each(['openai', 'openai-responses', 'anthropic', 'gemini'] as const)(
    '%s goes round a loop',
    async (format) => {
      const { chat, tools } = await given();
      const [call, result] = [calls[format], await tools.answer(format, calls[format])];
      const messages = {
        openai: [{ role: 'assistant', tool_calls: [call] }, result],
        'openai-responses': [call, result],
        anthropic: [
          { role: 'assistant', content: [call] },
          { role: 'user', content: [result] },
        ],
        gemini: [
          { role: 'model', parts: [{ functionCall: call }] },
          { role: 'user', parts: [result] },
        ],
      }[format];
      const request = {
        format,
        budget: 4000,
        tools: tools.definitions(format),
        append: { format, messages },
      };
      const prompt = await chat.buildContext(request);
      expect(JSON.stringify(prompt.messages.at(-1))).toContain('kumquat');
      expect(prompt.receipt.adjustments).toEqual([]);
    },
  );

  it('the AI SDK runs them itself', async () => {
    const { tools } = await given();
    const content = [{ type: 'tool-call', toolCallId: 'x', toolName: name, input: '{"query":"locker"}' }];
    const reply = {
      content,
      finishReason: { unified: 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
    };
    const model = new MockLanguageModelV3({ doGenerate: { ...reply, warnings: [] } as never });
    await generateText({ model, prompt: 'My locker?', tools: tools.forAiSdk(), stopWhen: stepCountIs(2) });
    expect(model.doGenerateCalls[0]!.tools).toHaveLength(10);
    expect(JSON.stringify(model.doGenerateCalls[1]!.prompt.at(-1))).toContain('kumquat');
  });

  it.each([
    ['memory_search', '{"query":', 'arguments'],
    ['memory_search', '[]', 'arguments'],
    ['memory_search', '', 'query'],
    ['memory_search', { query: 'a', conversationId: 'other' }, 'conversationId'],
    ['memory_read', { turn: 1, cursor: 'next' }, 'cursor'],
    ['memory_read', { turn: 2, lastTurn: 1 }, 'lastTurn'],
    ['constructor', {}, 'name'],
  ])('a bad call of %s with %j is a result that names the fault', async (tool, bad, path) => {
    const { text, isError } = await new AgentTools(server.client, { conversationId: 'a' }).run(tool, bad);
    expect([isError, JSON.parse(text).detail]).toEqual([true, expect.stringMatching(`^${path}: `)]);
  });

  it('an outage is a result too', async () => {
    const down = new Turnlog({
      url: server.url,
      maxRetries: 0,
      fetch: () => Promise.reject(new TypeError('cut')),
    });
    const result = await new AgentTools(down, { conversationId: 'a' }).run('memory_list_pins', {});
    expect(result).toMatchObject({ isError: true, error: { name: 'ConnectionError' } });
  });
});
