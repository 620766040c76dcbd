import { describe, expect, it } from 'vitest';
import { assistant, call, formats, proxySuite, user } from './fixtures.js';
import { sendJson } from './upstream.js';

const suite = proxySuite();
const [one, two, three, noted] = [user('One.'), user('Two.'), user('Three.'), assistant('Noted.')];
const overloaded = ({ response }: any) => sendJson(response, 529, {}, { 'retry-after-ms': '1' });

describe.each(formats)('%s', (format) => {
  async function afterThreeTurns(headers?: Record<string, string>) {
    const app = suite.app(format, headers);
    await app.ask([one, noted, two, noted, three]);
    return app;
  }

  describe('an app that resends everything', () => {
    it('regenerates the last reply and an earlier one', async () => {
      const app = await afterThreeTurns();
      suite.upstream.next({ text: 'Again.' }, { text: 'Anew.' });
      await app.ask([one, noted, two, noted, three]);
      expect((await app.stored()).slice(2)).toEqual([['Three.', 'Again.']]);
      await app.ask([one, noted, two]);
      expect(suite.prompt()).toEqual(['One.', 'Noted.', 'Two.']);
      expect((await app.stored()).slice(1)).toEqual([['Two.', 'Anew.']]);
    });

    it('edits an earlier question, which retracts what followed it', async () => {
      const app = await afterThreeTurns();
      await app.ask([one, noted, user('Deux.')]);
      expect(suite.prompt()).toEqual(['One.', 'Noted.', 'Deux.']);
      expect((await app.stored()).flat()).toEqual(['One.', 'Noted.', 'Deux.', 'Noted.']);
    });

    it('edits or regenerates the first message where it says that it sends the whole history', async () => {
      for (const first of ['Un.', 'One.']) {
        const app = await afterThreeTurns({ 'Turnlog-History': 'whole' });
        await app.ask([user(first)]);
        expect(await app.stored()).toEqual([[first, 'Noted.']]);
      }
    });

    it('loses nothing when it sends only its last few messages', async () => {
      const app = await afterThreeTurns();
      await app.ask([three, noted, user('Four.')]);
      expect(suite.prompt().filter((gist) => gist !== 'Noted.')).toEqual(['One.', 'Two.', 'Three.', 'Four.']);
    });

    it('loses nothing when its last exchange comes back without what it had added to the question', async () => {
      const app = suite.app(format);
      let last: any[] = [];
      for (const word of ['a', 'b', 'c', 'd']) {
        suite.upstream.next({ text: word.toUpperCase() });
        last = [user(word), await app.ask([...last, user(`Documents. ${word}`)])];
      }
      expect((await app.stored()).flat()).toEqual(['a', 'A', 'b', 'B', 'c', 'C', 'Documents. d', 'D']);
    });

    it('loses nothing when it sends only the last reply with each question', async () => {
      const app = await afterThreeTurns();
      await app.ask([noted, user('Four.')]);
      expect((await app.stored()).slice(2).flat()).toEqual(['Three.', 'Noted.', 'Four.', 'Noted.']);
    });

    it('keeps the tool traffic that it prunes, and brings back no redacted text', async () => {
      const app = suite.app(format);
      const secret = user('The gate code is 5521.');
      suite.upstream.next({ calls: [call('c1')] });
      const calling = await app.ask([secret]);
      await app.ask([secret, calling, ...app.results({ c1: 'Rain.' })]);
      await app.ask([two]);
      await app.chat.redact({ reason: 'A secret.', text: '5521' });
      await app.ask([secret, noted, two, noted, three]);
      expect(suite.upstream.last.text).not.toContain('5521');
      expect(suite.prompt().slice(1)).toEqual(['c1()', 'c1=Rain.', 'Noted.', 'Two.', 'Noted.', 'Three.']);
    });
  });

  describe('an app that sends only new messages', () => {
    it('can say the same thing twice, also after a reply that ran into its cap', async () => {
      const app = suite.app(format);
      suite.upstream.next({ text: 'A' }, { text: 'B', isCapped: true }, { text: 'C' });
      for (const stream of [false, true, false]) await app.ask([user('Go on.')], { stream });
      expect((await app.stored()).map(([, reply]) => reply)).toEqual(['A', 'B [stopped]', 'C']);
    });

    it('can put the same greeting before every question', async () => {
      const app = suite.app(format);
      for (const question of [one, two, three]) await app.ask([assistant('Welcome!'), question]);
      expect((await app.stored()).slice(1).map(([question]) => question)).toEqual(['One.', 'Two.', 'Three.']);
    });

    it('can add a line of its own without replacing the history', async () => {
      const app = await afterThreeTurns();
      await app.ask([assistant('Welcome back.'), user('Four.')]);
      expect(suite.prompt()).toHaveLength(8);
    });

    it('can send the current turn again with each step, though every call has the same id', async () => {
      const app = await afterThreeTurns();
      const turn: object[] = [user('Weather?')];
      suite.upstream.next({ calls: [call('c')] }, { calls: [call('c')] });
      for (let step = 0; step < 2; step++) turn.push(await app.ask(turn), ...app.results({ c: 'Rain.' }));
      await app.ask(turn);
      expect((await app.stored()).slice(3)).toEqual([
        ['Weather?', 'c()', 'c=Rain.', 'c()', 'c=Rain.', 'Noted.'],
      ]);
    });

    it('replaces a result when it has run the tool again', async () => {
      const app = suite.app(format);
      suite.upstream.next({ calls: [call('c')] }, overloaded);
      await app.ask([one]);
      await expect(app.ask(app.results({ c: 'Rain.' }))).rejects.toMatchObject({ status: 529 });
      await app.ask(app.results({ c: 'Sun.' }));
      expect(await app.stored()).toEqual([['One.', 'c()', 'c=Sun.', 'Noted.']]);
    });

    it('does not bring back a turn that was erased during its tool loop', async () => {
      const app = suite.app(format);
      suite.upstream.next({ calls: [call('c')] });
      const calling = await app.ask([user('The gate code is 5521.')]);
      await app.chat.redact({ reason: 'A secret.', turns: [1] });
      await app.ask([user('The gate code is 5521.'), calling, ...app.results({ c: 'Rain.' })]);
      expect(suite.upstream.last.text + String(await app.stored())).not.toContain('5521');
    });

    it('keeps the system message that it sent only once', async () => {
      const app = suite.app(format);
      await app.ask([one], { system: 'Be brief.' });
      await app.ask([two], { system: 'Be formal.' });
      expect(suite.upstream.last.text).not.toContain('Be brief.');
      await app.ask([three]);
      expect(suite.upstream.last.text).toContain('Be brief.');
    });
  });

  describe('a retry', () => {
    it.each(['Call Alice.', 'Alice'])(
      'of a new question is not taken for one of %j, which is masked',
      async (said) => {
        const app = suite.app(format, { 'x-stainless-retry-count': '1' });
        await app.ask([user(said)]);
        await app.chat.redact({ reason: 'A name.', text: 'Alice' });
        await app.ask([two]);
        expect((await app.stored()).flat()).toEqual([
          said.replace('Alice', '[redacted]'),
          'Noted.',
          'Two.',
          'Noted.',
        ]);
      },
    );

    it.each([
      ['only new messages', [three]],
      ['everything', [one, noted, two, noted, three]],
    ])('duplicates no turn, by the SDK or by an app that sends %s', async (_, messages) => {
      const app = suite.app(format);
      await app.ask([one, noted, two]);
      suite.upstream.next(overloaded, overloaded, overloaded);
      await expect(app.ask(messages, {}, { maxRetries: 1 })).rejects.toMatchObject({ status: 529 });
      await app.ask(messages, {}, { maxRetries: 1 });
      expect(suite.upstream.calls).toHaveLength(5);
      expect((await app.stored()).flat()).toEqual(['One.', 'Noted.', 'Two.', 'Noted.', 'Three.', 'Noted.']);
    });

    it.each([
      [{}, { 'x-stainless-retry-count': '1' }],
      [{ 'Idempotency-Key': 'k' }, { 'Idempotency-Key': 'k' }],
    ])('replaces a reply that was stored but never arrived, given %o, then %o', async (first, second) => {
      const app = suite.app(format);
      suite.upstream.next({ text: 'Lost.' });
      await app.ask([one], { system: 'Be brief.' }, { headers: first });
      await app.ask([one], { system: 'Be brief.' }, { headers: second });
      expect(suite.upstream.last.text).not.toContain('Lost.');
      expect(await app.stored()).toEqual([['One.', 'Noted.']]);
    });

    it('is refused under its key once the conversation has gone on', async () => {
      const app = suite.app(format);
      const keyed = { headers: { 'Idempotency-Key': 'k' } };
      await app.ask([one], {}, keyed);
      await app.ask([two]);
      await expect(app.ask([one], {}, keyed)).rejects.toMatchObject({ status: 409 });
      expect(await app.stored()).toHaveLength(2);
    });
  });

  describe('a change while the model writes', () => {
    it('leaves each reply with its own question', async () => {
      const app = suite.app(format);
      const [held, slow] = [suite.upstream.hold(), app.ask([one])];
      const first = await held;
      await app.ask([two]);
      first.say({ text: 'Late.' });
      await slow;
      expect(await app.stored()).toEqual([
        ['One.', 'Late.'],
        ['Two.', 'Noted.'],
      ]);
    });

    it.each(['redact', 'deleteConversation'] as const)(
      'stores no reply to what %s has erased',
      async (erase) => {
        const app = suite.app(format);
        const [held, slow] = [suite.upstream.hold(), app.ask([user('The gate code is 5521.')])];
        const first = await held;
        await (erase === 'redact'
          ? app.chat.redact({ reason: 'A secret.', text: '5521' })
          : app.chat[erase]());
        first.say({ text: 'So it is 5521.' });
        await slow;
        await app.ask([two]);
        expect(suite.upstream.last.text).not.toContain('5521');
      },
    );
  });
});

