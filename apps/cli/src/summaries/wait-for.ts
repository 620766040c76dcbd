import { type CallOptions, ConnectionError } from '#client';

/** Node gives up on an answer after five minutes. */
const roundMs = 240_000;
/** A day. */
const maxRounds = 360;

/** Waits for background work however long it takes, by a call that is safe to make again. */
export async function waitFor<Result>(call: (options: CallOptions) => Promise<Result>): Promise<Result> {
  for (let round = 1; ; round++) {
    try {
      return await call({ timeoutMs: roundMs });
    } catch (error) {
      if (!(error instanceof ConnectionError && error.code === 'timeout' && round < maxRounds)) throw error;
    }
  }
}
