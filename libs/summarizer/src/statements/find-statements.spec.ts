import { describe, expect, it } from 'vitest';
import { said, taskOf, type Turn } from '../testing/tasks.js';
import { findStatements } from './find-statements.js';

const linesOf = (...turns: Turn[]) => findStatements(taskOf(turns, {}, 100).passages, []);
const textsOf = (...turns: Turn[]) => linesOf(...turns).map(({ quote }) => quote);
const worthOf = (text: string, ...turns: Turn[]) =>
  linesOf(...turns).find(({ quote }) => quote.includes(text))?.worth ?? 0;
const user = (text: string, name?: string): Turn => [{ role: 'user', text, name }];

describe('a statement stands alone', () => {
  it('gives a bare reply its question and the item that it picks', () => {
    const offer = 'Two flights are left:\n1. TP931 at 9:40\n2. LH1167 at 14:05\nWhich do you want?';
    expect(textsOf(said('Any flights?', offer), user('Yes, option 2'))).toContain(
      'Yes, option 2 [asked: "Which do you want?", chosen: "LH1167 at 14:05"]',
    );
  });

  it('leaves out a bare reply whose question is unknown', () => {
    expect(textsOf(user('Yes, option 2'))).toEqual([]);
  });

  it('keeps fields with their heading', () => {
    expect(textsOf(said('Go on.', 'Flight HAT136:\n- Price: $142\n- Seat: 17C'))).toEqual([
      'Flight HAT136: Price: $142; Seat: 17C',
    ]);
  });

  it('keeps a sentence with the one that it points back at, also over two messages', () => {
    expect(textsOf(user('We have a puppy. Her name is Shadow.'))).toEqual([
      'We have a puppy. Her name is Shadow.',
    ]);
    expect(textsOf(user('we have a puppy'), user('her name is bramble'))).toEqual([
      'we have a puppy / her name is bramble',
    ]);
  });

  it('drops a comment after a dash, but nothing that restricts or tells', () => {
    expect(textsOf(user('I ran a marathon in Porto - it was so much fun!'))).toEqual([
      'I ran a marathon in Porto.',
    ]);
    for (const text of [
      'I ran a marathon in Porto - it was not fun.',
      'I ran a marathon - it was fun in Porto.',
    ])
      expect(textsOf(user(text))).toEqual([text]);
  });
});

describe('what is taken back', () => {
  const meeting = said('The Oslo meeting is on Tuesday.', 'Fine.');

  it('is left out after "Scratch that."', () => {
    expect(textsOf(meeting)).toEqual(['The Oslo meeting is on Tuesday.']);
    expect(textsOf(meeting, user('Scratch that.')).join()).not.toContain('Tuesday');
  });

  it('has its correction after it', () => {
    expect(textsOf(meeting, user('Sorry, I meant Friday.'))[0]).toBe(
      'The Oslo meeting is on Tuesday. [later: "Sorry, I meant Friday."]',
    );
  });

  it("is not another person's statement", () => {
    expect(
      textsOf(user('The Oslo meeting is on Tuesday.', 'Mara'), user('Scratch that.', 'Tomas')),
    ).toContain('The Oslo meeting is on Tuesday.');
  });
});

describe('the worth of a statement', () => {
  it('is nothing for greetings, praise, thanks and assent, with or without a name', () => {
    const turns = [said('Hey Melanie! Thanks, that is amazing!'), said('bye melanie', 'Wow, so inspiring!')];
    expect(textsOf(...turns)).toEqual([]);
  });

  it('is more for an event than for a saying', () => {
    const turn = user('Pottery takes patience. I joined a pottery class yesterday.');
    expect(worthOf('I joined', turn)).toBeGreaterThan(worthOf('patience', turn));
  });

  it('is more for an answer, also to a question without its mark', () => {
    const answer = user('the orchard behind the chapel mostly grows quince');
    expect(worthOf('quince', said('hm', 'what do you grow'), answer)).toBeGreaterThan(
      worthOf('quince', said('hm', 'i see'), answer),
    );
  });

  it('is the same for either of two people, and less for a model', () => {
    const text = 'I adopted a greyhound yesterday.';
    const opener = 'Well, and so here we are once again.';
    const ofUser = worthOf(text, user(text));
    expect(worthOf(text, said(opener, text))).toBe(ofUser);
    expect(worthOf(text, said('Hm.', text))).toBeLessThan(ofUser);
  });
});
