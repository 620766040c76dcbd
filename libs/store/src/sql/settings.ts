import type { Database } from './database.js';
import { compile, type Query } from './statement.js';

type SettingName =
  | 'batches'
  | 'checkpoint'
  | 'digest_secret'
  | 'log'
  | 'log_last_append'
  | 'log_marked'
  | 'log_witness'
  | 'master_key'
  | 'reports_checkpoint'
  | 'resets'
  | 'store_id'
  | 'unfinished_copy_of';

/** The few facts that a database holds about itself. */
export class Settings {
  constructor(private readonly database: Database) {}

  async get(name: SettingName): Promise<string | undefined> {
    return (await this.getEach([name]))[0];
  }

  /** The values as of one moment, in the order of their names. */
  async getEach(names: readonly SettingName[]): Promise<(string | undefined)[]> {
    const { build } = this.database.dialect;
    const rows = await this.database.read(
      compile(build.selectFrom('settings').selectAll().where('name', 'in', names)),
    );
    return names.map((name) => rows.find((row) => row.name === name)?.value);
  }

  put(name: SettingName, value: string): Promise<void> {
    const upsert = this.database.dialect.build
      .insertInto('settings')
      .values({ name, value })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }));
    return this.database.commit([compile(upsert)]);
  }

  /** Commits the new value together with `queries`. False, and nothing changes, unless the value is `from`. */
  replace(name: SettingName, from: string, to: string, queries?: readonly Query[]): Promise<boolean> {
    const update = this.database.dialect.build.updateTable('settings').set({ value: to });
    return this.database.commitIf(
      compile(update.where('name', '=', name).where('value', '=', from)),
      queries,
    );
  }

  /** Sets the value unless there is one, and answers the stored one. Racing instances get the same. */
  async add(name: SettingName, value: string): Promise<string> {
    const stored = await this.get(name);
    if (stored !== undefined) return stored;
    const insert = this.database.dialect.build
      .insertInto('settings')
      .values({ name, value })
      .onConflict((conflict) => conflict.doNothing());
    await this.database.commit([compile(insert)]);
    return (await this.get(name)) ?? value;
  }
}
