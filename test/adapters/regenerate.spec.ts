import type { ModelMessage } from 'ai';
import { turnlogMiddleware } from 'turnlog/ai-sdk';
import { describe, expect, it } from 'vitest';
import { aiSdks } from './ai-sdks.js';
import { useAdapterWorld } from './fixtures.js';

const world = useAdapterWorld({ env: { TURNLOG_MAX_MESSAGES: '10' } });

/** Questions begin with Q, and anything else is a reply. */
const roleOf = (text: string) => (text.startsWith('Q') ? 'user' : 'assistant');
const messagesOf = (texts: string): ModelMessage[] =>
  texts.split(' ').map((content) => ({ role: roleOf(content), content }));
const linesOf = (texts: string) => texts.split(' ').map((text) => `${roleOf(text)}: ${text}`);

describe.each(aiSdks)('a history that an app on ai $major resends', ({ ai, createProvider }) => {
  function ask(messages: ModelMessage[]) {
    const middleware = turnlogMiddleware({ ...world.options, resendsHistory: true });
    const model = createProvider({ name: 'scripted', baseURL: world.model.baseUrl })('gpt-4o');
    return ai.generateText({ model: ai.wrapLanguageModel({ model, middleware }), messages });
  }
  const store = (messages: object[]) => world.chat.appendMessages({ format: 'ai-sdk', messages });
  const three = 'Q1 A1 Q2 A2 Q3 A3';

  it.each([
    ['regenerates the first reply', three, 'Q1', 'Q1'],
    ['regenerates the second reply', three, 'Q1 A1 Q2', 'Q1 A1 Q2'],
    ['regenerates the last reply', three, 'Q1 A1 Q2 A2 Q3', 'Q1 A1 Q2 A2 Q3'],
    ['regenerates before an unanswered question', 'Q1 A1 Q2 A2 Q3', 'Q1 A1 Q2', 'Q1 A1 Q2'],
    ['regenerates among equal turns', 'Q A Q A Q A Q', 'Q A Q', 'Q A Q'],
    ['edits the first question', three, 'Qx', 'Qx'],
    ['edits the second question', three, 'Q1 A1 Qx', 'Q1 A1 Qx'],
    ['edits a reply and asks the next question again', three, 'Q1 Ax Q2', 'Q1 Ax Q2'],
    ['goes on from an earlier reply', three, 'Q1 A1', 'Q1 A1'],
    ['goes on from a window', three, 'A2 Q3 A3 Q4', `${three} Q4`],
    ['regenerates within a window', `${three} Q4 A4`, 'Q2 A2 Q3', 'Q1 A1 Q2 A2 Q3'],
    ['edits within a window', `${three} Q4 A4`, 'A2 Qx', 'Q1 A1 Q2 A2 Qx'],
    ['regenerates with a turn left out', `${three} Q4 A4 Q5 A5`, 'Q1 A1 Q3 A3 Q4', `${three} Q4`],
  ])('%s', async (_, stored, sent, asked) => {
    await store(messagesOf(stored));
    await ask(messagesOf(sent));
    expect(world.sent()).toEqual(linesOf(asked));
    expect(await world.transcript()).toEqual(linesOf(`${asked} OK.`));
  });

  describe('past the limit of one request', () => {
    const turns = (from: number, to: number) =>
      Array.from({ length: to - from + 1 }, (_, at) => `Q${from + at} A${from + at}`).join(' ');

    it('is stored whole at first, and then goes on, regenerates and edits', async () => {
      for (const asked of [
        `${turns(1, 20)} Q21`,
        `${turns(1, 20)} Q21 OK. Q22`,
        `${turns(1, 8)} Q9`,
        `${turns(1, 6)} Qx`,
      ]) {
        await ask(messagesOf(asked));
        expect(await world.transcript()).toEqual(linesOf(`${asked} OK.`));
      }
    });

    it.each([
      ['far ahead of the stored one', turns(1, 2), `${turns(1, 9)} Q10`],
      ['all alike', 'Q A Q A Q A Q A Q A', 'Q A Q A Q A Q A Q A Q'],
    ])('is refused, and changes nothing, where it is %s', async (_, stored, sent) => {
      await store(messagesOf(stored));
      await expect(ask(messagesOf(sent))).rejects.toMatchObject({ code: 'too_large' });
      expect(await world.transcript()).toEqual(linesOf(stored));
    });
  });

  it('keeps the tool traffic that the app prunes from old turns, through a regenerate', async () => {
    const call = { toolCallId: 'a', toolName: 'look' };
    await store([
      ...messagesOf('Q1'),
      { role: 'assistant', content: [{ type: 'tool-call', ...call, input: {} }] },
      { role: 'tool', content: [{ type: 'tool-result', ...call, output: { type: 'text', value: 'Seen.' } }] },
      ...messagesOf('A1 Q2 A2 Q3 A3'),
    ]);
    await ask(messagesOf('Q1 A1 Q2'));
    const traffic = ['assistant: look({})', 'tool: Seen.'];
    expect(await world.transcript()).toEqual(['user: Q1', ...traffic, ...linesOf('A1 Q2 OK.')]);
  });

  it('regenerates a reply to a redacted question, and does not bring the text back', async () => {
    await store(messagesOf('Q1 A1 Q-5521 A2 Q3 A3'));
    await world.chat.redact({ text: '5521', reason: 'A gate code' });
    await ask(messagesOf('Q1 A1 Q-5521'));
    expect(await world.transcript()).toEqual(linesOf('Q1 A1 Q-[redacted] OK.'));
  });

  it('stores no reply to a question that a regenerate took back while the model wrote', async () => {
    await store(messagesOf('Q1 A1 Q2 A2'));
    world.model.next({ text: 'A3', meanwhile: () => ask(messagesOf('Q1 A1 Q2')) });
    await ask(messagesOf('Q1 A1 Q2 A2 Q3'));
    expect(await world.transcript()).toEqual(linesOf('Q1 A1 Q2 OK.'));
  });

  it('stores the reply to a question that was redacted while the model wrote', async () => {
    world.model.next({ text: 'A1', meanwhile: () => world.chat.redact({ text: '5521', reason: 'A code' }) });
    await ask(messagesOf('Q-5521'));
    expect(await world.transcript()).toEqual(linesOf('Q-[redacted] A1'));
  });
});
