import { expect, it } from 'vitest';
import { start, turn } from './fixtures.js';

it('a hit names the words that matched, as they are written', async () => {
  const memory = await start();
  const cases: [said: string, query: string, words: string[]][] = [
    ['She RAN home, and keeps running with care.', 'the run car', ['RAN', 'running']],
    ['Die Häuser sind alt, und das ist gut.', 'haus', ['Häuser']],
    ['Η οδός είναι κλειστή.', 'ΟΔΟΣ', ['οδός']],
    ['昨日はラーメンを食べた。', 'ラーメン', ['ラーメン']],
    ['{"place":"\\u5317\\u6d77\\u9053","note":"a\\nferry"}', '北海 ferries', ['北海', 'ferry']],
    [`${'Lorem ipsum dolor. '.repeat(5000)}Two lockers.`, 'locker', ['lockers']],
  ];
  await memory.append(cases.flatMap(([said]) => turn(said)));
  for (const [, query, matchedWords] of cases)
    expect((await memory.search(query, { highlight: true })).hits, query).toMatchObject([{ matchedWords }]);
  expect((await memory.search('locker')).hits[0]).not.toHaveProperty('matchedWords');
});

it('a question that equals the query is found only with includeCopies', async () => {
  const memory = await start();
  const question = 'Where is my parcel?';
  await memory.append(turn(question));
  expect(await memory.texts(question)).toEqual([]);
  expect(await memory.texts(question, { includeCopies: true })).toEqual([question]);
});
