import { describe, expect, it, onTestFinished } from 'vitest';
import {
  packSelection,
  renderers,
  rendererVersion,
  renderSelection,
  revisionsOf,
  selectionSchema,
} from '#context';
import { type Format, formats } from '#contracts';
import { fieldsOf, type SummaryLine } from '#conversation';
import {
  assistant,
  chatCalls,
  chatResult,
  earlyFormats,
  user,
} from '../../libs/messages/src/testing/samples.js';
import { Chat } from './chat.js';
import { chatOf, plainTurns, said } from './chatter.js';

const inputs = { documents: [{ id: 'faq', text: 'Refunds take five days.' }] };
const day = 86_400_000;

/** Every event is made by hand, so that no change to the summarizer or to selection moves a byte. */
function recorded() {
  const chat = new Chat()
    .append([{ role: 'system', content: 'Quote prices in euros.' }])
    .append([{ ...user('Never pay by cheque.'), name: 'Ada' }, assistant('Noted.')], 'openai', day)
    .append([user('Find it.'), chatCalls('a'), chatResult('a', 'Row 7.')], 'openai', day)
    .append(said('I am vegan.'), 'openai', 2 * day)
    .append(said('The gate code is 5521.'))
    .append([user('Fetch the report.'), chatCalls('b'), chatResult('b', 'many words '.repeat(60))])
    .pin('VAT is 19%.');
  const constraints = ['Never pay by cheque.', 'Be polite.'].map((quote) => ({ quote, turn: 1, weight: 80 }));
  const fields = {
    constraints,
    decisions: ['Pay by card.'],
    facts: ['Row 7.', 'Row 8.'],
    openQuestions: ['When?'],
  };
  for (const [id, firstTurn, lastTurn] of [
    [16, 1, 1],
    [17, 2, 2],
    [18, 3, 3],
  ] as const) {
    const content = { text: 'Ada has views on paying, and on much else.', ...fields };
    chat.contents.set(id, {
      kind: 'summary',
      summaryId: id,
      summaryRevision: 1,
      firstTurn,
      lastTurn,
      content,
    });
  }
  return chat;
}

function storedIn(format: Format, renderer = 1) {
  return {
    renderer,
    strategy: 'hybrid',
    budget: 1000,
    format,
    tokens: 0,
    latestTurn: 5,
    instructions: { tokens: 9, revisions: [[2, 2]] },
    pins: [[15, 0]],
    summaries: [
      [1, 1, 0, 16, 16, 1],
      [2, 2, 0, 17, 17, 1, ['1', 2, 0]],
      [3, 3, 0, 18, 18, 1, ['1', 0, 13]],
    ],
    turns: [[4, 5, 0, [[10, 14]]]],
    recalled: [[1, 3, 0, [[3, 9]]]],
    documents: [0],
    stubs: [['results', 8, [[12, 14]]]],
    cacheBreakpoints: true,
    adjustments: [
      ['summary_shortened', 2],
      ['messages_dropped', 1, 5],
      ['stubbed', 1, 0, 14],
    ],
  };
}

const selectionIn = (format: Format, renderer?: number) => selectionSchema.parse(storedIn(format, renderer));

// Old receipts are replayed byte for byte: a file of a released version is never updated.
describe('renderer 1', () => {
  it.each(earlyFormats)(
    'renders the recorded bytes in %s, and marks each gap that an erasure leaves',
    async (format) => {
      const chat = recorded();
      const selection = selectionIn(format);
      const whole = renderSelection(selection, chat.tag, inputs, chat.contents);
      for (const revision of [2, 3, 4, 10, 11, 15, 16]) chat.contents.delete(revision);
      const erased = renderSelection(selection, chat.tag, {}, chat.contents);
      const lines = [whole, erased].flatMap(({ system, messages, tokens }) => [
        `# ${tokens} tokens`,
        system ?? [],
        messages,
        '',
      ]);
      await expect(lines.flat().join('\n')).toMatchFileSnapshot(`golden/v1-${format}.txt`);
    },
  );
});

