import { describe, expect, it, onTestFinished } from 'vitest';
import {
  packSelection,
  renderers,
  rendererVersion,
  renderSelection,
  revisionsOf,
  selectionSchema,
} from '#context';
import { formats, type Format } from '#contracts';
import { assistant, chatCalls, chatResult, user } from '../../libs/messages/src/testing/samples.js';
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
  it.each(formats)(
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

  it('holds no text, and is under 600 bytes at turn 1,000', async () => {
    const chat = await chatOf(plainTurns(1000).with(0, said('Never pay by cheque.')));
    for (const budget of [2000, 8000]) {
      const json = JSON.stringify(packSelection(chat.prompt({ budget }).selection));
      expect(json.length).toBeLessThan(600);
      expect(json).not.toMatch(/cheque|river/);
    }
  });
});
