import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import { EventStoreDBClient, NotLeaderError, type BaseOptions } from '@eventstore/db-client';
import { type Channel, connectivityState } from '@grpc/grpc-js';
import type { ConnectionString } from './connection-string.js';
import { failureOf, isFinalAnswer, type Target } from './failures.js';

/** How long the server may be silent before a call fails. */
export const silenceMs = 4_000;
const attempts = 3;
const retryPauseMs = 25;
/** A call that has taken this long is not tried again, so that callers hear of an outage quickly. */
const retryWithinMs = 2_500;

/** Keeps a client connected to the cluster's leader, and retries a call that failed for a passing reason. */
export class Connection {
  /** Every call to the server must pass these. */
  readonly options: BaseOptions;
  private current: EventStoreDBClient | undefined;
  private leader: string | undefined;
  /** The channel of the current client, once it has answered. */
  private channel: Pick<Channel, 'getConnectivityState'> | undefined;
  private disconnectCount = 0;

  constructor(private readonly settings: ConnectionString) {
    this.options = { requiresLeader: true, deadline: silenceMs, credentials: settings.credentials };
    this.client();
  }

  /** Changes whenever the connection has been lost, also between calls, as it is when a server restarts. */
  disconnects(): number {
    if (this.channel && this.channel.getConnectivityState(false) !== connectivityState.READY)
      this.noteDisconnect();
    return this.disconnectCount;
  }

  client(): EventStoreDBClient {
    return (this.current ??= this.newClient());
  }

  /** `work` must be safe to repeat. */
  async call<Result>(
    work: (client: EventStoreDBClient) => Promise<Result>,
    target: Target = 'stream',
  ): Promise<Result> {
    const lastStart = performance.now() + retryWithinMs;
    for (let attempt = 1; ; attempt++) {
      const client = this.client();
      try {
        const result = await work(client);
        if (!this.channel && client === this.current) this.channel = await client['getChannel']();
        return result;
      } catch (error) {
        if (isFinalAnswer(error)) throw error;
        this.failed(client, error);
        if (attempt === attempts || performance.now() > lastStart) throw failureOf(error, target);
      }
      await sleep(retryPauseMs);
    }
  }

  /** A new channel connects at once, where the old one would back off for up to two minutes. */
  failed(client: EventStoreDBClient, error: unknown): void {
    if (client !== this.current) return;
    this.leader =
      error instanceof NotLeaderError ? `${error.leader.address}:${error.leader.port}` : undefined;
    this.noteDisconnect();
    this.close();
  }

  close(): void {
    // Calls that have taken the channel start within this tick, and those under way run on after it closes.
    this.current?.['getChannel']()
      .then((channel) => nextTick(channel))
      .then((channel) => channel.close())
      .catch(() => {});
    this.current = undefined;
  }

  private noteDisconnect(): void {
    this.channel = undefined;
    this.disconnectCount++;
  }

  private newClient(): EventStoreDBClient {
    const { url } = this.settings;
    const client = EventStoreDBClient.connectionString(
      this.leader ? url.replace(/^[^?]*/, `esdb://${this.leader}`) : url,
    );
    // The one feature that the client asks about is BatchAppend, which has no deadline and whose pending calls
    // are shared by the whole process. Without it, each append is a call of its own.
    client['supports'] = async () => false;
    // The client's own reconnection ignores a silent server, and where discovery fails it rejects a promise
    // that nothing awaits, which would end the process. `failed` takes its place.
    client['handleError'] = async () => {};
    return client;
  }
}
