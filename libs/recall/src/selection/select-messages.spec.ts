import { describe, expect, it } from 'vitest';
import { Transcript } from '#conversation';
import { parseMessage } from '#messages';
import { KeywordSearch } from '../keywords/keyword-search.js';
import { MessageIndex } from '../keywords/message-index.js';
import { parseQuery } from '../keywords/query.js';
import { Segment } from '../keywords/segment.js';
import { termsOf } from '../keywords/terms.js';
import { fuse } from '../ranking/fuse.js';
import { BestMatches } from '../ranking/match.js';
import { selectMessages } from './select-messages.js';

const perSegment = 512;
const dayMs = 86_400_000;

interface Said {
  role: 'user' | 'assistant' | 'tool';
  content: string;
  name?: string;
  sentAt?: number;
}

const user = (content: string, fields: Partial<Said> = {}): Said => ({ role: 'user', content, ...fields });
const reply = (content: string, fields: Partial<Said> = {}): Said => ({
  role: 'assistant',
  content,
  ...fields,
});
const filler = (turns: number, fields: Partial<Said> = {}): Said[] =>
  Array.from({ length: turns }, (_, index) => [
    user(`Good, lorem ipsum dolor sit amet number ${index}x.`, fields),
    reply(`Good, consectetur adipiscing elit sed eiusmod ${index}y.`, fields),
  ]).flat();
const padding = (sentences: number): string =>
  'Tempor incididunt labore dolore magna aliqua. '.repeat(sentences);

/** Indexes a conversation. The result lists what a query recalls from it, with cut messages in brackets. */
async function recallFrom(conversation: readonly Said[]) {
  const said = [...conversation, user('Next.', { sentAt: conversation.at(-1)!.sentAt })];
  const messages = said.map(({ sentAt: _sentAt, ...fields }) =>
    parseMessage(
      'openai',
      JSON.stringify(fields.role === 'tool' ? { ...fields, tool_call_id: 'c' } : fields),
    ),
  );
  const transcript = new Transcript();
  const indexed = [];
  let turn = 0;
  for (const [place, message] of messages.entries()) {
    const { role, sentAt = 0 } = said[place]!;
    const revision = place + 1;
    if (role === 'user') turn++;
    const entry = {
      messageId: revision,
      revision,
      sentAt,
      role,
      format: 'openai',
      tokens: message.tokens,
    } as const;
    transcript.append(turn, entry, { revision, historyRevision: revision, recordedAt: 0 });
    indexed.push({ revision, holder: revision, turn, ...termsOf(message, sentAt) });
  }
  const segments: Segment[] = [];
  while (indexed.length > 0) segments.push(Segment.of(indexed.splice(0, perSegment)));
  const index = new MessageIndex(segments, (revision) => revision);

  return async (text: string, recallTokens = 4000): Promise<string[]> => {
    const query = parseQuery(text, said.at(-1)!.sentAt ?? 0);
    const search = new KeywordSearch(query);
    const history = {
      id: 2,
      transcript,
      index,
      offers: (message) => message.turn < turn,
      read: async (revision) => messages[revision - 1],
    };
    const best = new BestMatches(256);
    for (const segment of segments) search.count(segment, turn);
    for (const segment of segments.toReversed())
      search.score(
        segment,
        best.from(history, () => true),
        turn,
      );
    const { namedSpeakers, strength, wordWeights } = search;
    const selected = await selectMessages({
      query,
      matches: fuse(best.bestFirst(), [], 256),
      namedSpeakers,
      strength,
      wordWeights,
      historiesWith: () => [history],
      recallTokens,
    });
    return selected.map(({ revision, passages }) => {
      const whole = messages[revision - 1]!.cleanPassages.map((passage) => passage.text).join('\n');
      return passages ? `[${passages.map(([start, end]) => whole.slice(start, end)).join('|')}]` : whole;
    });
  };
}

