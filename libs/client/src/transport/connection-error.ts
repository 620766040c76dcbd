import { recogniseAcrossPackages } from '#contracts';

/** No answer came from Turnlog. Unless the `code` is `unreachable` or `closed`, the call may have taken effect. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';

  constructor(
    readonly code: 'unreachable' | 'timeout' | 'interrupted' | 'unexpected_answer' | 'closed',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

recogniseAcrossPackages(ConnectionError, 'ConnectionError');

const neverConnected = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

/** Node names the cause of a failed fetch; a browser does not, so there any failure may have taken effect. */
export function networkFailure(url: string, error: unknown): ConnectionError {
  const { code = '', message } = ((error as Error).cause ?? error) as { code?: string; message?: string };
  // A host with several addresses fails with a code and no message.
  const reason = message?.trim() || code;
  return neverConnected.includes(code)
    ? new ConnectionError('unreachable', `Cannot reach Turnlog at ${url} (${code}).`, { cause: error })
    : new ConnectionError('interrupted', `The connection to Turnlog at ${url} failed (${reason}).`, {
        cause: error,
      });
}

export function unexpectedAnswer(url: string, what: string): ConnectionError {
  return new ConnectionError(
    'unexpected_answer',
    `${url} answered ${what}, which is not an answer of Turnlog's.`,
  );
}

export function parseAnswer(url: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw unexpectedAnswer(url, 'malformed JSON');
  }
}
