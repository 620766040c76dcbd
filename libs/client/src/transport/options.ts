import { invalidField } from '#contracts';

export interface TurnlogOptions {
  /** Default: `TURNLOG_URL`, or in a browser the page's origin, or `http://127.0.0.1:4780`. */
  readonly url?: string | undefined;
  /** Default: `TURNLOG_API_KEY`. */
  readonly apiKey?: string | undefined;
  /** For each attempt. Default: 60 seconds. It does not apply to an upload of lines, or to a call with `wait`. */
  readonly timeoutMs?: number | undefined;
  /** Default: 4. */
  readonly maxRetries?: number | undefined;
  readonly fetch?: typeof fetch | undefined;
}

export interface CallOptions {
  /** Rejects the call, or ends its stream, with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  /** For each attempt; for a stream, until it starts. `Infinity` waits for ever. */
  readonly timeoutMs?: number | undefined;
  readonly maxRetries?: number | undefined;
}

/** A misspelt `url` would otherwise send the conversation to the default server. */
export function checkOptions(options: TurnlogOptions): void {
  if (typeof options !== 'object') throw invalidField('options', 'must be an object, such as { url }.');
  const names = ['url', 'apiKey', 'timeoutMs', 'maxRetries', 'fetch'] satisfies (keyof TurnlogOptions)[];
  const unknown = Object.keys(options).find((name) => !names.some((known) => known === name));
  if (unknown) throw invalidField(unknown, `is no option. Choose from: ${names.join(', ')}.`);
}
