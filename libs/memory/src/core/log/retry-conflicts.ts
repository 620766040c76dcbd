import { TurnlogError } from '#contracts';
import { StreamConflict } from '#store';
import type { Ports } from '../ports/ports.js';

const maxAttempts = 100;
const attemptsWithoutPause = 3;
const maxPauseMs = 32;

/** A writer that loses a race decides again. Only instances race: within one, writers hold a lock. */
export async function retryingConflicts<Result>(
  { clock, randomBytes }: Ports,
  attempt: () => Promise<Result>,
): Promise<Result> {
  for (let attempts = 1; attempts <= maxAttempts; attempts++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof StreamConflict)) throw error;
    }
    if (attempts >= attemptsWithoutPause)
      await clock.sleep(randomBytes(1).readUInt8() % Math.min(attempts, maxPauseMs));
  }
  throw new TurnlogError(
    'store_unavailable',
    'Too many writers are changing this conversation. Try again shortly.',
  );
}
