import { TurnlogError } from '#contracts';

/** For a failure that comes after part of a redaction is done. `left` says what remains, and `remedy` what to do. */
export function unfinished(cause: unknown, { left, remedy }: { left: string; remedy: string }): TurnlogError {
  const { code, message } =
    cause instanceof TurnlogError ? cause : new TurnlogError('internal', 'The server log has the cause.');
  return new TurnlogError(code, `${left} ${message} ${remedy}`, {}, { cause });
}
