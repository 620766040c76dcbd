import { createHash } from 'node:crypto';
import type { SourceCall } from '../ports/summarizer.js';
import { fileToolEntries } from './file-tools.js';
import { onOneLine } from './line-text.js';
import type { LogEntry } from './log-entry.js';
import { otherToolEntries } from './other-tools.js';
import { outcomeOf } from './outcome.js';
import { planEntries } from './plans.js';
import { shellEntries } from './shell-tools.js';
import { toolCallOf } from './tool-call.js';

/** One thing that an agent did with its tools. */
export interface WorkLine {
  /** One line that stands alone, and ends with the id of the message that says more. */
  readonly text: string;
  readonly turn: number;
  readonly date: string;
  /** A later line with the same topic replaces this one, also when summaries are merged. */
  readonly topic: string;
  readonly worth: number;
  /** A later line that `settles` this one's `settledBy` or topic retires it, also when summaries are merged. */
  readonly settles?: string;
  readonly settledBy?: string;
}

/** Their results quote other messages. A host may put a prefix before their names. */
const memoryTool = /(?:^|[^a-z])memory_(?:search|read|expand_summary|list_pins|pin|unpin|report_summary)$/i;

const longestTopic = 10_000;

function entriesOf(source: SourceCall): LogEntry[] {
  const call = toolCallOf(source);
  if (memoryTool.test(call.name) || memoryTool.test(source.name)) return [];
  const outcome = source.result && outcomeOf(source.result);
  return (
    planEntries(call, outcome) ??
    shellEntries(call, outcome) ??
    fileToolEntries(call, outcome) ??
    otherToolEntries(call, outcome)
  );
}

/** A topic is stored with its line. A digest keeps it short, and free of any secret in a command. */
function digestOf(topic: string): string {
  return createHash('sha256').update(topic.slice(0, longestTopic)).digest('base64url').slice(0, 12);
}

/** The latest entry of each topic, oldest first. */
class Log {
  private readonly byTopic = new Map<string, { entry: LogEntry; call: SourceCall }>();
  /** The topics of the failures, by what they tried. */
  private readonly failures = new Map<string, Set<string>>();

  add(entry: LogEntry, call: SourceCall): void {
    if (entry.settles !== undefined) this.settle(entry.settles);
    if (entry.failedAt !== undefined)
      this.failures.set(entry.failedAt, (this.failures.get(entry.failedAt) ?? new Set()).add(entry.topic));
    // Reading a file again does not make up for an edit of it that failed.
    const earlier = this.byTopic.get(entry.topic)?.entry;
    if (entry.impliedBy !== undefined && earlier?.failedAt !== undefined && earlier.worth > entry.worth)
      return;
    this.byTopic.delete(entry.topic);
    this.byTopic.set(entry.topic, { entry, call });
  }

  lines(): WorkLine[] {
    return [...this.byTopic.values()].flatMap(({ entry, call }) => {
      if (entry.impliedBy !== undefined && this.byTopic.has(entry.impliedBy)) return [];
      const { messageId } = entry.source === 'result' ? (call.result ?? call) : call;
      const text = onOneLine(`${entry.text} (${messageId})`);
      const { topic, worth, settles, failedAt } = entry;
      return {
        text,
        turn: call.turn,
        date: call.date,
        topic: digestOf(topic),
        worth,
        settles: settles && digestOf(settles),
        settledBy: failedAt && digestOf(failedAt),
      };
    });
  }

  private settle(goal: string): void {
    for (const topic of this.failures.get(goal) ?? [])
      if (this.byTopic.get(topic)?.entry.failedAt === goal) this.byTopic.delete(topic);
    this.failures.delete(goal);
  }
}

/** What the calls changed, read, ran and found, oldest first, with one line for each topic. */
export function logWork(calls: readonly SourceCall[]): WorkLine[] {
  const log = new Log();
  for (const call of calls) for (const entry of entriesOf(call)) log.add(entry, call);
  return log.lines();
}
