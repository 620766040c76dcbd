import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { formats } from '#contracts';
import { exchangesOf } from '../index.js';
import { problemsOf, promptTokensOf } from '../testing/index.js';
import {
  assistant,
  callItem,
  chatCall,
  chatCalls,
  chatResult,
  outputItem,
  reasoningItem,
  render,
  sdkCall,
  text,
  toolResult,
  toolUse,
  turnOf,
  user,
} from '../testing/samples.js';

const ask = user('Go.');
const idsOf = (turn: ReturnType<typeof turnOf>) =>
  exchangesOf(turn.messages).map((exchange) => exchange.map(({ messageId }) => messageId));

describe('the exchanges of a turn', () => {
  it('keep a call with its results, even late ones', () => {
    const turn = turnOf('openai', [
      ask,
      chatCalls('a', 'b'),
      chatResult('a'),
      assistant('Wait.'),
      chatResult('b'),
    ]);
    expect(idsOf(turn)).toEqual([[1], [2, 3, 5], [4]]);
  });

  it('keep Responses reasoning with its parallel calls, and with the answer it led to', () => {
    const loop = [reasoningItem('r1'), callItem('a'), callItem('b'), outputItem('a'), outputItem('b')];
    const turn = turnOf('openai-responses', [
      ask,
      ...loop,
      reasoningItem('r2'),
      assistant('Done.'),
      assistant('Bye.'),
    ]);
    expect(idsOf(turn)).toEqual([[1], [2, 3, 4, 5, 6], [7, 8], [9]]);
  });
});

describe('calls and results in a prompt', () => {
  it('moves a late result to its call, and keeps only the latest of a repeated one', () => {
    const stored = [ask, chatCalls('a'), chatResult('a', 'old'), assistant('Wait.'), chatResult('a', 'new')];
    const prompt = render('openai', [turnOf('openai', stored)]);
    expect(prompt.messages).toEqual([ask, chatCalls('a'), chatResult('a', 'new'), assistant('Wait.')]);
    expect(prompt.kinds).toEqual(['result_moved', 'repeated_result_dropped']);
  });

  it('gives an abandoned call a placeholder, and drops an orphan result', () => {
    const prompt = render('openai', [turnOf('openai', [ask, chatResult('z'), chatCalls('a')])]);
    expect(prompt.messages).toEqual([
      ask,
      chatCalls('a'),
      chatResult('a', expect.stringContaining('No result')),
    ]);
    expect(prompt.adjustments).toEqual([
      { kind: 'orphan_result_dropped', count: 1, messageId: 2 },
      { kind: 'call_abandoned', count: 1, messageId: 3 },
    ]);
  });

  it.each(['stopped', 'error'] as const)(
    'keeps the text but not the call of a reply that is %s',
    (finish) => {
      const reply = { ...assistant('Let me'), tool_calls: [chatCall('a', '{"q": "cu')] };
      expect(render('openai', [turnOf('openai', [ask, reply], { 1: { finish } })]).messages).toEqual([
        ask,
        assistant('Let me'),
      ]);
    },
  );

  it('replaces a reused id by the same one whether or not its first holder is in the prompt', () => {
    const stored = [chatCalls('a'), chatResult('a'), chatCalls('a'), chatResult('a')];
    const turn = turnOf('openai', stored, { 2: { reusedCalls: ['a'] } });
    const later = [chatCalls('call_tl3_0'), chatResult('call_tl3_0')];
    expect(render('openai', [turn]).messages).toEqual([...stored.slice(0, 2), ...later]);
    expect(render('openai', [{ ...turn, messages: turn.messages.slice(2) }]).messages).toEqual(later);
  });

  it('answers parallel calls that share an id in their order', () => {
    const prompt = render('openai', [
      turnOf('openai', [chatCalls('', ''), chatResult('', '1'), chatResult('', '2')]),
    ]);
    expect(prompt.messages.slice(1)).toEqual([chatResult('call_tl1_0', '1'), chatResult('call_tl1_1', '2')]);
  });

  it('keeps malformed arguments inside an object', () => {
    const reply = { ...assistant(null), tool_calls: [chatCall('a', '{"q": "cu'), chatCall('b', '')] };
    expect(render('anthropic', [turnOf('openai', [ask, reply])]).messages[1]).toEqual(
      assistant([toolUse('a', { arguments: '{"q": "cu' }), toolUse('b')]),
    );
  });

  it("gathers Anthropic's results first in one user message", () => {
    const stored = [
      ask,
      assistant([toolUse('a'), toolUse('b')]),
      user([text('Hm.'), toolResult('a')]),
      user([toolResult('b')]),
    ];
    expect(render('anthropic', [turnOf('anthropic', stored)]).messages.slice(2)).toEqual([
      user([toolResult('a'), toolResult('b'), text('Hm.')]),
    ]);
  });

  it('divides more calls than Chat takes in one message', () => {
    const ids = Array.from({ length: 130 }, (_, index) => `c${index}`);
    const stored = [ask, assistant(ids.map((id) => toolUse(id))), user(ids.map((id) => toolResult(id)))];
    const prompt = render('openai', [turnOf('anthropic', stored)]);
    expect(problemsOf('openai', prompt)).toEqual([]);
    expect(prompt.messages).toHaveLength(1 + 2 + 130);
  });

  it('passes the old function pair on to Chat, and gives it an id elsewhere', () => {
    const call = { ...assistant(null), function_call: { name: 'lookup', arguments: '{}' } };
    const stored = [ask, call, { role: 'function', name: 'lookup', content: 'ok' }];
    expect(render('openai', [turnOf('openai', stored)]).messages).toEqual(stored);
    expect(render('anthropic', [turnOf('openai', stored)]).messages.slice(1)).toEqual([
      assistant([toolUse('call_tl2_0')]),
      user([toolResult('call_tl2_0')]),
    ]);
  });

  it('leaves an approved call for the AI SDK to run, but only at the end of the prompt', () => {
    const stored = [
      ask,
      assistant([sdkCall('a'), { type: 'tool-approval-request', approvalId: 'p', toolCallId: 'a' }]),
      { role: 'tool', content: [{ type: 'tool-approval-response', approvalId: 'p', approved: true }] },
    ];
    expect(render('ai-sdk', [turnOf('ai-sdk', stored)]).messages).toEqual(stored);
    expect(render('ai-sdk', [turnOf('ai-sdk', [...stored, ask])]).kinds).toEqual(['call_abandoned']);
  });
});

const tauBench = new URL('../../../../../shared/data/tau-bench.jsonl', import.meta.url);

describe.skipIf(!existsSync(tauBench))('real agent conversations', () => {
  it.each(formats)('are valid in %s, and counted within a few percent', (format) => {
    for (const line of readFileSync(tauBench, 'utf8').trim().split('\n').slice(0, 40)) {
      const [instructions, ...messages] = turnOf('openai', JSON.parse(line).messages).messages;
      const prompt = render(format, [
        { kind: 'instructions', content: instructions!.message },
        { kind: 'turn', messages },
      ]);
      expect(problemsOf(format, prompt)).toEqual([]);
      expect(prompt.tokens / promptTokensOf(prompt)).toSatisfy((ratio: number) => ratio >= 1 && ratio < 1.03);
    }
  });
});
