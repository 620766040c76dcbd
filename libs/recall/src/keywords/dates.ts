import { monthNames } from './english.js';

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
