import pg from 'pg';
import { AppendHints, type HintSource } from '../ports/append-hints.js';
import { connectionConfig, type PostgresDatabase } from './database.js';

const channel = 'turnlog_appended';
const notifyEveryMs = 25;
/** A payload must be shorter than 8,000 bytes. */
const streamsPerPayload = 400;

/** Carries append hints between instances. Every failure here only loses a hint. */
export class Notifications {
  readonly hints = new AppendHints(() => this.listen());
  private readonly unannounced = new Set<number>();
  private notifying: NodeJS.Timeout | undefined;

  constructor(
    private readonly url: string,
    private readonly database: PostgresDatabase,
  ) {}

  /** NOTIFY takes a server-wide lock until its commit, so it stays out of the append and is sent sparingly. */
  appended(streamId: number): void {
    this.hints.notify(streamId);
    this.unannounced.add(streamId);
    this.notifying ??= setTimeout(() => this.announce(), notifyEveryMs).unref();
  }

  close(): void {
    clearTimeout(this.notifying);
    this.hints.close();
  }

  private announce(): void {
    const streamIds = this.unannounced.size <= streamsPerPayload ? [...this.unannounced] : [];
    this.unannounced.clear();
    this.notifying = undefined;
    this.database
      .write({ sql: 'select pg_notify($1, $2)', parameters: [channel, streamIds.join()] })
      .catch(() => {});
  }

  /** The payload lists the ids of the streams that grew. An empty one stands for any stream. */
  private onNotification(payload: string | undefined): void {
    if (payload) for (const streamId of payload.split(',')) this.hints.notify(Number(streamId));
    else this.hints.notify();
  }

  private listen(): HintSource {
    const client = new pg.Client(connectionConfig(this.url));
    client.on('notification', ({ payload }) => this.onNotification(payload));
    const broken = new Promise((resolve) => client.on('error', resolve).on('end', () => resolve(undefined)));
    const listening = client.connect().then(async () => {
      // A reader who has stopped reading must not keep the process alive. The types of `pg` lack this method.
      (client as pg.Client & { unref(): void }).unref();
      if (await hasOwnSession(client)) await client.query(`listen ${channel}`);
    });
    return { ended: listening.then(() => broken), stop: () => void client.end().catch(() => {}) };
  }
}

/** A pooler gives its clients a made-up process id, and would leave LISTEN on a session that others share. */
async function hasOwnSession(client: pg.Client): Promise<boolean> {
  const { rows } = await client.query<{ id: number }>('select pg_backend_pid() as id');
  return 'processID' in client && client.processID === rows[0]?.id;
}
