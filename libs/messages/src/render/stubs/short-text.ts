import { cleanText } from '../../content/clean-passages.js';
import type { Role } from '../../content/entry.js';
import { errorLinesOf, exitCodeOf, mainErrorLines, type Excerpt } from '../../content/error-lines.js';
import { countTokens, cutToTokens, fitsTokens, graphemeStart } from '../../tokens/encoding.js';

/** Rendering holds the event loop, so it reads only this many characters at each end of a huge text. */
const charactersPerEnd = 2 ** 18;
/** More than the characters in a token of any ordinary text. */
const charactersPerToken = 8;
/** What a cut costs: its mark, and the line breaks around it. */
const markTokens = 2;
/** A shorter excerpt would tell nothing. */
const leastTokens = 3;
const errorLineTokens = { least: 12, most: 80 };
/** The main error lines may take all the room. Further ones leave this part of it to the start and the end. */
const partForEnds = 0.3;
const partOfEndsForStart = 0.6;

const jsonEscapes: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', u001b: '\u001b' };

/** Tools also give a command's output as a string in JSON, where its lines are not yet lines. */
function withLinesUnescaped(text: string): string {
  if (!/^\s{0,8}(?:\[\s{0,8})?\{\s{0,8}"/.test(text) || !text.includes('\\n')) return text;
  return text
    .replace(/"(?:output|stdout|stderr)": ?"(?!")/g, '$&\n')
    .replace(/\\(u001b|[nrt"\\])/g, (_escape, name: string) => jsonEscapes[name] ?? name);
}

function readable(whole: string, role: Role, maxTokens: number): string {
  const reach = Math.max(charactersPerEnd, maxTokens * charactersPerToken);
  const ends =
    whole.length > 2 * reach
      ? `${whole.slice(0, graphemeStart(whole, reach))}\n…\n${whole.slice(graphemeStart(whole, whole.length - reach))}`
      : whole;
  return cleanText(withLinesUnescaped(ends), role).replace(/\r\n?/g, '\n').trim();
}

function errorExcerpts(text: string, maxTokens: number): { excerpts: Excerpt[]; tokens: number } {
  const excerpts: Excerpt[] = [];
  let tokens = 0;
  const keep = ({ start, text: line }: Excerpt, room: number): void => {
    if (room < 2 * leastTokens) return;
    const kept = cutToTokens(line, Math.min(room, errorLineTokens.most));
    excerpts.push({ start, text: kept });
    tokens += countTokens(kept) + markTokens;
  };

  const exit = exitCodeOf(text);
  if (exit && exit.code !== 0) keep(exit, maxTokens - markTokens);
  const lines = errorLinesOf(text);
  const main = mainErrorLines(lines);
  for (const line of main) {
    const left = maxTokens - tokens - markTokens;
    // A long line leaves a little for the next one.
    const forNext = line === main.at(-1) || left < 2 * errorLineTokens.least ? 0 : errorLineTokens.least;
    keep(line, left - forNext);
  }
  const others = lines.filter((line) => !main.includes(line));
  for (const line of others.sort((a, b) => Number(a.kind === 'tally') - Number(b.kind === 'tally'))) {
    const left = maxTokens * (1 - partForEnds) - tokens - markTokens;
    if (!fitsTokens(cutToTokens(line.text, errorLineTokens.most), left)) break;
    keep(line, left);
  }
  return { excerpts, tokens };
}

/** The start of the text, up to the end of a line where that loses little. */
function startOf(text: string, maxTokens: number): Excerpt {
  const kept = maxTokens < leastTokens ? '' : cutToTokens(text, maxTokens);
  const lineEnd = text.lastIndexOf('\n', kept.length);
  return { start: 0, text: (lineEnd > (kept.length * 2) / 3 ? kept.slice(0, lineEnd) : kept).trimEnd() };
}

/** The end of the text, from the start of a line where that loses little. */
function endOf(text: string, maxTokens: number): Excerpt {
  if (maxTokens < leastTokens) return { start: text.length, text: '' };
  let kept = text.slice(graphemeStart(text, Math.max(0, text.length - maxTokens * charactersPerToken)));
  // One character can be many tokens, so a cut may remove nothing. The next one then asks for more.
  for (let extra = 0, tokens = countTokens(kept); tokens > maxTokens; extra = 2 * extra + 1) {
    kept = kept.slice(cutToTokens(kept, tokens - maxTokens + extra).length);
    tokens = countTokens(kept);
  }
  const lineStart = text.indexOf('\n', text.length - kept.length - 1) + 1 - (text.length - kept.length);
  kept = (lineStart > 0 && lineStart < kept.length / 2 ? kept.slice(lineStart) : kept).trimStart();
  return { start: text.length - kept.length, text: kept };
}

/** What stands for the text between two excerpts. A mark within a line says that the line itself was cut. */
function markFor(gap: string): string {
  if (gap.trim() === '') return gap.includes('\n') ? '\n' : gap.slice(0, 1);
  if (!gap.includes('\n')) return '…';
  const endsLine = gap.slice(0, gap.indexOf('\n')).trim() === '';
  const startsLine = gap.slice(gap.lastIndexOf('\n')).trim() === '';
  if (endsLine && startsLine) return '\n…\n';
  return `${endsLine ? '' : '…'}\n${startsLine ? '' : '…'}`;
}

/** The excerpts in the order of the text. They may overlap. */
function joined(text: string, excerpts: readonly Excerpt[]): string {
  let result = '';
  let end = 0;
  for (const { start, text: own } of excerpts.toSorted((a, b) => a.start - b.start)) {
    if (own === '' || start + own.length <= end) continue;
    result += start > end ? markFor(text.slice(end, start)) + own : own.slice(end - start);
    end = start + own.length;
  }
  return (result + markFor(text.slice(end))).trim();
}

/** The error lines, the start and the end of a text, within `maxTokens` and with each cut marked. */
export function shortText(whole: string, role: Role, maxTokens: number): string {
  if (maxTokens < leastTokens) return '';
  const text = readable(whole, role, maxTokens);
  if (fitsTokens(text, maxTokens)) return text;

  // Excerpts that are joined can have a few more tokens than their sum. The next try leaves room for those.
  for (let room = maxTokens; room >= leastTokens;) {
    const errors = errorExcerpts(text, room);
    const left = Math.floor(room - errors.tokens - markTokens);
    const start = startOf(text, left < 3 * leastTokens ? left : Math.floor(left * partOfEndsForStart));
    const end = endOf(text, left - countTokens(start.text));
    const short = joined(text, [start, ...errors.excerpts, end]);
    const excess = countTokens(short) - maxTokens;
    if (excess <= 0) return short;
    room -= excess;
  }
  return '';
}
