import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { JsonObject } from '#contracts';
import { anthropic } from '../../apps/server/src/providers/anthropic.js';
import { openai } from '../../apps/server/src/providers/openai.js';
import { type Framing, framings, interleaved, piece, streamedReply, unstreamedReply } from './relayed.js';

const runs = { seed: 12, numRuns: 300 };

async function chatReplyOf(deltas: object[], framing?: Framing) {
  const chunks = deltas.map((delta) => ({ choices: [{ index: 0, delta }] }));
  const end = [
    { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] },
    { choices: [], usage: {} },
    '[DONE]',
  ];
  return (await streamedReply(openai, [...chunks, ...end], framing)).messages[0];
}

async function anthropicReplyOf(events: object[], framing?: Framing) {
  const start = { type: 'message_start', message: { role: 'assistant', content: [] } };
  const end = [{ type: 'message_delta', delta: { stop_reason: 'end_turn' } }, { type: 'message_stop' }];
  return (await streamedReply(anthropic, [start, { type: 'ping' }, ...events, ...end], framing)).messages[0];
}

const pieces = fc.array(piece, { minLength: 1, maxLength: 4 });
/** In a field that Turnlog does not know, pieces that are all equal pass for one repeated value. */
const variedPieces = pieces.map((list) => [...list, '.']);
const some = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 1, maxLength: 3 });

/** Some fields of a reply as they come unstreamed, and the deltas that stream them. */
interface Cut {
  readonly whole: JsonObject;
  readonly deltas: JsonObject[];
}

