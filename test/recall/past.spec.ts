import { describe, expect, it } from 'vitest';
import { filler, type Instance, start, topicEmbedder, turn } from './fixtures.js';

const revisionOf = async (memory: Instance): Promise<number> =>
  (await memory.call('getConversation', {})).revision;

describe('at a past revision', () => {
  it('search finds what stood then, by keywords and by meaning, and nothing later', async () => {
    const memory = await start({ embedder: topicEmbedder() });
    await memory.call('putConversation', { settings: { autoSummarize: false } });
    await memory.append([...turn('The gate code is 5521.'), ...filler(300), ...turn('My beagle is Rex.')]);
    const atRevision = await revisionOf(memory);
    await memory.append([{ role: 'assistant', content: 'The gate code of Rex is noted.' }]);
    await memory.call('editTurn', { turn: 1, messages: turn('The gate code is 6632.') });
    await memory.call('rewind', { toTurn: 301 });
    await memory.append(turn('The second gate code is 7743.'));
    await memory.compact();

    expect(await memory.texts('gate code', { atRevision })).toEqual(['The gate code is 5521.']);
    expect(await memory.texts('puppy', { atRevision })).toEqual(['My beagle is Rex.']);
    expect(await memory.texts('gate code', { atRevision: 0 })).toEqual([]);
    expect((await memory.texts('gate code')).sort()).toEqual([
      'The gate code is 6632.',
      'The second gate code is 7743.',
    ]);
    await expect(memory.search('gate', { atRevision: 10_000 })).rejects.toMatchObject({
      code: 'invalid_request',
    });
  });

  it('the conversation has the counts, instructions and profile of then', async () => {
    const memory = await start();
    const profile = { instructions: 'Be brief.', userId: 'ann', metadata: { plan: 'free' } };
    await memory.call('putConversation', { ...profile, settings: { budget: 500 } });
    await memory.append(turn('Book a table.'));
    const then = await memory.call('getConversation', {});
    await memory.call('putConversation', {
      instructions: 'Be kind.',
      metadata: null,
      settings: { budget: 900 },
    });
    await memory.call('editTurn', { turn: 1, messages: turn('Book a room.') });
    await memory.append(filler(3));

    expect(then).toMatchObject({ ...profile, lastTurn: 1, title: 'Book a table.' });
    expect(await memory.call('getConversation', { atRevision: then.revision })).toEqual(then);
    await expect(memory.call('getConversation', { atRevision: 0 })).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  it('erased text stays erased', async () => {
    const memory = await start();
    await memory.call('putConversation', { instructions: 'The pin is 5521.', metadata: { pin: '5521' } });
    await memory.append([...turn('The gate code is 5521.'), ...turn('The gate key is under the mat.')]);
    const atRevision = await revisionOf(memory);
    expect(await memory.texts('gate', { atRevision })).toHaveLength(2);
    await memory.call('putConversation', { instructions: 'Be brief.', metadata: null });
    await memory.call('editTurn', { turn: 1, messages: turn('Hello.') });
    await memory.call('redact', { text: '5521', reason: 'private' });
    await memory.call('redact', { turns: [2], reason: 'private' });

    expect(await memory.texts('gate', { atRevision })).toEqual(['The gate code is [redacted].']);
    expect(await memory.texts('5521 mat', { atRevision })).toEqual([]);
    expect(await memory.call('getConversation', { atRevision })).toMatchObject({
      instructions: 'The pin is [redacted].',
      metadata: { pin: '[redacted]' },
      title: 'The gate code is [redacted].',
    });
  });
});

it("a turn's UI copy follows its edits and redactions, at every revision", async () => {
  const memory = await start();
  const append = { messages: [{ role: 'user', content: 'Code?' }] };
  const { receiptId } = (await memory.call('buildContext', { budget: 500, append })).receipt;
  await memory.append([{ role: 'assistant', content: 'Here.' }], { receiptId });
  const parts = [
    { type: 'text', text: 'Here.' },
    { type: 'data-code', data: 'It is 5521.' },
  ];
  await memory.call('saveUiReply', { receiptId, message: { id: 'a', role: 'assistant', parts } });
  const atRevision = await revisionOf(memory);
  const copies = async (moment = {}) =>
    (await memory.call('listTurns', { uiCopies: true, ...moment })).turns[0].uiCopies?.messages;

  await memory.call('editTurn', { turn: 1, messages: turn('Code?', 'None.') });
  expect(await copies()).toBeUndefined();
  await memory.call('redact', { text: '5521', reason: 'private' });
  expect(await copies({ atRevision })).toMatchObject([{ parts: [{}, { data: 'It is [redacted].' }] }]);
  await memory.call('redact', { turns: [1], reason: 'private' });
  expect(await copies({ atRevision })).toBeUndefined();
});

it('a turn says when it was last edited, and a list how far the numbers went', async () => {
  const memory = await start();
  await memory.append(filler(4));
  const before = await revisionOf(memory);
  await memory.call('editTurn', { turn: 1, messages: turn('New.', 'New too.') });
  await memory.call('editTurn', { turn: 2, messages: filler(2).slice(2, 3) });
  await memory.call('rewind', { toTurn: 3 });
  await memory.call('redact', { text: 'Amet', reason: 'private' });
  await memory.call('redact', { turns: [2], reason: 'private' });

  const { turns, highestTurn } = await memory.call('listTurns', { edits: true });
  expect(turns.map(({ editedAtRevision }: any) => editedAtRevision)).toEqual([
    before + 1,
    before + 3,
    undefined,
  ]);
  expect(highestTurn).toBe(4);
});