/** What only renderer 2 words: lines with their speakers, a summary inside a turn, passages and a correction. */
function recordedForV2() {
  const chat = recorded().append(
    [user('Fix the build.'), chatCalls('c'), chatResult('c', 'Fine.'), chatCalls('d')],
    'openai',
    3 * day,
  );
  const said = { turn: 1, role: 'user', speaker: 'Ada', date: '1970-01-02' } as const;
  const lines: SummaryLine[] = [
    { ...said, quote: 'Never pay by cheque.', weight: 80 },
    { ...said, quote: 'I moved to Oslo.', weight: 0, worth: 50, field: 'facts' },
    { ...said, quote: 'My dog is Rex.', weight: 0, worth: 50, field: 'facts' },
    { ...said, role: 'assistant', speaker: 'Max', quote: 'I approve it.', weight: 70, required: true },
    {
      turn: 2,
      role: 'tool',
      date: '1970-01-03',
      quote: 'Row 7.',
      weight: 0,
      worth: 70,
      field: 'facts',
      required: true,
    },
    {
      turn: 2,
      role: 'tool',
      date: '1970-01-03',
      quote: 'changed a.ts',
      weight: 0,
      worth: 68,
      field: 'facts',
      topic: 'a',
    },
    { turn: 3, quote: 'Ada pays by card.', weight: 0, worth: 60, field: 'decisions' },
  ];
  const content = { text: 'As it was stored.', ...fieldsOf(lines) };
  const summary = { kind: 'summary', summaryRevision: 1, content } as const;
  const span = { firstMessage: 17, lastMessage: 18 };
  for (const [at, own] of recorded().contents) if (own.kind === 'summary') chat.contents.set(at + 14, own);
  chat.contents.set(33, { ...summary, summaryId: 33, firstTurn: 1, lastTurn: 3 });
  chat.contents.set(34, { ...summary, summaryId: 34, firstTurn: 6, lastTurn: 6, span });
  return chat;
}

function storedForV2(format: Format) {
  return {
    ...storedIn(format, 2),
    latestTurn: 6,
    summaries: [
      [1, 1, 0, 30, 16, 1],
      [2, 2, 0, 31, 17, 1, ['15', 0, 0]],
      [3, 3, 0, 32, 18, 1, ['1', 0, 13]],
      [1, 3, 0, 33, 33, 1, ['7f', 0, 0]],
      [6, 6, 0, 34, 34, 1, null, [17, 18]],
    ],
    turns: [
      [
        4,
        6,
        0,
        [
          [10, 14],
          [16, 16],
          [19, 19],
        ],
      ],
    ],
    leftOut: [[6, 2, 17, 18]],
    latestSentAt: 3 * day,
    passages: [[3, [[6, 9]]]],
    corrections: [[1, 1, 0, 33, 33, 1, ['1', 0, 0]]],
  };
}

describe('renderer 2', () => {
  it.each(earlyFormats)(
    'renders the recorded bytes in %s, and marks each gap that an erasure leaves',
    async (format) => {
      const chat = recordedForV2();
      const selection = selectionSchema.parse(storedForV2(format));
      const whole = renderSelection(selection, chat.tag, inputs, chat.contents);
      for (const revision of [2, 3, 4, 10, 11, 15, 16, 33, 34]) chat.contents.delete(revision);
      const erased = renderSelection(selection, chat.tag, {}, chat.contents);
      const lines = [whole, erased].flatMap(({ system, messages, tokens }) => [
        `# ${tokens} tokens`,
        system ?? [],
        messages,
        '',
      ]);
      await expect(lines.flat().join('\n')).toMatchFileSnapshot(`golden/v2-${format}.txt`);
    },
  );

  it('has a selection that is packed into the tuples that it was read from', () => {
    const stored = storedForV2('openai');
    expect(JSON.parse(JSON.stringify(packSelection(selectionSchema.parse(stored))))).toEqual(stored);
  });
});

