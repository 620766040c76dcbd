import type { Records } from '../ports/state.js';
import type { Database } from './database.js';
import { statement, type Slots } from './statement.js';

type Address = { kind: string; id: Buffer };

/** Ids are held as bytes, which sort alike in every database and may hold a NUL. */
export function sqlRecords(database: Database): Records {
  const { build } = database.dialect;
  const get = statement(($: Slots<Address>) =>
    build.selectFrom('records').select('value').where('kind', '=', $.kind).where('id', '=', $.id),
  );
  const put = statement(($: Slots<Address & { value: string }>) =>
    build
      .insertInto('records')
      .values({ kind: $.kind, id: $.id, value: $.value })
      .onConflict((conflict) => conflict.columns(['kind', 'id']).doUpdateSet({ value: $.value })),
  );
  const list = statement(($: Slots<{ kind: string }>) =>
    build.selectFrom('records').select(['id', 'value']).where('kind', '=', $.kind).orderBy('id'),
  );
  const remove = statement(($: Slots<Address>) =>
    build.deleteFrom('records').where('kind', '=', $.kind).where('id', '=', $.id),
  );

  return {
    async get(kind, id) {
      const [row] = await database.read(get({ kind, id: Buffer.from(id) }));
      return row && (JSON.parse(row.value) as unknown);
    },
    put: (kind, id, value) =>
      database.commit([put({ kind, id: Buffer.from(id), value: JSON.stringify(value) })]),
    async list(kind) {
      const rows = await database.read(list({ kind }));
      return rows.map((row) => ({ id: row.id.toString(), value: JSON.parse(row.value) as unknown }));
    },
    remove: (kind, id) => database.commitIf(remove({ kind, id: Buffer.from(id) })),
  };
}
