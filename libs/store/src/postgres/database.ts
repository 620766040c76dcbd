import pg from 'pg';
import { reasonOf, unavailable } from '../ports/errors.js';
import { InFlight } from '../ports/in-flight.js';
import type { Database } from '../sql/database.js';
import { plainQuery, type Query } from '../sql/statement.js';
import { postgresDialect } from './dialect.js';

const connectMs = 3_000;
export const statementMs = 5_000;
/** A guard may wait for a lock first. */
const guardMs = 2 * statementMs;
/** For the body of a transaction, which may be a migration or the reset of every projection. */
const batchMs = 120_000;

// The settings are local to the transaction, as a pooler demands. They keep an instance that stalls with
// a lock from stalling the others.
const begin = plainQuery(
  `begin isolation level read committed;
   set local lock_timeout = ${statementMs};
   set local idle_in_transaction_session_timeout = ${3 * statementMs}`,
);

/** The classes of SQLSTATE that mean an outage, and not a faulty statement. */
const outageCodes = /^(08|25|28|3D|40|53|55|57|58|XX)/;

/** Node's codes for a certificate whose authority it does not trust. */
const unknownAuthorityCodes = /SELF_SIGNED_CERT|UNABLE_TO_GET_ISSUER_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE/;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

export function connectionConfig(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: 'turnlog',
    connectionTimeoutMillis: connectMs,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

/** Statements are never prepared by name, because a pooler hands each transaction another session. */
export class PostgresDatabase implements Database {
  readonly dialect = postgresDialect;
  private readonly pool: pg.Pool;
  private readonly inFlight = new InFlight();

  constructor(url: string) {
    // Idle connections must not keep alive a process that embeds Turnlog.
    this.pool = new pg.Pool({
      ...connectionConfig(url),
      types,
      pipeline: true,
      max: 16,
      allowExitOnIdle: true,
    });
    // A broken connection fails its queries and leaves the pool. Without a listener, its event would end the process.
    this.pool.on('error', () => {});
    this.pool.on('connect', (client) => client.on('error', () => {}));
  }

  read<Row>(query: Query<Row>): Promise<Row[]> {
    return this.withClient(async (client) => (await run(client, query, statementMs)).rows as Row[]);
  }

  readBatch<Row>(query: Query<Row>): Promise<Row[]> {
    return this.read(query);
  }

  write<Row>(query: Query<Row>, timeoutMs = statementMs): Promise<Row[]> {
    return this.withClient(async (client) => (await run(client, query, timeoutMs)).rows as Row[]);
  }

  async commit(queries: readonly Query[]): Promise<void> {
    const [only] = queries;
    if (only && queries.length === 1) await this.write(only);
    else await this.inTransaction((client) => commitWith(client, queries, batchMs));
  }

  commitIf(guard: Query, queries: readonly Query[] = []): Promise<boolean> {
    return this.inTransaction(async (client) => {
      if (queries.length === 0) return (await commitWith(client, [guard], guardMs))[0]?.rowCount !== 0;
      const passes = (await run(client, guard, guardMs)).rowCount !== 0;
      await (passes ? commitWith(client, queries, batchMs) : commitWith(client, [], statementMs));
      return passes;
    });
  }

  /** The old version of a row stays on disk until the server vacuums it, and in its WAL until that is recycled. */
  async purge(): Promise<void> {}

  async purged(): Promise<void> {}

  async ping(): Promise<void> {
    const [row] = await this.read(
      plainQuery<{ transaction_read_only: string }>('show transaction_read_only'),
    );
    if (row?.transaction_read_only === 'on') throw unavailable('PostgreSQL is read-only');
  }

  async close(): Promise<void> {
    await this.inFlight.close();
    if (!this.pool.ending) await this.pool.end();
  }

  /** Nothing is sent behind the `begin`: if that failed, each statement would commit by itself. */
  private inTransaction<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    return this.withClient(async (client) => {
      await run(client, begin, statementMs);
      return work(client);
    });
  }

  private withClient<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    return this.inFlight.run(async () => {
      let client: pg.PoolClient | undefined;
      try {
        client = await this.pool.connect();
        const result = await work(client);
        client.release();
        return result;
      } catch (error) {
        // Ending the connection also rolls back whatever it had begun.
        client?.release(true);
        const isFault = error instanceof pg.DatabaseError && !outageCodes.test(error.code ?? '');
        if (isFault) throw error;
        const cause = withCertificateAdvice(error);
        throw unavailable(`PostgreSQL cannot serve: ${reasonOf(cause)}`, cause);
      }
    });
  }
}

/** The driver checks the certificate even under `sslmode=require`, so a URL that works in psql can fail here. */
function withCertificateAdvice(error: unknown): unknown {
  if (!(error instanceof Error && 'code' in error && unknownAuthorityCodes.test(String(error.code))))
    return error;
  const advice =
    "The certificate is checked even with sslmode=require. Add sslrootcert=FILE to the URL, where FILE holds the certificate of the server's authority";
  return new Error(`${error.message}. ${advice}`, { cause: error });
}

/** Sends the statements and the commit in one write. Once one of them fails, so do the rest, and the commit rolls back. */
function commitWith(
  client: pg.PoolClient,
  queries: readonly Query[],
  timeoutMs: number,
): Promise<pg.QueryResult[]> {
  const { stream } = client.connection;
  stream.cork();
  try {
    return Promise.all([...queries, plainQuery('commit')].map((query) => run(client, query, timeoutMs)));
  } finally {
    stream.uncork();
  }
}

function run(client: pg.PoolClient, query: Query, timeoutMs: number): Promise<pg.QueryResult> {
  const config = { text: query.sql, values: [...query.parameters], query_timeout: timeoutMs };
  return client.query(config);
}
