import { type LevelWithSilent, type Logger, pino } from 'pino';
import { TurnlogError } from '#contracts';

const maxCauses = 4;

/** JSON lines on standard error. Never log content or an id chosen by a caller. Pass errors through `describeError`. */
export class Log {
  readonly info: Logger['info'];
  readonly warn: Logger['warn'];
  readonly error: Logger['error'];
  // Lines are written in batches and dropped past `maxLength`, so a slow reader of the log never slows a call.
  private readonly output = pino.destination({ dest: 2, sync: false, minLength: 8192, maxLength: 16 << 20 });
  private readonly flusher = setInterval(() => this.output.flush(), 100).unref();

  constructor(level: LevelWithSilent) {
    // A log on a full disk must not take the server with it.
    this.output.on('error', () => {});
    const logger = pino({ level, formatters: { level: (label) => ({ level: label }) } }, this.output);
    this.info = logger.info.bind(logger);
    this.warn = logger.warn.bind(logger);
    this.error = logger.error.bind(logger);
  }

  close(): void {
    clearInterval(this.flusher);
    this.output.flush();
  }
}

/** An error without its message, which may quote the text that caused it. */
export function describeError(error: unknown, depth = 0): object {
  if (!(error instanceof Error)) return { name: typeof error };
  const { name, message, stack = '', cause, code } = error as NodeJS.ErrnoException;
  const messageAt = stack.indexOf(message);
  const frames = messageAt < 0 ? [] : stack.slice(messageAt + message.length).match(/(?<=^ {4}at ).*/gm);
  const isAboutTheStore = error instanceof TurnlogError && error.code === 'store_unavailable';
  return {
    name,
    code,
    ...(isAboutTheStore ? { message } : { frames }),
    cause: cause === undefined || depth >= maxCauses ? undefined : describeError(cause, depth + 1),
  };
}
