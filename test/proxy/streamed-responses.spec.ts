import fc from 'fast-check';
import { accumulateResponse } from 'openai/lib/responses/ResponseAccumulator';
import { expect, it } from 'vitest';
import { responses } from '../../apps/server/src/providers/responses.js';
import { framings, interleaved, piece, streamedReply, unstreamedReply } from './relayed.js';
import { itemEvents, outputText, responseEvents, responseOf } from './responses-wire.js';

const runs = { seed: 16, numRuns: 200 };
const text = fc.array(piece, { minLength: 1, maxLength: 4 }).map((list) => list.join(''));
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 2 });
const status = 'completed';

const part = fc.oneof(
  fc.tuple(text, few(text)).map(([words, titles]) => ({
    ...outputText(words),
    annotations: titles.map((title) => ({ type: 'url_citation', title, url: 'https://a.example' })),
  })),
  text.map((refusal) => ({ type: 'refusal', refusal })),
);

const item = fc.oneof<fc.Arbitrary<object>[]>(
  fc
    .tuple(fc.array(part, { minLength: 1, maxLength: 3 }), fc.constantFrom('commentary', 'final_answer'))
    .map(([content, phase]) => ({ type: 'message', role: 'assistant', status, phase, content })),
  fc.tuple(few(text), few(text)).map(([summaries, thoughts]) => ({
    type: 'reasoning',
    summary: summaries.map((words) => ({ type: 'summary_text', text: words })),
    content: thoughts.map((words) => ({ type: 'reasoning_text', text: words })),
    encrypted_content: 'c2VhbGVk',
  })),
  text.map((q) => ({
    type: 'function_call',
    call_id: 'c',
    name: 'f',
    arguments: JSON.stringify({ q }),
    status,
  })),
  text.map((input) => ({ type: 'custom_tool_call', call_id: 'c', name: 'f', input })),
  text.map((q) => ({
    type: 'mcp_call',
    name: 'f',
    server_label: 's',
    arguments: JSON.stringify({ q }),
    status,
  })),
  text.map((code) => ({ type: 'code_interpreter_call', container_id: 'k', code, outputs: null, status })),
  text.map((query) => ({ type: 'web_search_call', action: { type: 'search', query }, status })),
  text.map((query) => ({ type: 'file_search_call', queries: [query], status })),
  text.map((command) => ({ type: 'shell_call', call_id: 'c', action: { commands: [command] }, status })),
  text.map((diff) => ({ type: 'apply_patch_call', call_id: 'c', operation: { path: 'a', diff }, status })),
  text.map((words) => ({
    type: 'computer_call',
    call_id: 'c',
    action: { type: 'type', text: words },
    status,
  })),
  fc.constant({ type: 'image_generation_call', result: 'aW1hZ2U=', status }),
  fc.constant({ type: 'compaction', encrypted_content: 'c2VhbGVk' }),
);

/** What a server may leave out, since the rest says it all. */
const omissions: Record<string, (events: any[]) => any[]> = {
  nothing: (events) => events,
  'the output of the last event': (events) => [...events.slice(0, -1), withoutOutput(events.at(-1))],
  'the deltas': (events) =>
    omissions['the output of the last event'](events).filter(({ type }) => !type.endsWith('.delta')),
  'all but the deltas': (events) =>
    omissions['the output of the last event'](events).filter(({ type }) => !type.endsWith('.done')),
};
const withoutOutput = (event: any) => ({ ...event, response: { ...event.response, output: [] } });

it('stores a streamed response like the unstreamed one, wherever its texts and bytes are split', async () => {
  const shapes = fc.record({
    items: fc.array(item, { minLength: 1, maxLength: 4 }),
    isCapped: fc.boolean(),
    isMixed: fc.boolean(),
    omitted: fc.constantFrom(...Object.keys(omissions)),
  });
  await fc.assert(
    fc.asyncProperty(shapes, framings, fc.infiniteStream(fc.nat()), async (shape, framing, choices) => {
      const items = shape.items.map((own, index) => ({ ...own, id: `item_${index}` }));
      const response = responseOf({ items, isCapped: shape.isCapped }, {});
      // A piece may end inside a surrogate pair.
      const split = (whole: string) =>
        whole.match(new RegExp(`[^]{1,${1 + (choices.next().value % 5)}}`, 'g')) ?? [];
      const each = items.map((own, index) => itemEvents(own, index, split));
      const [added, rest] = [each.map(([first]) => first), each.map((events) => events.slice(1))];
      const events = responseEvents(
        response,
        shape.isMixed ? [...added, ...interleaved(rest, choices)] : each.flat(),
      );

      // The official client reads these events as this response, so they are the documented ones.
      const read = structuredClone(events.slice(0, -1)).reduce(
        (so, event) => accumulateResponse(event, so),
        undefined,
      );
      expect(read.output).toMatchObject(items);

      const whole = await unstreamedReply(responses, response);
      expect(whole).toMatchObject({
        messages: items,
        id: response.id,
        finish: shape.isCapped ? 'stopped' : 'complete',
      });
      expect(await streamedReply(responses, omissions[shape.omitted](events), framing)).toEqual(whole);
    }),
    runs,
  );
});

it('keeps text whose message was never announced', async () => {
  const deltas = ['No', ' ferry.'].map((delta) => ({
    type: 'response.output_text.delta',
    item_id: 'm',
    delta,
  }));
  const { messages } = await streamedReply(responses, [
    ...deltas,
    { type: 'response.completed', response: {} },
  ]);
  expect(messages).toEqual([
    { type: 'message', id: 'm', role: 'assistant', content: [{ type: 'output_text', text: 'No ferry.' }] },
  ]);
});

it('stores no odds of tokens, which would count against every later prompt', async () => {
  const content = [{ ...outputText('Hi'), logprobs: [{ token: 'Hi', logprob: -0.1 }] }];
  const items = [{ type: 'message', role: 'assistant', content }];
  const { messages } = await unstreamedReply(responses, responseOf({ items }, {}));
  expect(messages[0].content).toEqual([outputText('Hi')]);
});
