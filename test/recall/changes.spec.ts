import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { segmentFormat } from '#recall';
import { freshOptions, keysOnDisk } from '../store/fixtures.js';
import { storeKinds } from '../support/stores.js';
import { filler, type Instance, start, topicEmbedder, turn } from './fixtures.js';

const secret = 'The gate code is 5521.';
/** Turn 3 holds the secret, in the first of two stored segments. */
const history = [...filler(2), ...turn(secret), ...filler(520)];

async function firstSegment(memory: Instance) {
  const range = { format: segmentFormat, from: 0, to: 0 };
  return (await memory.store.segments.read(await memory.stream(), range))[0];
}

describe.each(storeKinds())('on $name', (kind) => {
  /** The reader has every index in memory, and hears of a change only from the log. */
  async function twoInstances() {
    const options = await freshOptions(kind);
    const writer = await start({ embedder: topicEmbedder() }, options);
    const reader = await start({ embedder: topicEmbedder() }, options);
    await writer.call('putConversation', { settings: { autoSummarize: false } });
    await writer.append(history);
    await writer.compact();
    const found = async () => {
      const texts = [...(await reader.texts('entrance')), ...(await reader.texts('code 5521'))];
      return [...new Set(texts.filter((text) => /gate/.test(text)))];
    };
    expect(await reader.texts('entrance')).toEqual([secret]);
    expect(await found()).toEqual([secret]);
    return { writer, reader, found };
  }

  it('follows an edit, a redaction of text and a rewind at once', async () => {
    const { writer, reader, found } = await twoInstances();
    await writer.call('editTurn', { turn: 3, messages: turn('The gate code is 6632, says Ida.') });
    expect(await found()).toEqual(['The gate code is 6632, says Ida.']);

    for (const text of ['6632', 'Ida']) await writer.call('redact', { text, reason: 'private' });
    expect(await found()).toEqual([expect.not.stringMatching(/6632|Ida/)]);
    await writer.compact();
    expect(await reader.texts('entrance')).toEqual([expect.stringMatching(/^The gate code is (?!6632)/)]);

    await writer.call('rewind', { toTurn: 2 });
    expect(await found()).toEqual([]);
    await writer.append(turn('A new gate code.'));
    expect(await found()).toEqual(['A new gate code.']);
  });

  it('destroys the segment and the vector of a redacted turn, and builds the segment again', async () => {
    const { writer, found } = await twoInstances();
    const before = await firstSegment(writer);
    await writer.call('redact', { turns: [3], reason: 'private' });
    expect(await firstSegment(writer)).toBeUndefined();
    expect(await found()).toEqual([]);
    expect((await firstSegment(writer))!.sealed.length).toBeLessThan(before!.sealed.length);
  });
});