it('stores a prefilled reply as one message, and a paused one that is continued', async () => {
  const app = suite.app('anthropic');
  suite.upstream.next({ text: ' blue' }, { text: ' and wide.' });
  await app.ask([user('The sea?'), assistant('It is')], { stream: true });
  expect(suite.prompt()).toEqual(['The sea?', 'It is']);
  await app.ask([assistant('It is blue')]);
  expect(suite.prompt()).toEqual(['The sea?', 'It is blue']);
  expect(await app.stored()).toEqual([['The sea?', 'It is blue and wide.']]);
});

it('sends changing system messages where they stood, and records none as an edit', async () => {
  const app = suite.app('openai');
  const now = (content: string) => ({ role: 'system', content });
  const opening = { role: 'developer', content: [{ type: 'text', text: 'Be brief.' }] };
  await app.ask([opening, one, now('It is 9.')]);
  await app.ask([opening, one, noted, now('Notes for two.'), two, now('It is 10.')]);
  const sent = [opening, one, noted, two, noted, now('Notes for three.'), three, now('It is 11.')];
  await app.ask(sent);
  expect(suite.upstream.last.body.messages).toEqual(sent);
  expect((await app.stored()).flat()).toHaveLength(6);
  expect(await app.chat.getConversation()).toMatchObject({ historyRevision: 6 });
});