describe('ranking', () => {
  it('puts the answer after the question that matches, also when it came hours later', async () => {
    const recall = await recallFrom([
      ...filler(20),
      user('Ask me.'),
      reply('Which colour is the kayak?'),
      user('Teal.', { sentAt: dayMs }),
      ...filler(20, { sentAt: dayMs }),
    ]);
    expect((await recall('kayak colour')).slice(0, 2)).toEqual(['Which colour is the kayak?', 'Teal.']);
  });

  it("lends a match's score to its sitting, and to no other", async () => {
    const [before, during] = [{ sentAt: 0 }, { sentAt: dayMs }];
    const recall = await recallFrom([
      ...filler(20, before),
      user('Earlier matter.', before),
      user('The kayak has a leak.', during),
      ...filler(2, during),
      user('Resin should do.', during),
      ...filler(20, { sentAt: 2 * dayMs }),
    ]);
    const recalled = await recall('kayak leak');
    expect(recalled).toContain('Resin should do.');
    expect(recalled).toHaveLength(6);
  });

  it('favours no role', async () => {
    const recall = await recallFrom([
      user('A'),
      reply('Kayak one.'),
      ...filler(40),
      user('Kayak two.'),
      ...filler(40),
    ]);
    expect((await recall('one kayak'))[0]).toBe('Kayak one.');
    expect((await recall('two kayak'))[0]).toBe('Kayak two.');
  });

  it('finds the day that "two weeks ago" means', async () => {
    const days = [0, 10, 20, 24].map((day) => [
      user(`I bought lamp ${day}z.`, { sentAt: day * dayMs }),
      ...filler(10, { sentAt: day * dayMs }),
    ]);
    const recall = await recallFrom(days.flat());
    expect((await recall('What did I buy two weeks ago?'))[0]).toBe('I bought lamp 10z.');
  });

  it('leaves out an earlier copy of the query, and recalls its answer', async () => {
    const recall = await recallFrom([
      ...filler(20),
      user('When is the ferry?'),
      reply('At nine.'),
      ...filler(20),
    ]);
    const recalled = await recall('when is the ferry');
    expect(recalled[0]).toBe('At nine.');
    expect(recalled).not.toContain('When is the ferry?');
  });

  it('gives a weak query little room', async () => {
    const recall = await recallFrom(filler(300));
    expect(await recall('zebra')).toEqual([]);
    expect(await recall('Good, and the zebra?')).toHaveLength(3);
  });

  it('lists no more from a turn of 10,000 messages than from a short one', async () => {
    const steps = Array.from({ length: 10_000 }, (_, step) =>
      reply(`Step ${step}s ${step % 20 ? 'ran' : 'hit a timeout'}.`),
    );
    const recall = await recallFrom([user('Go.'), ...steps]);
    const recalled = await recall('timeout in step 5000s', 400);
    expect(recalled[0]).toBe('Step 5000s hit a timeout.');
    expect(recalled.length).toBeLessThan(100);
  });
});

