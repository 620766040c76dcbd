import { listOf, monthNames } from './english.js';

// A word never starts with "@", so these terms match nothing that was said.
const yearTerm = (year: number): string => `@year${year}`;
const monthTerm = (month: number): string => `@month${month}`;
const dayTerm = (month: number, day: number): string => `@day${month}-${day}`;

const month = `(?<month>${monthNames.map((name) => `${name}|${name.slice(0, 3)}`).join('|')}|sept)\\b\\.?`;
const day = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th)?\b`;
const year = String.raw`(?<year>(?:19|20)\d\d)`;

const spellings = [
  String.raw`\b${year}[-/](?<month>\d{1,2})(?:[-/](?<day>\d{1,2}))?(?!\d)`,
  String.raw`\b(?<month>\d{1,2})[月월] ?(?:(?<day>\d{1,2})[日号일])?`,
  String.raw`\b${day}\.? (?:of )?${month}`,
  String.raw`\b${month} (?:the )?${day}`,
  // Alone, "may" and "march" are verbs and "April" is a name.
  String.raw`\b(?:in|of|during|since|last|this|early|mid|late)[ -]${month}`,
  String.raw`\b${month},? ${year}\b`,
  String.raw`\b${year}\b`,
].map((pattern) => new RegExp(pattern, 'g'));

/** The terms under which a message of this time is indexed, in UTC. */
export function termsOfTime(time: number): string[] {
  const date = new Date(time);
  const monthNumber = date.getUTCMonth() + 1;
  return [yearTerm(date.getUTCFullYear()), monthTerm(monthNumber), dayTerm(monthNumber, date.getUTCDate())];
}

/** The terms of the years that a query names, and those of its months and days. */
export function datesIn(query: string): { years: Set<string>; inYear: Set<string> } {
  const text = query.normalize('NFKC').toLowerCase();
  const dates = spellings.flatMap((spelling) => Array.from(text.matchAll(spelling), ({ groups }) => groups));
  const [years, inYear] = [new Set<string>(), new Set<string>()];
  for (const date of dates) {
    if (date?.year) years.add(yearTerm(Number(date.year)));
    if (!date?.month) continue;
    const number = Number(date.month) || monthNames.findIndex((name) => name.startsWith(date.month!)) + 1;
    inYear.add(monthTerm(number));
    if (date.day) inYear.add(dayTerm(number, Number(date.day)));
  }
  return { years, inYear };
}

const dayMs = 86_400_000;
const numberWords = listOf('one two three four five six seven eight nine ten eleven twelve');
const weekdays = listOf('sunday monday tuesday wednesday thursday friday saturday');
/** How long each unit is, and how far off people are when they count in it. */
const units: Record<string, { days: number; slackDays: number }> = {
  day: { days: 1, slackDays: 1 },
  week: { days: 7, slackDays: 3 },
  month: { days: 30, slackDays: 15 },
};
const countedBack = new RegExp(
  String.raw`\b(\d{1,3}|an?|couple(?: of)?|${numberWords.join('|')}) (day|week|month)s? ago\b`,
);
const lastWeekday = new RegExp(String.raw`\blast (${weekdays.join('|')}|weekend)\b`);

/** The nearest and the farthest day that a text may mean, counted back from `now`. */
function daysBackIn(text: string, now: number): [number, number] | undefined {
  const [, number, unit] = countedBack.exec(text) ?? [];
  if (number && unit) {
    const count = Number(number) || numberWords.indexOf(number) + 1 || (number.startsWith('couple') ? 2 : 1);
    const { days, slackDays } = units[unit]!;
    return [count * days - slackDays, count * days + slackDays];
  }
  const [, weekday] = lastWeekday.exec(text) ?? [];
  if (weekday) {
    const back = ((new Date(now).getUTCDay() - Math.max(0, weekdays.indexOf(weekday)) + 6) % 7) + 1;
    return [back, weekday === 'weekend' ? back + 1 : back];
  }
  if (/\blast week\b/.test(text)) return [3, 13];
  return /\b(?:yesterday|gestern|ayer|ontem)\b|昨日|昨天/.test(text) ? [1, 1] : undefined;
}

/** The terms of the days that "yesterday", "last Friday" or "two weeks ago" may mean. */
export function relativeDaysIn(query: string, now: number): string[] {
  const range = daysBackIn(query.toLowerCase(), now);
  if (!range) return [];
  const [nearest, farthest] = range;
  return Array.from({ length: farthest - nearest + 1 }, (_, index) => {
    const date = new Date(now - (nearest + index) * dayMs);
    return dayTerm(date.getUTCMonth() + 1, date.getUTCDate());
  });
}
