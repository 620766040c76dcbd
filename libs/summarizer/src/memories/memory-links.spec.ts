import { describe, expect, it } from 'vitest';
import { rateMemory } from './find-memories.js';
import { type Linkable, MemoryLinks } from './memory-links.js';

const memoryOf = (text: string, more: Partial<Linkable> = {}) => ({ text, ...rateMemory(text), ...more });

function linksOfFirst(...memories: (string | ReturnType<typeof memoryOf>)[]) {
  const all = memories.map((memory) => (typeof memory === 'string' ? memoryOf(memory) : memory));
  const { supersededBy, isByModel, updates } = new MemoryLinks(all).of(all[0]!);
  return { supersededBy: supersededBy?.text, isByModel, updates: updates.map(({ text }) => text) };
}

describe('a later statement', () => {
  it.each([
    ['I live in Lisbon.', 'I moved to Porto.'],
    ['I live in Lisbon.', 'I live in Porto.'],
    ['I live in Lisbon.', 'Actually, I live in Porto, not Lisbon.'],
    ['I live in Lisbon.', 'We just moved to Spain.'],
    ['I live in Lisbon.', "I don't live in Lisbon anymore."],
    ['I live in New York.', 'I now live in New Jersey.'],
    ['The user lives in Lisbon', 'I moved to Berlin last week.'],
    ['I work at Northwind Bakery.', 'I started at Contoso Freight.'],
    ['I work at Acme.', 'I left Acme and now work at Globex.'],
    ['I work at Acme.', 'I quit my job.'],
    ['I work at a bakery.', 'I work at a bank now.'],
    ['I am a nurse.', 'I work as a teacher now.'],
    ['My name is Ana.', 'My name is Diana.'],
    ['I am 34 years old.', 'I turned 35 last week.'],
    ['My favourite colour is green.', 'My favorite colour is blue.'],
    ['Always answer me in French.', 'From now on, answer me in German.'],
    ['I am vegetarian.', 'I am no longer vegetarian.'],
    ['I am vegetarian.', "I'm not a vegetarian anymore."],
    ['I am vegetarian.', "I'm vegan now."],
    ['I am allergic to peanuts.', 'I am not allergic to peanuts.'],
    ['I am allergic to peanuts.', 'Actually, I am allergic to cashews, not peanuts.'],
    ['I hate olives.', 'I love olives now.'],
    ['I love coffee.', "I don't like coffee anymore."],
    ['I have two cats.', 'I have three cats now.'],
    ['I go to yoga twice a week.', 'I do yoga three times a week.'],
    ['My dog is called Rex.', 'Actually, my dog is called Max.'],
    ['Vivo en Sevilla.', 'Me mudé a Madrid.'],
    ['Moro em Lisboa.', 'Agora moro no Porto.'],
    ["J'habite à Lyon.", "J'ai déménagé à Paris."],
    ['Ich wohne in Köln.', 'Ich bin nach Berlin gezogen.'],
    ['Ich bin Vegetarier.', 'Ich bin kein Vegetarier mehr.'],
    ['東京に住んでいます。', '大阪に引っ越しました。'],
    ['我住在上海。', '我搬到了北京。'],
    ['我对花生过敏。', '我不再对花生过敏。'],
  ])('supersedes %j with %j', (earlier, later) => {
    expect(linksOfFirst(earlier, later)).toEqual({ supersededBy: later, updates: [later] });
  });

  it.each([
    ['I am allergic to peanuts.', 'I am allergic to shellfish.'],
    ['I am allergic to peanuts.', 'Actually, I am allergic to shellfish too.'],
    ['I am allergic to peanuts.', 'I am no longer allergic to shellfish.'],
    ['I am allergic to peanuts.', 'I am allergic to peanuts, not shellfish.'],
    ['I am allergic to peanuts.', 'My son is no longer allergic to peanuts.'],
    ['I am allergic to peanuts.', 'I no longer eat peanuts.'],
    ['I am allergic to peanuts.', 'I am allergic to peanuts and cannot eat them.'],
    ['I am allergic to peanuts.', 'I am allergic to peanuts so no satay for me.'],
    ['I am allergic to peanuts.', 'I sold my bakery because of being allergic to peanuts.'],
    ['My son is allergic to peanuts.', 'My daughter is no longer allergic to peanuts.'],
    ['I live in Lisbon.', 'I live in central Lisbon.'],
    ['I live in Lisbon.', 'I live in Portugal.'],
    ['I live in Lisbon.', 'I live in a small flat.'],
    ['I live in Lisbon.', 'My sister lives in Porto.'],
    ['I live in Lisbon.', 'I used to live in Porto.'],
    ['I live in Lisbon.', 'I moved to Porto in 2009.'],
    ['I live in Lisbon.', 'I moved to Linux.'],
    ['I work at Acme.', 'I also work at Globex.'],
    ['I work at Acme.', 'I work for a startup.'],
    ['I work at Acme.', 'I work at night.'],
    ['My name is Robert.', 'Call me Bob.'],
    ['My dog is called Rex.', 'My dog is called Max.'],
    ['I love jazz.', 'I love opera.'],
    ['I love food.', 'I no longer like spicy food.'],
    ['I bought two shirts last week.', 'I bought three shirts yesterday.'],
    ['My son is 5.', 'My son is 9.'],
  ])('leaves %j current after %j', (earlier, later) => {
    expect(linksOfFirst(earlier, later).supersededBy).toBeUndefined();
  });

  it.each([
    ['I am allergic to peanuts and shellfish.', 'I am no longer allergic to peanuts.'],
    ['I live in Lisbon and am allergic to nuts.', 'I moved to Porto.'],
    ['I am vegetarian.', 'I eat fish now.'],
    ['My sister lives in Chicago.', 'My sister moved to Denver.'],
    ['I ran a 5K with a personal best of 27:12.', 'My personal best in the 5K is 25:50.'],
    ['I keep my old sneakers under the bed.', 'I keep my old sneakers in a shoe rack.'],
  ])('shows %j with %j, which may correct it', (earlier, later) => {
    expect(linksOfFirst(earlier, 'I love jazz.', later)).toEqual({ updates: [later] });
  });

  it('does not correct another speaker, or anything after it', () => {
    const [lisbon, porto] = [memoryOf('I live in Lisbon.'), memoryOf('I moved to Porto.')];
    expect(linksOfFirst({ ...lisbon, speaker: 'Ana' }, { ...porto, speaker: 'Bo' })).toEqual({ updates: [] });
    expect(new MemoryLinks([lisbon, porto]).of(porto)).toEqual({ updates: [] });
  });

  it('lists few updates among many, with the newest value', () => {
    const moves = Array.from({ length: 500 }, (_, index) => `I moved to Town${index}.`);
    const { supersededBy, updates } = linksOfFirst('I live in Lisbon.', ...moves);
    expect(supersededBy).toBe(moves[0]);
    expect(updates.at(-1)).toBe(moves.at(-1));
    expect(updates.length).toBeLessThanOrEqual(6);
  });
});

describe("a model's note", () => {
  const phone = (text: string, replaces?: true) =>
    memoryOf(text, { noted: { attribute: 'phone', replaces } });

  it('supersedes what code cannot link, and is marked as the source', () => {
    expect(linksOfFirst(phone('I carry a Pixel.'), phone('The iPhone arrived.', true))).toEqual({
      supersededBy: 'The iPhone arrived.',
      isByModel: true,
      updates: ['The iPhone arrived.'],
    });
  });

  it('supersedes nothing unless it replaces', () => {
    expect(linksOfFirst(phone('I carry a Pixel.'), phone('The iPhone arrived.'))).toEqual({ updates: [] });
  });

  it('is not the source where code agrees', () => {
    const noted = { attribute: 'home city', replaces: true } as const;
    const links = linksOfFirst(
      memoryOf('I live in Lisbon.', { noted }),
      memoryOf('I moved to Porto.', { noted }),
    );
    expect(links).toEqual({ supersededBy: 'I moved to Porto.', updates: ['I moved to Porto.'] });
  });
});
