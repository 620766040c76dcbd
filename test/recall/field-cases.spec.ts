import { describe, expect, it } from 'vitest';
import { filler, type Instance, start, topicEmbedder, turn } from './fixtures.js';

async function promptText(memory: Instance, query: string, budget: number): Promise<string> {
  return JSON.stringify((await memory.call('buildContext', { budget, query })).messages);
}

const callOf = (id: string, name: string, input: object) => ({
  role: 'assistant',
  content: 'Let me look for the locker code.',
  tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
});
const resultOf = (id: string, result: unknown) => ({
  role: 'tool',
  tool_call_id: id,
  content: JSON.stringify(result),
});

describe("F27: the agent's own searches", () => {
  const fact = 'Before I forget, the code of my locker at the swimming pool is 4412.';
  const requests = [
    'What is my locker code?',
    'locker code',
    'Remind me of my locker code.',
    'My locker code again',
  ];

  it.each([
    ['memory_search', undefined],
    ['mcp__turnlog__memory_search', undefined],
    ['look_back', undefined],
    ['memory_search', topicEmbedder()],
  ])('are never hits, and turn 3 stays the first, when the tool is %s', async (name, embedder) => {
    const memory = await start({ embedder });
    await memory.append([...filler(2), ...turn(fact), ...filler(30)]);
    const lookups: string[] = [];
    const firstHits: string[] = [];
    for (let round = 0; round < 6; round++) {
      await memory.append([{ role: 'user', content: requests[round % requests.length] }]);
      lookups.push(
        ...(await memory.append([callOf(`c${round}`, name, { query: 'locker code' })])).messageIds,
      );
      const { hits } = await memory.search('locker code', { limit: 100 });
      firstHits.push(hits[0].text);
      lookups.push(...(await memory.append([resultOf(`c${round}`, { hits })])).messageIds);
      await memory.append([{ role: 'assistant', content: 'Your locker code is 4412.' }, ...filler(3)]);
      await memory.compact();

      const after = await memory.search('locker code', { limit: 100 });
      expect(after.hits[0]).toMatchObject({ turn: 3, text: fact });
      expect(after.hits.filter((hit: any) => lookups.includes(hit.messageId))).toEqual([]);
    }

    expect(firstHits).toEqual(Array(6).fill(fact));

    await memory.append(filler(300));
    const sent = await promptText(memory, 'What is my locker code?', 2000);
    expect(sent).toContain(fact);
    expect(sent).not.toMatch(/Let me look|hits/);
  });

  it('are no hits when they found nothing or failed', async () => {
    const memory = await start();
    await memory.append([
      { role: 'user', content: 'Go.' },
      callOf('a', 'look_back', { query: 'locker' }),
      resultOf('a', { hits: [] }),
      callOf('b', 'memory_read', { turn: 99 }),
      resultOf('b', { error: 'No such turn for the locker.' }),
    ]);
    expect(await memory.texts('locker hits')).toEqual([]);
  });

  it("leave another tool's result in the same message to be found", async () => {
    const memory = await start();
    const { messageIds } = await memory.append(turn('My locker is 4412.'));
    const quote = JSON.stringify({ hits: [{ messageId: messageIds[0], text: 'My locker is 4412.' }] });
    const uses = ['memory_search', 'weather'].map((name) => ({
      type: 'tool_use',
      id: name,
      name,
      input: {},
    }));
    const results = [
      { type: 'tool_result', tool_use_id: 'memory_search', content: quote },
      { type: 'tool_result', tool_use_id: 'weather', content: 'Hail in Tromsø.' },
    ];
    const exchange = [
      { role: 'user', content: 'Go.' },
      { role: 'assistant', content: uses },
      { role: 'user', content: results },
    ];
    await memory.append(exchange, { format: 'anthropic' });
    expect(await memory.texts('locker')).toEqual(['My locker is 4412.']);
    expect(await memory.texts('hail')).toEqual(['Hail in Tromsø.']);

    await memory.append(filler(300));
    const sent = await promptText(memory, 'Was there hail?', 1000);
    expect(sent).toContain('Hail in Tromsø.');
    expect(sent).not.toContain('hits');
  });

  it("do not find the query's own message, or an earlier copy of the question", async () => {
    const memory = await start();
    await memory.append([...turn(fact), ...turn('What is my locker code?')]);
    expect(await memory.texts('What is my locker code?')).toEqual([fact]);
    await memory.append([{ role: 'user', content: 'I need the pool number.' }]);
    expect(await memory.texts('I need the pool number.')).toEqual([fact]);
  });
});

