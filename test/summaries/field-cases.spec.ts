import { describe, expect, it } from 'vitest';
import { mixedTurns } from '../../libs/summarizer/src/testing/filler.js';
import { said, type Turn } from '../../libs/summarizer/src/testing/tasks.js';
import { promptAfter, withSummarized } from './fixtures.js';

const sentOn = (day: string, [first, ...rest]: Turn): Turn => [
  { ...first!, sentAt: `${day}T12:00:00Z` },
  ...rest,
];
const from = (name: string, text: string): Turn => said(text).with(0, { role: 'user', text, name });
const talk = mixedTurns(900);

describe('summaries', () => {
  it('state no guess that the assistant dropped while it reasoned (F28)', async () => {
    const reply =
      '<think>It leaves from platform 99. No, that is the old timetable.</think> It leaves from platform 2.';
    const turns = talk.slice(0, 60).with(4, said('Where does the Ghent train leave from?', reply));
    await withSummarized(turns, async ({ summaries }) => {
      const stored = JSON.stringify(summaries);
      expect(stored).toContain('It leaves from platform 2.');
      expect(stored).not.toMatch(/platform 99|old timetable|think>/);
    });
  });

  it("name each speaker of a group, and let nobody's budget correct another's (F29)", async () => {
    const group = [
      from('Mara', "I'm allergic to sesame."),
      from('Tomas', 'My budget is $40.'),
      from('Mara', 'Actually, my budget is $90.'),
    ];
    await withSummarized([...talk.slice(0, 3), ...group, ...talk.slice(3, 103)], async ({ prompt }) => {
      const whole = await prompt(2000);
      expect(whole).toContain('#4 Mara: "I\'m allergic to sesame."');
      expect(whole).toContain('#5 Tomas: "My budget is $40."');
      expect(whole).toContain('#6 Mara: "Actually, my budget is $90."');
    });
    const corrected = [from('Tomas', 'My budget is $40, firm.'), from('Mara', 'make it $90')];
    await withSummarized([...talk.slice(0, 3), ...corrected, ...talk.slice(3, 103)], async ({ prompt }) => {
      const prompts = await Promise.all(Array.from({ length: 40 }, (_, n) => prompt(120 + 6 * n)));
      expect(prompts.some((text) => text.includes('$40') && !text.includes('$90'))).toBe(true);
    });
  });

  it('keep no old job without the new one, also with no query (F30)', async () => {
    const [older, newer] = ['I work at Northwind Bakery.', 'Big news, I started at Contoso Freight.'];
    const turns = talk
      .with(50, said(older, 'Nice.'))
      .with(350, sentOn('2026-05-04', said(newer, 'Well done.')));
    await withSummarized(turns, async ({ prompt }) => {
      for (const budget of [200, 300, 400, 600, 1000]) {
        const text = await prompt(budget);
        expect(text.includes(older) && !text.includes(newer)).toBe(false);
      }
      expect(await prompt(2000)).toMatch(/Northwind Bakery[^]*2026-05-04\n[^]*Contoso Freight/);
    });
  });

  it('give a deadline the date on which it was said (F31)', async () => {
    const turns = talk
      .slice(0, 200)
      .with(20, sentOn('2026-03-09', said('The permit must be filed by tomorrow.')))
      .with(21, sentOn('2026-06-15', talk[21]!));
    expect(await promptAfter(turns, 2000)).toContain(
      '2026-03-09\n#21 User: "The permit must be filed by tomorrow."',
    );
  });
});
