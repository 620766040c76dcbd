import type { Attribution } from '../summaries/summary-content.js';
import type { SummaryLine } from './summary-lines.js';

// Renderer 2 of libs/context words a part of a summary with this file, so its output is frozen.

const roleNames = { system: 'System', user: 'User', assistant: 'Assistant', tool: 'Tool' };
const noteMarks = { facts: '- ', decisions: '- Decided: ', openQuestions: '- Open question: ' };
const longestName = 64;

/** Names the speakers of one text. A name that is not a user's comes with its role the first time. */
export class SpeakerLabels {
  private readonly roles = new Map<string, Attribution['role']>();

  of({ role = 'user', speaker }: Attribution): string {
    const name = speaker
      ?.slice(0, longestName)
      .replaceAll(/[\s\u0085:]+/g, ' ')
      .trim();
    if (!name || role === 'tool') return roleNames[role];
    const known = this.roles.get(name) ?? 'user';
    this.roles.set(name, role);
    const isRoleName = Object.hasOwn(roleNames, name.toLowerCase());
    return known === role && !isRoleName ? name : `${name} (${role})`;
  }
}

/** A repair may require one sentence of a longer quote. The longer one shows both. */
function withoutExcerpts(lines: readonly SummaryLine[]): SummaryLine[] {
  const holds = (other: SummaryLine, { turn, role, quote }: SummaryLine): boolean =>
    other.turn === turn &&
    (other.role ?? role) === role &&
    other.quote !== quote &&
    other.quote.includes(quote);
  return lines.filter((line) => !line.required || !lines.some((other) => holds(other, line)));
}

/** Within a turn the user speaks first. */
function inOrderSaid(a: SummaryLine, b: SummaryLine): number {
  const isReply = ({ role = 'user' }: SummaryLine): number => Number(role !== 'user');
  return a.turn - b.turn || isReply(a) - isReply(b);
}

function isStatement({ field, role, required, topic }: SummaryLine): boolean {
  return field !== undefined && role !== undefined && !required && topic === undefined;
}

/** Quotes are not escaped, so that a search for what was said finds it. */
function textOf(line: SummaryLine, labels: SpeakerLabels): string {
  const { field, role, turn, quote, topic } = line;
  if (role === undefined) return field ? noteMarks[field] + quote : `#${turn} "${quote}"`;
  if (isStatement(line)) return `${labels.of(line)}: ${quote}`;
  return `#${turn} ${labels.of(line)}: ${topic === undefined ? `"${quote}"` : quote}`;
}

/** Statements of one speaker in a row share a line, which saves their labels. An ellipsis stands between them. */
function continues(previous: SummaryLine, line: SummaryLine): boolean {
  const isSameSpeaker = previous.role === line.role && previous.speaker === line.speaker;
  return isStatement(previous) && isStatement(line) && isSameSpeaker;
}

/** One line by itself, to measure it. */
export function renderLine(line: SummaryLine): string {
  return textOf(
    line.role === 'assistant' && line.speaker ? { ...line, role: 'user' } : line,
    new SpeakerLabels(),
  );
}

/** The lines in the order of their turns, under their dates, each with its speaker. Rules name their turn. */
export function renderLines(lines: readonly SummaryLine[]): string {
  const labels = new SpeakerLabels();
  const rendered: string[] = [];
  let previous: SummaryLine | undefined;
  for (const line of withoutExcerpts(lines).sort(inOrderSaid)) {
    const isNewDate = line.date !== previous?.date;
    if (isNewDate) rendered.push(line.date ?? 'Undated');
    if (previous && !isNewDate && continues(previous, line))
      rendered.push(`${rendered.pop()} … ${line.quote}`);
    else rendered.push(textOf(line, labels));
    previous = line;
  }
  return rendered.join('\n');
}
