import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import {
  EventStoreDBClient,
  MaxAppendSizeExceededError,
  NotLeaderError,
  StreamDeletedError,
  WrongExpectedVersionError,
  type BaseOptions,
} from '@eventstore/db-client';
import { parseConnectionString } from '@eventstore/db-client/dist/Client/parseConnectionString.js';
import { reasonOf, StoreRefused, unavailable } from '../errors.js';

/** How long the server may be silent before a call fails. */
export const silenceMs = 4_000;
const attempts = 3;
const retryPauseMs = 25;
/** A call that has taken this long is not tried again, so that callers hear of an outage quickly. */
const retryWithinMs = 2_500;

/** What one attempt of a call works with. */
export interface Session {
  readonly client: EventStoreDBClient;
  readonly options: BaseOptions;
}

/** Keeps a client that talks to the leader, and tries calls again where that is all that they need. */
export class Connection {
  private readonly options: BaseOptions;
  private current: Session | undefined;
  private leader: string | undefined;

  constructor(private readonly url: string) {
    this.options = {
      requiresLeader: true,
      deadline: silenceMs,
      // With credentials of its own an append avoids BatchAppend, which has no deadline and whose pending
      // calls are shared by the whole process. Without TLS the client does not send them.
      credentials: credentialsOf(url) ?? { username: 'turnlog', password: '' },
    };
    this.session();
  }

  session(): Session {
    return (this.current ??= { client: this.newClient(), options: this.options });
  }

  /** `work` must be safe to repeat. */
  async call<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const lastStart = performance.now() + retryWithinMs;
    for (let attempt = 1; ; attempt++) {
      const session = this.session();
      try {
        return await work(session);
      } catch (error) {
        if (isAnswer(error)) throw error;
        this.failed(session, error);
        if (attempt === attempts || performance.now() > lastStart) {
          throw unavailable(`EventStoreDB cannot serve: ${reasonOf(error)}`, error);
        }
      }
      await sleep(retryPauseMs);
    }
  }

  /** A new channel connects at once, where the old one would back off for up to two minutes. */
  failed(session: Session, error: unknown): void {
    if (session !== this.current) return;
    this.leader =
      error instanceof NotLeaderError ? `${error.leader.address}:${error.leader.port}` : undefined;
    this.close();
  }

  close(): void {
    // Calls that have taken the channel start within this turn, and those under way run on after it closes.
    this.current?.client['getChannel']()
      .then((channel) => nextTurn(channel))
      .then((channel) => channel.close())
      .catch(() => {});
    this.current = undefined;
  }

  private newClient(): EventStoreDBClient {
    const url = this.leader
      ? this.url.replace(/^[^/]+\/\/([^@]*@)?[^?]*/, `esdb://$1${this.leader}`)
      : this.url;
    const client = EventStoreDBClient.connectionString(url);
    // The client's own reconnection ignores a silent server, and where discovery fails it rejects a promise
    // that nothing awaits, which would end the process. `failed` takes its place.
    client['handleError'] = async () => {};
    return client;
  }
}

/** The server's verdict on the call itself, which no other attempt would change. */
function isAnswer(error: unknown): boolean {
  return [WrongExpectedVersionError, MaxAppendSizeExceededError, StreamDeletedError].some(
    (kind) => error instanceof kind,
  );
}

function credentialsOf(url: string): BaseOptions['credentials'] {
  try {
    return parseConnectionString(url).defaultCredentials;
  } catch {
    // The client's message would repeat the string, password and all.
    throw new StoreRefused(
      'The event store needs a connection string such as esdb://localhost:2113?tls=false, also for KurrentDB.',
    );
  }
}