it('F28: reasoning between <think> tags is neither found, embedded nor recalled', async () => {
  const embedder = topicEmbedder();
  const memory = await start({ embedder });
  const reply =
    '<think>It leaves from platform 99. No, that is the old timetable.</think> It leaves from platform 2.';
  await memory.append([...turn('And the night train?', reply), ...filler(200)]);
  await memory.compact();
  expect((await memory.texts('platform'))[0]).toBe('It leaves from platform 2.');
  expect(await memory.texts('old timetable 99')).not.toContainEqual(expect.stringContaining('platform'));
  expect(embedder.seen.join()).not.toContain('platform 99');
  const sent = await promptText(memory, 'Which platform?', 1000);
  expect(sent).toContain('platform 2');
  expect(sent).not.toContain('platform 99');
});

it('F30: a new job is recalled with the old one, whatever else is said about work', async () => {
  const memory = await start();
  const shopTalk = (turns: number) =>
    Array.from({ length: turns }, (_, index) => {
      const said = [
        `I work on report ${index} today.`,
        `I started at ${(index % 12) + 1} and work at home.`,
        `Where does work item ${index} go?`,
        `My new job needs form ${index}.`,
      ];
      return turn(said[index % said.length]!, `That should work, ${index} is good work.`);
    }).flat();
  await memory.append([
    ...turn('I work at Northwind Bakery.'),
    ...shopTalk(300),
    ...turn('Big news, I started at Contoso Freight.'),
    ...shopTalk(500),
  ]);
  await memory.compact();
  expect(await promptText(memory, 'Where do I work?', 2000)).toContain('I started at Contoso Freight.');
});

describe('F32: a search in another language', () => {
  it.each([
    ['häuser', 'Haus'],
    ['Katzen', 'Katze'],
    ['Freundinnen', 'Freundin'],
    ['gekauft', 'kaufen'],
    ['gatos', 'gato'],
    ['canciones', 'canción'],
    ['luces', 'luz'],
    ['trabajaba', 'trabajo'],
    ['chevaux', 'cheval'],
    ['mangées', 'manger'],
    ['limões', 'limão'],
    ['viagens', 'viagem'],
    ['comprei', 'comprar'],
    ['ΟΔΟΣ', 'οδός'],
    ['ISPARTA', 'ısparta'],
    ['İZMİR', 'izmir'],
    ['STRAẞE', 'Straße'],
    ['МОСКВА', 'москва'],
  ])('finds "%s" and "%s" by each other', async (one, other) => {
    const memory = await start();
    await memory.append([...turn(one), ...turn(other), ...filler(3)]);
    expect(await memory.texts(one)).toEqual(expect.arrayContaining([one, other]));
    expect(await memory.texts(other)).toEqual(expect.arrayContaining([one, other]));
  });

  it('tells a stop word of one language from a word of another', async () => {
    const memory = await start();
    const german = 'Die Katze war nicht in dem Haus, und sie hat mich nicht gesehen.';
    const spanish = 'Los gatos son de mi hermana y viven con ella.';
    const french = 'Nous avons vu un ours dans la forêt.';
    const english = ['The plants will die.', 'My son lost his hat.', 'The war is over.', 'Her car is red.'];
    await memory.append(
      [german, spanish, french, ...english, 'Der Hund ist alt.'].flatMap((text) => turn(text)),
    );

    expect(await memory.texts('Wo sind die Häuser?')).toEqual([german]);
    expect(await memory.texts('¿Cómo son los gatos?')).toEqual([spanish]);
    expect(await memory.texts('und der')).toEqual([]);
    expect(await memory.texts('ours')).toEqual([french]);
    for (const [query, place] of Object.entries({ die: 0, 'my son': 1, 'blue hat': 1, war: 2, car: 3 })) {
      expect(await memory.texts(query)).toContain(english[place]);
    }
  });

  it('gives English text no stems of other languages', async () => {
    const memory = await start();
    await memory.append([...turn('Her car is in the shop.'), ...turn('Take care!')]);
    expect(await memory.texts('care')).toEqual(['Take care!']);
    expect((await memory.texts('car'))[0]).toBe('Her car is in the shop.');
  });
});
