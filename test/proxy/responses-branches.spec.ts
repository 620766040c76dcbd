import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { assistant, call, proxySuite, user } from './fixtures.js';
import { itemGist, referenceTo, ResponsesApp, result } from './responses-app.js';
import { sendJson } from './upstream.js';

const suite = proxySuite();

/** A branch of a chat: every item on it, and the response that it ends with. */
interface Branch {
  readonly items: readonly any[];
  readonly responseId?: string;
}

/** How each kind of client sends a reply's item back. */
const resent: Record<string, (item: any) => object | []> = {
  items: (item) => item,
  references: (item) => (item.id && !item.call_id ? referenceTo(item) : { ...item, id: undefined }),
  'no reasoning': ({ id, ...item }) =>
    item.type === 'reasoning' ? [] : id && item.role ? assistant(itemGist(item)) : item,
};

const move = fc.record({
  /** Counted back from the newest branch. Anything but 0 is a regenerate, an edit or a return to an old branch. */
  back: fc.oneof(fc.constant(0), fc.nat(5)),
  question: fc.constantFrom('Yes.', 'Go on.', 'Why?'),
  callCounts: fc.array(fc.integer({ min: 1, max: 2 }), { maxLength: 2 }),
  thinks: fc.boolean(),
  failures: fc.nat(1),
});

const spoken = (items: readonly any[]) => items.filter(({ type }) => type !== 'reasoning').map(itemGist);

it.each(['previous_response_id', ...Object.keys(resent)])(
  'gives the model the branch that the user is on, for a client that sends %s',
  async (sends) => {
    const { upstream } = suite;
    await fc.assert(
      fc.asyncProperty(fc.array(move, { minLength: 8, maxLength: 8 }), async (moves) => {
        const app = new ResponsesApp(suite.server);
        const step = async (from: Branch, added: object[]): Promise<Branch> => {
          const items = [...from.items, ...added];
          const response = await (resent[sends]
            ? app.ask(items.flatMap(resent[sends]))
            : app.ask(added, { previous_response_id: from.responseId }));
          expect(spoken(upstream.last.body.input)).toEqual(spoken(items));
          return { items: [...items, ...response.output], responseId: response.id };
        };
        const branches = [await step({ items: [] }, [user('Hello.')])];

        for (const [number, { back, question, callCounts, thinks, failures }] of moves.entries()) {
          let branch = branches.at(-1 - (back % branches.length))!;
          let added: object[] = [user(question)];
          for (const [round, count] of [...callCounts, 0].entries()) {
            const calls = Array.from({ length: count }, (_, at) => call(`c${number}_${round}_${at}`));
            for (let failure = 0; failure < failures; failure++) {
              upstream.next(({ response }) => sendJson(response, 503, {}));
              await expect(step(branch, added)).rejects.toMatchObject({ status: 503 });
            }
            upstream.next({
              thinking: thinks ? 'Hm.' : undefined,
              text: count ? undefined : `A${number}`,
              calls,
            });
            branch = await step(branch, added);
            added = calls.map(({ id }) => result(id));
          }
          branches.push(branch);
        }
      }),
      { seed: 16, numRuns: 2 },
    );
  },
);

describe('in a conversation that also has the copy of a UI message', () => {
  async function saveUi({ chat }: ResponsesApp, response: any) {
    const { receiptId } = (await chat.listTurns()).turns.at(-1)!.messages.at(-1)!;
    const parts = [
      { type: 'text', text: response.output_text },
      { type: 'data-note', data: 'Seen.' },
    ];
    const message = { id: response.id, role: 'assistant', parts };
    expect(await chat.saveUiReply({ receiptId: receiptId!, message })).toEqual({ saved: true });
  }

  async function askAndSaveUi() {
    const app = new ResponsesApp(suite.server);
    const first = await app.ask([user('Hello.')]);
    await saveUi(app, first);
    return { app, first };
  }

  it('names an unknown response or item as the cause', async () => {
    const { app } = await askAndSaveUi();
    await expect(app.after({ id: 'resp_unknown' }, 'Go on.')).rejects.toThrow('no response with this id');
    await expect(app.ask([referenceTo({ id: 'msg_unknown' }), user('Go on.')])).rejects.toThrow(
      'an item that is not in this conversation',
    );
  });

  it('returns to an old branch', async () => {
    const { app, first } = await askAndSaveUi();
    const left = await app.after(first, 'Left.');
    await saveUi(app, left);
    await app.after(first, 'Right.');
    await app.after(left, 'Go on.');
    const expected = ['Hello.', first.output_text, 'Left.', left.output_text, 'Go on.'];
    expect(spoken(suite.upstream.last.body.input)).toEqual(expected);
  });
});
