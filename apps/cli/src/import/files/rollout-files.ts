import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { type JsonRecord, jsonRecords } from './json-records.js';
import type { Source } from './sources.js';
import { isObject } from '../formats/record-fields.js';

const baseSchema = z.object({ thread_id: z.string(), end_ordinal_exclusive: z.int() });

/** Where a log continues another. `thread_id` is the id of that log, which is the last one in its name. */
type Base = z.infer<typeof baseSchema>;

/** Going back to an earlier turn starts a new file, whose name has an id of its own after the thread's. */
const rolloutName =
  /(?:^|[\\/])rollout-[\dT-]+-([\da-f]{8}-[\da-f-]{27})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst|\.gz)?$/i;
const indexName = /(?:^|[\\/])session_index\.jsonl$/;
const maxBases = 1_000;

export function isRolloutName(name: string): boolean {
  return rolloutName.test(name);
}

export function isThreadIndexName(name: string): boolean {
  return indexName.test(name);
}

/** Codex's files among those of one import. A thread can span several logs, and has its title in yet another file. */
export class RolloutFiles {
  private readonly byRolloutId = new Map<string, Source>();
  /** By thread id. The ids of a thread's logs sort by time. */
  private readonly newestRolloutIds = new Map<string, string>();
  private readonly indexes: readonly Source[];
  private knownTitles?: Promise<Map<string, string>>;

  constructor(sources: readonly Source[] = []) {
    this.indexes = sources.filter(({ name }) => isThreadIndexName(name));
    for (const source of sources) {
      const [, threadId, rolloutId = threadId] = rolloutName.exec(source.name) ?? [];
      if (!threadId || !rolloutId) continue;
      if (!this.byRolloutId.has(rolloutId)) this.byRolloutId.set(rolloutId, source);
      if (rolloutId > (this.newestRolloutIds.get(threadId) ?? ''))
        this.newestRolloutIds.set(threadId, rolloutId);
    }
  }

  /** Whether the file is read only on behalf of another: the index of titles, or a log that a newer one replaced. */
  isAuxiliary({ name }: Source): boolean {
    const [, threadId, rolloutId = threadId] = rolloutName.exec(name) ?? [];
    if (threadId) return this.newestRolloutIds.get(threadId) !== rolloutId;
    return isThreadIndexName(name) && this.byRolloutId.size > 0;
  }

  /** By thread id. */
  titles(): Promise<Map<string, string>> {
    return (this.knownTitles ??= this.readTitles());
  }

  /** A file's records. After the header of a forked or reverted thread come the lines that it keeps in earlier logs. */
  async *withEarlierLines(records: AsyncIterable<JsonRecord>): AsyncGenerator<JsonRecord> {
    let isFirst = true;
    for await (const record of records) {
      yield record;
      const base = isFirst && baseOf(objectIn(record));
      if (base) yield* this.linesOf(base, 0);
      isFirst = false;
    }
  }

  private async *linesOf(base: Base, depth: number): AsyncGenerator<JsonRecord> {
    const source = this.byRolloutId.get(base.thread_id);
    if (!source || depth === maxBases) {
      throw new Error(
        `continues the Codex log whose name ends in ${base.thread_id}, which is not among the files. ` +
          'Name that log too, or import the whole folder ~/.codex.',
      );
    }
    let isFirst = true;
    for await (const record of jsonRecords(source.read())) {
      const line = objectIn(record);
      const earlier = isFirst && baseOf(line);
      if (earlier) yield* this.linesOf(earlier, depth + 1);
      if (Number(line.ordinal) >= base.end_ordinal_exclusive) return;
      if (line.type !== 'session_meta') yield { ...record, place: `${record.place} of ${source.name}` };
      isFirst = false;
    }
  }

  private async readTitles(): Promise<Map<string, string>> {
    const titles = new Map<string, string>();
    for (const index of this.indexes) {
      for await (const record of jsonRecords(index.read())) {
        const { id, thread_name: title } = objectIn(record);
        if (typeof id === 'string' && typeof title === 'string') titles.set(id, title);
      }
    }
    return titles;
  }
}

function objectIn(record: JsonRecord): JsonObject {
  return 'value' in record && isObject(record.value) ? record.value : {};
}

function baseOf({ type, payload }: JsonObject): Base | undefined {
  return type === 'session_meta' && isObject(payload)
    ? baseSchema.safeParse(payload.history_base).data
    : undefined;
}