describe('a long message', () => {
  const fact = 'Simmer the snapper with mango for ten minutes.';
  const long = `${padding(60)}${fact} ${padding(60)}`;

  it('is listed by its passages and then whole, ahead of weak short matches', async () => {
    const weak = Array.from({ length: 40 }, (_, index) => user(`Mango ${index}m.`));
    const recall = await recallFrom([user('Dinner?'), reply(long), ...filler(200), ...weak]);
    const recalled = await recall('snapper with mango');
    const cutAt = recalled.findIndex((text) => text.startsWith('[') && text.includes(fact));
    expect(recalled[cutAt]).toMatch(/^\[Tempor.{100,300}aliqua\.\]$/);
    expect(recalled.indexOf(long)).toBeGreaterThan(cutAt);
    expect(recalled.indexOf(long)).toBeLessThan(6);
  });

  it('is listed only by its passages where the whole cannot fit', async () => {
    const recall = await recallFrom([user('Dinner?'), reply(long), ...filler(50)]);
    const recalled = await recall('snapper with mango', 500);
    expect(recalled.filter((text) => text.includes(fact))).toEqual([expect.stringMatching(/^\[/)]);
  });

  it.each([
    ['lines', '\n'],
    ['one line', ','],
  ])('is found by a passage in a huge tool result of %s', async (_name, separator) => {
    const rows = Array.from({ length: 8_000 }, (_, row) => `order ${row}r status shipped`);
    rows[6_543] = 'order 6543r status refunded by Okafor';
    const recall = await recallFrom([
      user('List.'),
      { role: 'tool', content: rows.join(separator) },
      ...filler(50),
    ]);
    const [passage] = (await recall('Which order has the status refunded?')).filter((text) =>
      text.startsWith('['),
    );
    expect(passage).toContain(rows[6_543]);
    expect(passage!.length).toBeLessThan(1000);
  });

  it('is cut without its reasoning', async () => {
    const recall = await recallFrom([
      user('Dinner?'),
      reply(`<think>Snapper with lime.</think>${long}`),
      ...filler(50),
    ]);
    const recalled = (await recall('snapper', 500)).join();
    expect(recalled).toContain(fact);
    expect(recalled).not.toContain('lime');
  });
});

describe('a fact that was replaced', () => {
  it.each([
    ['Where do I work?', 'I work at Northwind Bakery.', 'Big news, I started at Contoso Freight.'],
    ['Who is my employer?', "I'm a baker at Northwind.", 'Just joined Contoso!'],
    ['where do i work', 'i work at northwind', 'so, i started at contoso last week'],
    ['Where do I live?', 'I live in Leeds.', 'We finally moved to Porto, any tips?'],
    ["What's my name?", 'My name is Robert.', 'Please call me Bobbie from now on.'],
    ['Who is my partner?', 'My girlfriend is Ana.', "I'm seeing Noor these days."],
    ['Where do I study?', 'I study at Ridgefield.', 'I transferred to Lakemont.'],
    ['What car do I drive?', 'I drive a Honda Civic.', 'I just bought a used Subaru.'],
    ["What's my phone number?", 'My phone number is 555 0101.', 'You can reach me at 555 0199 now.'],
    ['Wo arbeite ich?', 'Ich arbeite bei Nordwind.', 'Ich habe gestern bei Contoso angefangen.'],
    ['¿Dónde vivo?', 'Vivo en Sevilla.', 'Me mudé a Bilbao.'],
    ['Où est-ce que je travaille ?', 'Je travaille chez Nordwind.', 'J’ai commencé chez Contoso.'],
    ['Onde eu moro?', 'Moro em Braga.', 'Mudei para Faro.'],
    ['私の仕事は何ですか？', 'パン屋で働いています。', 'コントソに転職しました。'],
    ['我住在哪里？', '我住在北京。', '上个月搬到上海了。'],
  ])('comes after what replaced it: %s', async (query, older, newer) => {
    const recall = await recallFrom([user(older), ...filler(20), user(newer), ...filler(20)]);
    expect((await recall(query)).slice(0, 2)).toEqual([newer, older]);
  });

  it('brings its update along when the query names only the old value', async () => {
    const [older, newer] = ['I work at Northwind.', 'I started at Contoso.'];
    const recall = await recallFrom([user(older), ...filler(40), user(newer), ...filler(40)]);
    expect((await recall('Northwind')).slice(0, 2)).toEqual([newer, older]);
  });

  it('is updated by the sentence of a long message that says so', async () => {
    const newer = user(`${padding(40)}I started at Contoso. ${padding(40)}`);
    const recall = await recallFrom([user('I work at Northwind.'), ...filler(40), newer, ...filler(40)]);
    expect((await recall('Where do I work?', 300))[0]).toMatch(/^\[.*I started at Contoso\./);
  });

  it.each([
    user('I started at Contoso.', { name: 'Tomas' }),
    reply('I started at Contoso.'),
    user('I started at 9 AM.', { name: 'Mara' }),
    user("I'll start with Trello.", { name: 'Mara' }),
    user('I joined the meeting late.', { name: 'Mara' }),
    user('Should I work at Contoso?', { name: 'Mara' }),
  ])('is not replaced by %j', async (other) => {
    const recall = await recallFrom([
      user('I work at Northwind.', { name: 'Mara' }),
      ...filler(40),
      other,
      ...filler(40),
    ]);
    expect(await recall('Northwind')).not.toContain(other.content);
  });
});