/** What only renderer 3 words: memories, one with a paraphrase, an assertion, and messages of two other conversations. */
function recordedForV3() {
  const first = new Chat().append(
    [{ ...user('Hello.\nI am\nvegan. Any tips?'), name: 'Ada' }, assistant('Lentils.\nAnd beans.')],
    'openai',
    day,
  );
  const second = new Chat().append(said('I moved to Oslo. It is cold.'), 'openai', 2 * day);
  const memories = [{ quote: 'I moved to Oslo.', turn: 1, paraphrase: 'The user lives in Oslo.' }];
  const content = { text: '', ...fieldsOf([]), memories };
  second.contents.set(9, {
    kind: 'summary',
    summaryId: 9,
    summaryRevision: 1,
    firstTurn: 1,
    lastTurn: 1,
    content,
  });
  const log = new Map([[2, { kind: 'assertion', text: 'Has the gold plan', sentAt: 2 * day } as const]]);
  const borrowed = {
    choice: { at: 3 * day, revision: 19, memoryTokens: 1500 },
    streams: [
      [4, '1'],
      [6, '2'],
      [8, '3'],
    ],
    block: [
      [0, 1, 1, 2, 2, 0, [[7, 18]]],
      [1, 1, 1, 2, 2, 0, [[0, 16]], [9, 0]],
      [2, 1, 0, 2, 2, 0, [[0, 17]]],
    ],
    recalled: [
      [0, 0, 1, 3, 3, 0, null],
      [1, 0, 1, 2, 2, 0, [[17, 28]]],
    ],
  };
  return {
    borrowed,
    borrowedContents: new Map([
      [4, first.contents],
      [6, second.contents],
      [8, log],
    ]),
  };
}

describe('renderer 3', () => {
  it.each(earlyFormats)(
    'renders the recorded bytes in %s, and marks each gap that an erasure leaves',
    async (format) => {
      const { tag, contents } = recordedForV2();
      const { borrowed, borrowedContents } = recordedForV3();
      const stored = { ...storedForV2(format), renderer: 3, borrowed };
      const selection = selectionSchema.parse(stored);
      expect(JSON.parse(JSON.stringify(packSelection(selection)))).toEqual(stored);
      const whole = renderSelection(selection, tag, inputs, contents, { borrowedContents });
      borrowedContents.delete(4);
      borrowedContents.get(6)!.delete(9);
      const erased = renderSelection(selection, tag, inputs, contents, { borrowedContents });
      const lines = [whole, erased].flatMap(({ system, messages, tokens }) => [
        `# ${tokens} tokens`,
        system ?? [],
        messages,
        '',
      ]);
      await expect(lines.flat().join('\n')).toMatchFileSnapshot(`golden/v3-${format}.txt`);
    },
  );
});

/** A history with all that renderer 4 mends by a model's rules. Its first turn is left out, and its change carried. */
function recordedForV4() {
  const offer = { type: 'tool_addition', tool: { type: 'tool_reference', name: 'book' } };
  const search = { type: 'server_tool_use', id: 'srv', name: 'web_search', input: {} };
  const bytes = { type: 'point_cloud', data: 'Ab-_'.repeat(2000) };
  return new Chat()
    .append(['Be brief.', 'Use euros.'].map((content) => ({ role: 'developer', content })))
    .append(
      [user('Hello.'), { role: 'system', content: [offer], output_config: { effort: 'low' } }],
      'anthropic',
    )
    .append([user('Find it.'), chatCalls('functions.find:0'), chatResult('functions.find:0', 'Row 7.')])
    .append(
      [
        { role: 'system', content: 'Smile.', clear_at: 'next_user_message' },
        user([bytes]),
        {
          ...assistant([{ type: 'text', text: 'Looking.', parsed_output: null }, search]),
          diagnostics: null,
        },
        user('Never mind.'),
        assistant('Fine.'),
      ],
      'anthropic',
    )
    .pin('VAT is 19%.');
}

