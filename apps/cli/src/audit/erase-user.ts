import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Turnlog } from '#client';

type Erasure = Answer<'deleteUser'>;

const pollMs = 200;

/** Erases all of a user's data, and waits until that is done. */
export async function eraseUser(
  turnlog: Turnlog,
  userId: string,
  onProgress?: (erasure: Erasure) => void,
): Promise<Erasure> {
  let erasure = await turnlog.deleteUser({ userId }, { timeoutMs: Infinity });
  while (erasure.status === 'running') {
    onProgress?.(erasure);
    await sleep(pollMs);
    erasure = await turnlog.getErasure({ erasureId: erasure.erasureId });
  }
  return erasure;
}