describe('a streamed Chat Completions reply', () => {
  const textField = (name: string, texts = pieces): fc.Arbitrary<Cut> =>
    texts.map((list) => ({
      whole: { [name]: list.join('') },
      deltas: list.map((text) => ({ [name]: text })),
    }));
  const listField = (name: string, whole: object[], fragments: object[]): Cut => ({
    whole: { [name]: whole },
    deltas: fragments.map((fragment) => ({ [name]: [fragment] })),
  });
  const textPart = (text: string) => ({ type: 'text', text });
  const thinkingPart = (text: string) => ({ type: 'thinking', thinking: [textPart(text)] });

  const contentParts = some(fc.tuple(pieces, fc.array(fc.tuple(piece, fc.boolean()), { minLength: 1 }))).map(
    (steps): Cut => ({
      whole: {
        content: steps.flatMap(([thoughts, words]) => [
          thinkingPart(thoughts.join('')),
          textPart(words.map(([word]) => word).join('')),
        ]),
      },
      deltas: steps.flatMap(([thoughts, words]) => [
        ...thoughts.map((thought) => ({ content: [thinkingPart(thought)] })),
        ...words.map(([word, isBare]) => ({ content: isBare ? word : [textPart(word)] })),
      ]),
    }),
  );

  const reasoningDetails = fc
    .tuple(some(fc.tuple(pieces, fc.boolean())), fc.constantFrom('counted', 'always 0', 'absent'))
    .map(([blocks, indexing]) => {
      const cuts = blocks.flatMap(([list, isSummary], at) => {
        const index = { counted: at, 'always 0': 0, absent: undefined }[indexing];
        const head = { type: isSummary ? 'reasoning.summary' : 'reasoning.text', format: 'v1', index };
        const field = isSummary ? 'summary' : 'text';
        const fragments = list.map((text) => ({ ...head, [field]: text }));
        const whole = { ...head, [field]: list.join('') };
        const signature = `signed ${at}`;
        if (!isSummary)
          return { whole: [{ ...whole, signature }], fragments: [...fragments, { ...head, signature }] };
        const sealed = ['x', 'y'].map((data) => ({ type: 'reasoning.encrypted', data, index }));
        return { whole: [whole, ...sealed], fragments: [...fragments, ...sealed] };
      });
      return listField(
        'reasoning_details',
        cuts.flatMap(({ whole }) => whole),
        cuts.flatMap(({ fragments }) => fragments),
      );
    });

  const wholeItems = (name: string, itemOf: (url: string) => object) =>
    pieces.map((urls) => listField(name, urls.map(itemOf), urls.map(itemOf)));

  const audio = pieces.map((list): Cut => ({
    whole: { content: list.join(''), audio: { id: 'audio_1' } },
    deltas: list.map((transcript) => ({ content: '', audio: { id: 'audio_1', transcript, data: 'AAAA' } })),
  }));

  const argumentsOf = (list: string[]) => ['', '{"q":"', ...list, '"}'];
  const functionCall = pieces.map(argumentsOf).map((list): Cut => ({
    whole: { function_call: { name: 'look_up', arguments: list.join('') } },
    deltas: [{ name: 'look' }, { name: '_up' }, ...list.map((text) => ({ arguments: text }))].map((part) => ({
      function_call: part,
    })),
  }));

  const toolCalls = fc
    .record({
      calls: some(pieces.map(argumentsOf)),
      told: fc.constantFrom('by index', 'by id', 'by first id', 'by first id, at index 0', 'by name'),
      padding: fc.constantFrom(undefined, null, ''),
      choices: fc.infiniteStream(fc.nat()),
    })
    .map(({ calls, told, padding, choices }) => {
      const whole = calls.map((list, at) => ({
        id: told === 'by name' ? '' : `call_${at}`,
        type: 'function',
        function: { name: 'look_up', arguments: list.join('') },
      }));
      const fragments = calls.map((list, at) => {
        const index = told === 'by index' ? at : told.endsWith('0') ? 0 : undefined;
        const id = told === 'by id' ? whole[at]!.id : padding;
        return [
          { ...whole[at], index, function: { name: 'look_up' } },
          ...list.map((text) => ({ index, id, type: padding, function: { name: padding, arguments: text } })),
        ];
      });
      const mixed =
        told === 'by index' || told === 'by id'
          ? [
              ...fragments.map(([first]) => first!),
              ...interleaved(
                fragments.map((list) => list.slice(1)),
                choices,
              ),
            ]
          : fragments.flat();
      return listField('tool_calls', whole, mixed);
    });

  const customCall = pieces.map((list) => {
    const head = { id: 'call_0', type: 'custom' };
    return listField(
      'tool_calls',
      [{ ...head, custom: { name: 'run', input: list.join('') } }],
      [
        { ...head, index: 0, custom: { name: 'run' } },
        ...list.map((input) => ({ index: 0, custom: { input } })),
      ],
    );
  });

  const unknownObject = variedPieces.map((list): Cut => ({
    whole: { x_trace: { lane: 'slow', note: list.join(''), steps: list.length, parent: null } },
    deltas: list.map((note, at) => ({ x_trace: { lane: 'slow', note, steps: at + 1, parent: null } })),
  }));

  const fields = [
    fc.oneof(textField('content'), contentParts, audio),
    textField('refusal'),
    textField('reasoning'),
    textField('reasoning_content'),
    textField('x_thoughts', variedPieces),
    reasoningDetails,
    wholeItems('annotations', (url) => ({ type: 'url_citation', url_citation: { url } })),
    wholeItems('images', (url) => ({ type: 'image_url', image_url: { url }, index: 0 })),
    functionCall,
    fc.oneof({ arbitrary: toolCalls, weight: 4 }, customCall),
    unknownObject,
  ];

  it('is the same reply as unstreamed, however its fields and bytes are cut and mixed', async () => {
    const cuts = fc.tuple(...fields.map((field) => fc.option(field, { freq: 2 })));
    await fc.assert(
      fc.asyncProperty(
        textField('reasoning_text'),
        cuts,
        fc.infiniteStream(fc.nat()),
        framings,
        async (one, others, choices, framing) => {
          const all = [one, ...others.filter((cut) => cut !== null)];
          const message = Object.assign(
            { role: 'assistant', content: null },
            ...all.map(({ whole }) => whole),
          );
          const deltas = interleaved(
            all.map((cut) => cut.deltas),
            choices,
          ).map((delta) => ({ role: 'assistant', content: null, ...delta }));
          expect(await chatReplyOf(deltas, framing)).toEqual(message);
          expect((await unstreamedReply(openai, { choices: [{ message }] })).messages).toEqual([message]);
        },
      ),
      runs,
    );
  });

  it('keeps text that came before a list of parts, and parts that came in one chunk', async () => {
    const reference = { type: 'reference', reference_ids: [1] };
    const deltas = ['', 'See', [reference, textPart('a'), textPart('b')], [], '!', ''];
    expect((await chatReplyOf(deltas.map((content) => ({ content })))).content).toEqual([
      textPart('See'),
      reference,
      textPart('a'),
      textPart('b!'),
    ]);
  });

  it('keeps one copy of what every chunk repeats', async () => {
    const repeated = { x_lane: 'slow', citations: ['https://a.example', 'https://b.example'] };
    const deltas = ['analysis', 'final'].map((channel) => ({ ...repeated, channel, content: 'ha' }));
    expect(await chatReplyOf(deltas)).toEqual({
      ...repeated,
      role: 'assistant',
      channel: 'final',
      content: 'haha',
    });
  });

  it('keeps a call whole where each of its pieces has an id of its own', async () => {
    const parts = [{ name: 'look_up', arguments: '{"q"' }, { arguments: ':1}' }];
    const deltas = parts.map((part, at) => ({ tool_calls: [{ index: 0, id: `id_${at}`, function: part }] }));
    expect((await chatReplyOf(deltas)).tool_calls).toEqual([
      { id: 'id_0', type: 'function', function: { name: 'look_up', arguments: '{"q":1}' } },
    ]);
  });

  it('keeps every value of a field that changes its type, and a field named __proto__', async () => {
    const deltas = ['{"x":{"a":1},"__proto__":"a"}', '{"x":"done","__proto__":"b"}'];
    expect(JSON.stringify(await chatReplyOf(deltas.map((json) => JSON.parse(json))))).toContain(
      '"x":[{"a":1},"done"],"__proto__":"ab"',
    );
  });
});

