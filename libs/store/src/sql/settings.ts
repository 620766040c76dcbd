import type { Database } from './database.js';
import { compile } from './statement.js';

type SettingName = 'digest_secret' | 'log' | 'log_marked' | 'master_key' | 'store_id' | 'unfinished_copy_of';

/** The few facts that a database holds about itself. */
export class Settings {
  constructor(private readonly database: Database) {}

  async get(name: SettingName): Promise<string | undefined> {
    const { build } = this.database.dialect;
    const [row] = await this.database.read(
      compile(build.selectFrom('settings').select('value').where('name', '=', name)),
    );
    return row?.value;
  }

  /** Sets the value unless there is one, and answers the one that holds. Racing instances get the same. */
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
