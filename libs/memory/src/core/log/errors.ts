import { hasErrorCode, TurnlogError } from '#contracts';

export function conversationNotFound(): TurnlogError {
  const detail = 'conversationId: there is no such conversation. Its first write creates it.';
  return new TurnlogError('not_found', detail, { path: 'conversationId' });
}

export function damaged(revision: number, problem: string): TurnlogError {
  const detail = `Event ${revision} of this conversation ${problem}. Run verify. If it must be restored from a backup, first save the list of erasures, to apply them again.`;
  return new TurnlogError('internal', detail);
}

/** Whether the error is about one conversation's events, so that work on other conversations can go on. */
export function isDamage(error: unknown): boolean {
  return hasErrorCode(error, 'internal');
}

/** For a `catch`: passes over a damaged conversation, and throws any other error again. */
export function ignoreDamage(error: unknown): undefined {
  if (!isDamage(error)) throw error;
  return undefined;
}

export function writtenByNewerRelease(format: string, found: number, known: number): string {
  return `was written by a newer release of Turnlog (${format} ${found}, where this release knows ${known}). Upgrade Turnlog.`;
}