describe('erasure', () => {
  it('leaves no key of the segment in the SQLite file, after a redaction or a deletion', async () => {
    const memory = await start();
    await memory.append(history);
    for (const erase of [
      () => memory.call('redact', { text: '5521', reason: 'private' }),
      () => memory.call('deleteConversation', {}),
    ]) {
      await memory.compact();
      const { key } = (await firstSegment(memory))!;
      expect(keysOnDisk(memory.options.database, [key])).toBe(1);
      await erase();
      expect(keysOnDisk(memory.options.database, [key])).toBe(0);
    }
    await memory.append(turn('Hello again.'));
    expect(await memory.texts('gate code')).toEqual([]);
  });

  it('holds from the moment it is logged, though a crash keeps the keys', async () => {
    const memory = await start({ embedder: topicEmbedder() });
    await memory.append(history);
    await memory.compact();
    vi.spyOn(memory.store.keys, 'destroy').mockRejectedValue(new Error('crashed'));
    await expect(memory.call('redact', { text: '5521', reason: 'private' })).rejects.toThrow('crashed');
    expect(await firstSegment(memory)).toBeDefined();
    expect(await (await start({}, memory.options)).texts('5521')).toEqual([]);
    expect(await memory.texts('entrance')).toEqual([]);
  });

  it('is not undone by an embedder that was already running', async () => {
    const embedder = topicEmbedder();
    const memory = await start({ embedder });
    await memory.append([...turn(secret), ...turn('My dog barks.')]);
    embedder.before = async (texts) => {
      if (texts.includes(secret)) await memory.call('redact', { turns: [1], reason: 'private' });
    };
    const append = vi.spyOn(memory.store.vectors, 'append');
    await memory.compact();
    const { model } = append.mock.calls[0]![1];
    expect(
      await memory.store.vectors.read(await memory.stream(), { model, after: 0, limit: 9 }),
    ).toHaveLength(2);
    expect(await memory.texts('entrance')).toEqual([]);
    expect(await memory.texts('puppy')).toEqual(['My dog barks.']);
  });

  it('leaves scores that say nothing about the erased words', async () => {
    const memory = await start();
    const scores = [];
    for (const [conversationId, erased] of Object.entries({ a: 'plum plum plum', b: 'pear' })) {
      await memory.append([...turn(erased), ...turn('plum'), ...turn('pear'), ...filler(260)], {
        conversationId,
      });
      await memory.search('plum pear', { conversationId });
      await memory.call('redact', { conversationId, turns: [1], reason: 'private' });
      scores.push((await memory.search('plum pear', { conversationId })).hits.map((hit: any) => hit.score));
    }
    expect(scores).toEqual([
      [1, 1],
      [1, 1],
    ]);
  });

  it('follows retention', async () => {
    const memory = await start({ embedder: topicEmbedder() });
    await memory.append(history);
    await memory.compact();
    expect(await memory.texts('gate', { limit: 1 })).toEqual([secret]);
    await memory.call('putConversation', { settings: { retention: { maxTurns: 100 } } });
    await memory.compact();
    expect(await memory.texts('gate')).toEqual([]);
  });
});

it('finds just the messages that the turns hold, after any changes on either of two instances', async () => {
  const first = await start();
  const instances = [first, await start({ cacheBytes: 200_000 }, first.options)];
  const word = fc.constantFrom('plum', 'pear', 'kiwi');
  const change = fc.record({
    kind: fc.constantFrom('append', 'append', 'pad', 'edit', 'regenerate', 'rewind', 'erase', 'mask'),
    on: fc.nat(1),
    place: fc.nat(),
    words: fc.array(word, { minLength: 1, maxLength: 2 }),
  });
  let chats = 0;
  const property = fc.asyncProperty(fc.array(change, { minLength: 12, maxLength: 16 }), async (changes) => {
    const chat = { conversationId: `chat ${chats++}` };
    await first.append([...turn('plum pear'), ...filler(250), ...turn('kiwi')], chat);
    let { turns } = await first.call('listTurns', chat);
    for (const { kind, on, place, words } of changes) {
      const [writer, reader] = [instances[on]!, instances[1 - on]!];
      const fruity = turns.filter((each: any) => /plum|pear|kiwi/.test(JSON.stringify(each.messages)));
      const target = fruity[place % fruity.length];
      const messages = turn(words.join(' '), words[0]);
      if (kind === 'pad') await writer.append(filler(130), chat);
      else if (kind === 'append' || !target) await writer.append(messages, chat);
      else if (kind === 'edit') await writer.call('editTurn', { ...chat, turn: target.turn, messages });
      else if (kind === 'regenerate')
        await writer.call('rewind', { ...chat, toMessageId: target.messages[0].messageId });
      else if (kind === 'rewind') await writer.call('rewind', { ...chat, toTurn: target.turn });
      else if (kind === 'erase') await writer.call('redact', { ...chat, turns: [target.turn], reason: 'x' });
      else await writer.call('redact', { ...chat, text: words[0], reason: 'x' });

      ({ turns } = await reader.call('listTurns', chat));
      const held = turns
        .flatMap((each: any) => each.messages)
        .map((m: any) => `${m.messageId} ${m.message?.content}`);
      const { hits } = await reader.search('plum pear kiwi', { ...chat, limit: 1000 });
      expect(hits.map((hit: any) => `${hit.messageId} ${hit.text}`).sort()).toEqual(
        held.filter((line: string) => /plum|pear|kiwi/.test(line)).sort(),
      );
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 8, endOnFailure: true });
});
