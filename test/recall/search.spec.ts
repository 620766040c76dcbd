import { describe, expect, it } from 'vitest';
import { filler, start, turn } from './fixtures.js';

describe('searching a conversation', () => {
  it('finds a message as soon as it is appended', async () => {
    const memory = await start();
    await memory.append([{ role: 'system', content: 'Mind the lockers.' }, ...filler(3)]);
    expect(await memory.search('locker')).toEqual({ hits: [] });
    const sentAt = '2024-03-01T10:00:00.000Z';
    const { messageIds } = await memory.append(turn('My locker is 4412.'), { sentAt });
    expect((await memory.search('Which LOCKERS?')).hits).toEqual([
      {
        conversationId: 'chat',
        turn: 4,
        messageId: messageIds[0],
        text: 'My locker is 4412.',
        score: 1,
        sentAt,
      },
    ]);
  });

  it.each([
    ['what did I buy', 'I bought a kayak.'],
    ['cafe zurich', 'Treffen im Café in Zürich'],
    ['寿司', '私は寿司が好きです'],
    ['猫', '我的猫叫小白'],
    ['서울', '저는 서울에서 살아요'],
    ['iphone', '新しいiPhoneを買った'],
    ['ข้าวผัด', 'ฉันชอบกินข้าวผัดมาก'],
    ['москва', 'Город Москва'],
  ])('finds "%s" in "%s"', async (query, text) => {
    const memory = await start();
    await memory.append([...filler(2), ...turn('今日は晴れ 天气很好'), ...turn(text)]);
    expect(await memory.texts(query)).toEqual([text]);
  });

  it('prefers the speaker and the date that the query names', async () => {
    const memory = await start();
    const said = (name: string, sentAt: string) =>
      memory.append([{ role: 'user', name, content: 'I went hiking.' }], { sentAt });
    await said('Ana', '2023-05-08T12:00:00Z');
    await said('Ben', '2023-06-09T12:00:00Z');
    await said('Cy', '2024-05-20T12:00:00Z');
    const first = async (query: string) => (await memory.search(query)).hits[0]?.turn;
    expect(await first('hiking')).toBe(3);
    expect(await first('When did Ben hike?')).toBe(2);
    expect(await first('hiking in May 2023')).toBe(1);
    expect(await first('What happened on 9 June?')).toBe(2);
    expect(await first('2023')).toBeUndefined();
  });

  it('reads tool results with NUL, a lone surrogate and JSON escapes', async () => {
    const memory = await start();
    const call = { id: 'c1', type: 'function', function: { name: 'look', arguments: '{"q":"a\\nharbour"}' } };
    const result = 'odd\u0000bytes \ud83d here';
    await memory.append([
      { role: 'user', content: 'Look.' },
      { role: 'assistant', content: null, tool_calls: [call] },
      { role: 'tool', tool_call_id: 'c1', content: result },
    ]);
    expect(await memory.texts('bytes\u0000\ud83d')).toEqual([result]);
    expect(await memory.texts('harbour')).toEqual([`look(${call.function.arguments})`]);
  });

  it('answers an excerpt of a huge message', async () => {
    const memory = await start();
    const hay = 'The vault stayed shut all day. '.repeat(10_000);
    await memory.append(turn(`${hay}The vault code is 7731. ${hay}`));
    const [text] = await memory.texts('vault code');
    expect(text).toMatch(/^….*The vault code is 7731\..*…$/);
    expect(text!.length).toBeLessThan(2000);
  });

  it('takes a limit, and any text as a query', async () => {
    const memory = await start();
    await memory.append(filler(400));
    expect(await memory.texts('lorem')).toHaveLength(10);
    expect(await memory.texts('lorem', { limit: 1000 })).toHaveLength(400);
    for (const query of ['" OR * NEAR(', 'the of', '😀', '\\u12', '__proto__']) {
      expect(await memory.texts(query)).toEqual([]);
    }
    await expect(memory.search('lorem', { conversationId: 'other' })).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  it('gives the same answers after a restart, with no room to cache, and after a rebuild', async () => {
    const memory = await start();
    for (const place of [1, 2, 3]) {
      await memory.append([...filler(200), ...turn(`Ferry ${place} ${'leaves '.repeat(place)}`)]);
      await memory.search('ferry');
    }
    const answer = await memory.search('ferry leaves 7x');
    expect(answer.hits).toHaveLength(9);
    expect(await (await start({}, memory.options)).search('ferry leaves 7x')).toEqual(answer);
    expect(await (await start({ cacheBytes: 1 }, memory.options)).search('ferry leaves 7x')).toEqual(answer);
    await memory.store.projections.reset();
    expect(await (await start({}, memory.options)).search('ferry leaves 7x')).toEqual(answer);
  });
});

describe("searching a user's conversations", () => {
  it('ranks across them, and reaches no other user or tenant', async () => {
    const memory = await start();
    await memory.append([...turn('My locker is 4412.'), ...filler(20)], {
      conversationId: 'a',
      userId: 'ana',
    });
    await memory.append(turn('The gym locker is blue.'), { conversationId: 'b', userId: 'ana' });
    await memory.append(turn('Where is a locker?'), { conversationId: 'c', userId: 'ben' });
    const found = async (userId: string, tenant?: string) =>
      (await memory.call('searchUser', { userId, query: 'gym locker' }, tenant)).hits.map(
        (hit: any) => hit.conversationId,
      );
    expect(await found('ana')).toEqual(['b', 'a']);
    expect(await found('ben')).toEqual(['c']);
    expect(await found('ana', 'other')).toEqual([]);
    const prompt = await memory.call('buildContext', { conversationId: 'c', budget: 500, query: 'locker' });
    expect(JSON.stringify(prompt.messages)).not.toContain('4412');

    await memory.call('deleteConversation', { conversationId: 'b' });
    expect(await found('ana')).toEqual(['a']);
  });
});

describe('a prompt with a query', () => {
  it('recalls the matching turn and the answer that follows it', async () => {
    const memory = await start();
    await memory.append([
      ...filler(50),
      ...turn('Ask me.', 'Which colour?'),
      ...turn('Teal.'),
      ...filler(300),
    ]);
    const query = 'Which colour did I pick?';
    await memory.append([{ role: 'user', content: query }]);
    const sent = async (fields = {}) =>
      JSON.stringify((await memory.call('buildContext', { budget: 600, ...fields })).messages);
    expect(await sent()).not.toContain('Teal.');
    expect(await sent({ query })).toContain('Teal.');
    expect(await sent({ query: `${'Some pasted text. '.repeat(50_000)}${query}` })).toContain('Teal.');
  });
});
