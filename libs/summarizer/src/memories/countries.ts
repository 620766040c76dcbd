import { fold } from '../languages/lexicon.js';

const locales = ['en', 'de', 'es', 'fr', 'pt', 'ja', 'zh'];
const letters = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'.split('');
const informalNames = ['usa', 'uk', 'america', 'england', 'scotland', 'wales', 'holland', 'europe'];

let names: ReadonlySet<string> | undefined;

/** Whether a folded name is that of a country, in any language covered. */
export function isCountry(name: string): boolean {
  names ??= new Set([...informalNames, ...locales.flatMap(countriesIn)]);
  return names.has(name);
}

function countriesIn(locale: string): string[] {
  const regions = new Intl.DisplayNames(locale, { type: 'region', fallback: 'none' });
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  return codes.flatMap((code) => regions.of(code) ?? []).map(fold);
}
