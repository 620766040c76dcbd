import { sql } from 'kysely';
import type { Position } from '../ports/event-log.js';
import type { Database } from '../sql/database.js';
import { indexDrops } from '../sql/index-keys.js';
import { Settings } from '../sql/settings.js';
import { compile, type Query, statement, type Slots } from '../sql/statement.js';
import { catalog } from './catalog.js';
import { workQueues } from './due-work.js';
import { memoryUses } from './memory-uses.js';
import { summaryUses } from './summary-uses.js';
import { tags } from './tags.js';

/** A new read model is a file in this folder, an entry here, and a migration that creates its tables. */
const readModels = [catalog, workQueues, summaryUses, memoryUses, tags] as const;

type Model = ReturnType<(typeof readModels)[number]>;
type ChangeOf<Writes> =
  Writes extends Record<string, (change: never) => unknown> ? Parameters<Writes[keyof Writes]>[0] : never;
type QueriesOf<List> = List extends readonly [(database: Database) => { queries: infer Own }, ...infer Rest]
  ? Own & QueriesOf<Rest>
  : unknown;

/** Removes the conversation from every read model. */
type Deleted = { kind: 'deleted'; streamId: number };

/** What followed events mean for the read models: a deletion, or any change that one of them takes. */
export type ProjectionChange = Deleted | ChangeOf<Model['writes']>;

export interface Projections extends QueriesOf<typeof readModels> {
  checkpoint(): Promise<Position | undefined>;
  /** Applies the changes in order and moves the checkpoint, as one commit. False if it was not at `from`. */
  advance(from: Position | undefined, to: Position, changes: readonly ProjectionChange[]): Promise<boolean>;
  /** Drops every read model, lease, snapshot and search index, and the checkpoint. The log rebuilds them. */
  reset(): Promise<void>;
  /** Counts the resets, so that a reader can tell that one happened while it was reading. */
  resets(): Promise<number>;
}

const noCheckpoint = '';
const plusOne = sql<string>`cast(cast(settings.value as bigint) + 1 as text)`;

export function sqlProjections(database: Database): Projections {
  const { dialect } = database;
  const { build } = dialect;
  const settings = new Settings(database);
  const models = readModels.map((readModel) => readModel(database));
  const tables = models.flatMap((model) => model.tables);
  const queries: QueriesOf<typeof readModels> = Object.assign({}, ...models.map((model) => model.queries));
  const deletions = tables.map((table) =>
    statement(($: Slots<Deleted>) => build.deleteFrom(table).where('stream_id', '=', $.streamId)),
  );
  const writesByKind = models.map(({ writes }) => writes as Record<string, (change: unknown) => Query[]>);
  const writesOf = (change: ProjectionChange): Query[] =>
    change.kind === 'deleted'
      ? deletions.map((deletion) => deletion(change))
      : writesByKind.flatMap((writes) => writes[change.kind]?.(change) ?? []);
  const countBatch = compile(
    build.updateTable('settings').set({ value: plusOne }).where('name', '=', 'batches'),
  );
  const reset = [
    build.updateTable('settings').set({ value: noCheckpoint }).where('name', '=', 'checkpoint'),
    build
      .insertInto('settings')
      .values({ name: 'resets', value: '1' })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ value: plusOne })),
    ...tables.map((table) => build.deleteFrom(table)),
    build.deleteFrom('snapshots'),
    // A snapshot that another instance has saved since the statement above stays whole.
    build
      .deleteFrom('snapshot_pages')
      .where('stream_id', 'not in', build.selectFrom('snapshots').select('stream_id')),
  ].map((query) => query.compile());

  return {
    ...queries,
    checkpoint: async () => (await settings.get('checkpoint')) || undefined,
    advance: (from, to, changes) =>
      settings.replace('checkpoint', from ?? noCheckpoint, to, [countBatch, ...changes.flatMap(writesOf)]),
    resets: async () => Number((await settings.get('resets')) ?? 0),
    reset: () => database.commit([...reset, ...indexDrops(dialect)]),
  };
}