describe('renderer 4', () => {
  const rulesOfModels = [
    undefined,
    { vendor: 'anthropic', systemMessages: 'after-user' },
    { vendor: 'other', systemMessages: 'anywhere', callIds: 'any' },
    { vendor: 'other', systemMessages: 'none', alternatingRoles: true, knowsTools: false },
    {
      vendor: 'other',
      systemMessages: 'first',
      alternatingRoles: true,
      endsWithUser: true,
      callIds: 'nine-characters',
    },
  ];

  it.each(formats)('renders the recorded bytes in %s, by the recorded rules', async (format) => {
    const { tag, contents } = recordedForV4();
    const lines = rulesOfModels.flatMap((rules) => {
      const selection = selectionSchema.parse({
        renderer: 4,
        strategy: 'trim',
        budget: 1000,
        format,
        rules,
        tokens: 0,
        latestTurn: 4,
        instructions: { tokens: 0, revisions: [[2, 3]] },
        pins: [[14, 0]],
        turns: [[2, 4, 0, [[6, 13]]]],
        carried: format === 'anthropic' && rules?.vendor !== 'other' ? [[5, 5]] : undefined,
        stubs: [['attachments', 8, [[10, 10]]]],
      });
      const { system, messages, tokens } = renderSelection(selection, tag, {}, contents);
      return [`# ${JSON.stringify(rules ?? {})}: ${tokens} tokens`, system ?? [], messages, ''].flat();
    });
    await expect(lines.join('\n')).toMatchFileSnapshot(`golden/v4-${format}.txt`);
  });
});

describe('the table of renderers', () => {
  const { tag, contents } = recorded();

  it('renders a selection with the renderer that it names', () => {
    renderers[0] = (...given) => ({ ...renderers[1]!(...given), messages: ['"old"'] });
    onTestFinished(() => void Reflect.deleteProperty(renderers, 0));
    const messagesOf = (renderer: number) =>
      renderSelection(selectionIn('openai', renderer), tag, inputs, contents).messages;
    expect(messagesOf(0)).toEqual(['"old"']);
    expect(messagesOf(1).join()).toContain('VAT is 19%.');
  });

  it("reads a newer release's selection, and asks for an upgrade to render it", () => {
    const selection = selectionIn('openai', rendererVersion + 1);
    expect(() => renderSelection(selection, tag, inputs, contents)).toThrow(/newer release.*upgrade Turnlog/);
  });
});

describe('a stored selection', () => {
  it('is packed into the tuples that it was read from', () => {
    expect(JSON.stringify(packSelection(selectionIn('openai')))).toBe(JSON.stringify(storedIn('openai')));
  });

  it('replays without what was redacted since, in turns and in summaries', async () => {
    const secret = said('Never share the gate code 5521.');
    const chat = await chatOf(plainTurns(100).with(2, secret).with(98, secret));
    const { selection, text } = chat.prompt({ budget: 2000, recall: { turns: [3] } });
    expect(text.match(/5521/g)).toHaveLength(3);
    const contents = chat.redact(3, 99).fetch(revisionsOf(selection));
    const replayed = renderSelection(selection, chat.tag, {}, contents).messages.join();
    expect(replayed).not.toContain('5521');
    expect(replayed.match(/\[redacted\]/g)).toHaveLength(4);
  });

  it('holds no text, and is under 600 bytes at turn 1,000, or 1,500 at a budget of 8,000', async () => {
    const chat = await chatOf(plainTurns(1000).with(0, said('Never pay by cheque.')));
    for (const [budget, bytes] of [
      [2000, 600],
      [8000, 1500],
    ] as const) {
      const json = JSON.stringify(packSelection(chat.prompt({ budget }).selection));
      expect(json.length).toBeLessThan(bytes);
      expect(json).not.toMatch(/cheque|river/);
    }
  });
});
