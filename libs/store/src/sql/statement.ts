import {
  DummyDriver,
  Kysely,
  sql,
  type Compilable,
  type Dialect as KyselyDialect,
  type RawBuilder,
} from 'kysely';
import type { Tables } from './schema.js';

/** A statement with its values, ready to run. */
export interface Query<Row = unknown> {
  readonly sql: string;
  readonly parameters: readonly unknown[];
  /** Never set: it only carries the type of the rows. */
  readonly row?: Row;
}

export type Statement<Args, Row = unknown> = (args: Args) => Query<Row>;

export type Slots<Args> = { readonly [Name in keyof Args]: RawBuilder<Args[Name]> };

export type OfStream<Args = object> = Slots<{ streamId: number } & Args>;

class Slot {
  constructor(readonly name: string) {}
}

const slots = new Proxy({}, { get: (_, name: string) => sql.val(new Slot(name)) });

/** Builds and compiles a query once, at its first use. Each use then only fills in its values. */
export function statement<Args, Row>(build: (slots: Slots<Args>) => Compilable<Row>): Statement<Args, Row> {
  let compiled: Query | undefined;
  return (args) => {
    compiled ??= build(slots as Slots<Args>).compile();
    return {
      sql: compiled.sql,
      parameters: compiled.parameters.map((value) =>
        value instanceof Slot ? args[value.name as keyof Args] : value,
      ),
    };
  };
}

export function compile<Row>(query: Compilable<Row>): Query<Row> {
  return query.compile();
}

export function plainQuery<Row = unknown>(text: string): Query<Row> {
  return { sql: text, parameters: [] };
}

/** A Kysely that is connected to nothing. It writes SQL, and a `Database` runs it. */
export function queryBuilder(dialect: Omit<KyselyDialect, 'createDriver'>): Kysely<Tables> {
  return new Kysely({ dialect: { ...dialect, createDriver: () => new DummyDriver() } });
}
