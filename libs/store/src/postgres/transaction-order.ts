import { TurnlogError } from '#contracts';
import { plainQuery } from '../sql/statement.js';
import type { PostgresDatabase } from './database.js';

// Sequence order is not commit order, so the log is ordered by transaction id. A dump that is restored into a
// younger cluster meets ids that start over, and an offset keeps new events behind the restored ones.

const storedOffset = `(select value::bigint from settings where name = 'order_offset')`;
const newestOrder = '(select max(transaction_order) from events)';
const nextTransactionId = 'pg_snapshot_xmax(pg_current_snapshot())::text::bigint';

const raiseOffset = plainQuery(`
  update settings set value = ${newestOrder} + 1 - pg_snapshot_xmin(pg_current_snapshot())::text::bigint
  where name = 'order_offset' and ${newestOrder} >= ${nextTransactionId} + value::bigint`);

/** SQL for the place in the log of a transaction with this id. */
export function orderOf(transactionId: string): string {
  return `(${transactionId}::text::bigint + ${storedOffset})`;
}

/** SQL for whether new events come last in the log, and the offset is still the one in the parameter. */
export function isSameCluster(offsetParameter: string): string {
  return `(${storedOffset} = ${offsetParameter} and coalesce(${newestOrder}, 0) < ${nextTransactionId} + ${offsetParameter})`;
}

/** Fits the offset to this cluster, and answers it. */
export async function establishOffset(database: PostgresDatabase): Promise<number> {
  await database.write(raiseOffset);
  const [row] = await database.read(plainQuery<{ value: number }>(`select ${storedOffset} as value`));
  return row?.value ?? 0;
}

/** Raising the offset is not enough for an instance that was serving: the dump may lack what its caches hold. */
export async function expectSameCluster(database: PostgresDatabase, offset: number): Promise<void> {
  const [row] = await database.read<{ is_same: boolean }>({
    sql: `select ${isSameCluster('$1::bigint')} as is_same`,
    parameters: [offset],
  });
  if (!row?.is_same) throw otherCluster();
}

export function otherCluster(): TurnlogError {
  return new TurnlogError(
    'store_unavailable',
    'The PostgreSQL database was restored into a younger cluster while this server ran. Restart every Turnlog instance.',
  );
}