describe('a streamed Anthropic reply', () => {
  const start = (index: number, block: object) => ({
    type: 'content_block_start',
    index,
    content_block: block,
  });
  const delta = (index: number, fields: object) => ({ type: 'content_block_delta', index, delta: fields });
  const stop = (index: number, incomplete?: boolean) => ({ type: 'content_block_stop', index, incomplete });

  const block = fc.oneof<fc.Arbitrary<Cut & { begun: object }>[]>(
    fc.tuple(pieces, fc.array(piece, { maxLength: 2 })).map(([list, quotes]) => {
      const citations = quotes.map((cited_text) => ({ type: 'char_location', cited_text }));
      return {
        begun: { type: 'text', text: '', citations: null },
        whole: { type: 'text', text: list.join(''), citations: quotes.length > 0 ? citations : null },
        deltas: [
          ...citations.map((citation) => ({ type: 'citations_delta', citation })),
          ...list.map((text) => ({ type: 'text_delta', text })),
        ],
      };
    }),
    fc.tuple(pieces, fc.constantFrom(undefined, null, 50)).map(([list, estimated_tokens]) => ({
      begun: { type: 'thinking', thinking: '', signature: '' },
      whole: { type: 'thinking', thinking: list.join(''), signature: 'signed' },
      deltas: [
        ...list.map((thinking) => ({ type: 'thinking_delta', thinking, estimated_tokens })),
        { type: 'signature_delta', signature: 'signed' },
      ],
    })),
    fc.tuple(pieces, fc.constantFrom('tool_use', 'server_tool_use', 'mcp_tool_use')).map(([list, type]) => ({
      begun: { type, id: 'a', name: 'look_up', input: {} },
      whole: { type, id: 'a', name: 'look_up', input: { q: list.join('') } },
      deltas: ['', '{"q":"', ...list, '"}'].map((partial_json) => ({
        type: 'input_json_delta',
        partial_json,
      })),
    })),
    fc
      .constantFrom<JsonObject[]>(
        { type: 'redacted_thinking', data: 'c2VhbGVk' },
        {
          type: 'web_search_tool_result',
          tool_use_id: 'a',
          content: [{ type: 'web_search_result', title: 'Été' }],
        },
        { type: 'tool_use', id: 'a', name: 'now', input: {} },
      )
      .map((whole) => ({
        begun: whole,
        whole,
        deltas: whole.input ? [{ type: 'input_json_delta', partial_json: '' }] : [],
      })),
    piece.map((content) => ({
      begun: { type: 'compaction', content: null },
      whole: { type: 'compaction', content, encrypted_content: null },
      deltas: [{ type: 'compaction_delta', content, encrypted_content: null }],
    })),
    variedPieces.map((list) => ({
      begun: { type: 'sketch', strokes: [] },
      whole: { type: 'sketch', caption: list.join(''), strokes: list, meta: { text: list.join('') } },
      deltas: list.map((text) => ({ type: 'sketch_delta', caption: text, strokes: [text], meta: { text } })),
    })),
  );

  it('is the same reply as unstreamed, however its blocks and bytes are cut and numbered', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(block, { minLength: 1 }),
        fc.boolean(),
        framings,
        async (blocks, isNumbered, framing) => {
          const events = blocks.flatMap(({ begun, deltas }, at) => {
            const index = isNumbered ? at : 0;
            return [start(index, begun), ...deltas.map((fields) => delta(index, fields)), stop(index)];
          });
          const message = { role: 'assistant', content: blocks.map(({ whole }) => whole) };
          expect(await anthropicReplyOf(events, framing)).toEqual(message);
          expect((await unstreamedReply(anthropic, message)).messages).toEqual([message]);
        },
      ),
      runs,
    );
  });

  it('keeps text whose block was never started', async () => {
    const events = ['No', ' ferry.'].map((text) => delta(0, { type: 'text_delta', text }));
    expect((await anthropicReplyOf(events)).content).toEqual([{ type: 'text', text: 'No ferry.' }]);
  });

  it('leaves out a block that the provider withdraws as incomplete', async () => {
    const text = { type: 'text', text: 'Let me.' };
    const call = { type: 'tool_use', id: 'a', name: 'look_up', input: {} };
    const events = [start(0, text), stop(0, false), start(1, call), stop(1, true)];
    expect((await anthropicReplyOf(events)).content).toEqual([text]);
  });
});
