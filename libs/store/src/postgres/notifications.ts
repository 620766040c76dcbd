import pg from 'pg';
import { AppendHints, type HintSource } from '../append-hints.js';
import { plainQuery } from '../sql/statement.js';
import { connectionConfig, type PostgresDatabase } from './database.js';

const channel = 'turnlog_appended';
const notifyEveryMs = 25;

/** Carries append hints between instances. Every failure here only loses a hint. */
export class Notifications {
  readonly hints = new AppendHints(() => this.listen());
  private notifying: NodeJS.Timeout | undefined;

  constructor(
    private readonly url: string,
    private readonly database: PostgresDatabase,
  ) {}

  /** NOTIFY takes a server-wide lock until its commit, so it stays out of the append and is sent sparingly. */
  appended(): void {
    this.hints.give();
    this.notifying ??= setTimeout(() => {
      this.notifying = undefined;
      this.database.write(plainQuery(`notify ${channel}`)).catch(() => {});
    }, notifyEveryMs).unref();
  }

  close(): void {
    clearTimeout(this.notifying);
    this.hints.close();
  }

  private listen(): HintSource {
    const client = new pg.Client(connectionConfig(this.url));
    client.on('notification', () => this.hints.give());
    const broken = new Promise((resolve) => client.on('error', resolve).on('end', () => resolve(undefined)));
    const listening = client.connect().then(async () => {
      if (await hasOwnSession(client)) await client.query(`listen ${channel}`);
    });
    return { ended: listening.then(() => broken), stop: () => void client.end().catch(() => {}) };
  }
}

/** A pooler greets its clients with a made-up process id, and would leave LISTEN on a session that others share. */
async function hasOwnSession(client: pg.Client): Promise<boolean> {
  const { rows } = await client.query<{ id: number }>('select pg_backend_pid() as id');
  return 'processID' in client && client.processID === rows[0]?.id;
}
