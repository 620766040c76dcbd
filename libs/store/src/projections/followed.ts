import { sql } from 'kysely';
import type { Position } from '../ports/event-log.js';
import type { Database } from '../sql/database.js';
import { Settings } from '../sql/settings.js';
import { compile, type Query, statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

type ReadModels = readonly ((database: Database) => ReadModel<never>)[];
type Handled<Writes> =
  Writes extends Record<string, (change: never) => unknown> ? Parameters<Writes[keyof Writes]>[0] : never;

/** Removes the conversation from every read model of the list. */
type Deleted = { kind: 'deleted'; streamId: number };

/** What followed events mean for these read models: a deletion, or any change that one of them takes. */
export type ChangeOf<List extends ReadModels> = Deleted | Handled<ReturnType<List[number]>['writes']>;

export type QueriesOf<List> = List extends readonly [
  (database: Database) => { queries: infer Own },
  ...infer Rest,
]
  ? Own & QueriesOf<Rest>
  : unknown;

/** Read models that follow the log together, from one checkpoint. */
export interface Followed<Change> {
  checkpoint(): Promise<Position | undefined>;
  /** Applies the changes in order and moves the checkpoint, as one commit. False if it was not at `from`. */
  advance(from: Position | undefined, to: Position, changes: readonly Change[]): Promise<boolean>;
  /** Counts the resets, so that a reader can tell that one happened while it was reading. */
  resets(): Promise<number>;
}

const noCheckpoint = '';
export const plusOne = sql<string>`cast(cast(settings.value as bigint) + 1 as text)`;

/** `drops` are the statements that empty the read models and clear their checkpoint. */
export function followed<List extends ReadModels>(
  database: Database,
  checkpoint: 'checkpoint' | 'reports_checkpoint',
  readModels: List,
  withEachBatch: readonly Query[] = [],
): { models: Followed<ChangeOf<List>> & QueriesOf<List>; drops: Query[] } {
  const { build } = database.dialect;
  const settings = new Settings(database);
  const models = readModels.map((readModel) => readModel(database));
  const tables = models.flatMap((model) => model.tables);
  const tenantTables = models.flatMap((model) => model.tenantTables ?? []);
  const queries: QueriesOf<List> = Object.assign({}, ...models.map((model) => model.queries));

  const deletions = tables.map((table) =>
    statement(($: Slots<Deleted>) => build.deleteFrom(table).where('stream_id', '=', $.streamId)),
  );
  const writesByKind = models.map(({ writes }) => writes as Record<string, (change: unknown) => Query[]>);
  const writesOf = (change: { kind: string }): Query[] =>
    change.kind === 'deleted'
      ? deletions.map((deletion) => deletion(change as Deleted))
      : writesByKind.flatMap((writes) => writes[change.kind]?.(change) ?? []);

  const following: Followed<ChangeOf<List>> = {
    checkpoint: async () => (await settings.get(checkpoint)) || undefined,
    advance: (from, to, changes) =>
      settings.replace(checkpoint, from ?? noCheckpoint, to, [
        ...withEachBatch,
        ...changes.flatMap(writesOf),
      ]),
    resets: async () => Number((await settings.get('resets')) ?? 0),
  };
  return {
    models: Object.assign(following, queries),
    drops: [
      compile(build.updateTable('settings').set({ value: noCheckpoint }).where('name', '=', checkpoint)),
      ...[...tables, ...tenantTables].map((table) => compile(build.deleteFrom(table))),
    ],
  };
}
