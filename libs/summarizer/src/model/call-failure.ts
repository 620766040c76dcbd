import { SummarizerFailure } from '../ports/summarizer.js';

/** What the AI SDK's `APICallError` says of a call. Without a status, no answer came. */
export interface FailedCall {
  readonly message: string;
  readonly statusCode?: number;
  readonly responseHeaders?: Record<string, string>;
  readonly responseBody?: string;
}

const longestReason = 300;
const longestWaitMs = 60 * 60 * 1000;

/** `rejected` is an answer that the same request would get again. */
export function callFailure(call: FailedCall, apiKey: string): SummarizerFailure {
  const { statusCode: status, responseHeaders: headers = {}, responseBody: body = '' } = call;
  const reason = withoutKey(call.message || body, apiKey);
  if (status === undefined)
    return new SummarizerFailure('unavailable', `The model could not be reached: ${reason}`);
  if (status < 300) {
    // A connection that drops while the body is read is reported under the status that had already come.
    return call.responseBody === undefined
      ? new SummarizerFailure('unavailable', `The model's answer broke off: ${reason}`)
      : new SummarizerFailure(
          'malformed',
          "The server's answer is not in the provider's format. Check the base URL.",
        );
  }
  const isTransient = [408, 409, 429].includes(status) || status >= 500;
  const retry = headers['x-should-retry'] ?? String(isTransient && !body.includes('insufficient_quota'));
  const remedy = /context (?:length|window|size)|too long/i.test(body)
    ? " Lower the summarizer's windowTokens."
    : '';
  const detail = `The model answered ${status}: ${reason}${remedy}`;
  if (retry !== 'true') return new SummarizerFailure('rejected', detail);
  const code = status === 429 ? 'rate_limited' : status === 408 ? 'timeout' : 'unavailable';
  return new SummarizerFailure(code, detail, { retryAfterMs: retryAfterMs(headers) });
}

/** Servers echo a key that they refuse, whole or in part. */
function withoutKey(text: string, apiKey: string): string {
  const masked = apiKey === '' ? text : text.replaceAll(apiKey, '[key]');
  return masked
    .slice(0, longestReason)
    .replace(/\bsk-[\w*.-]{4,}/g, '[key]')
    .replace(/\s+/g, ' ');
}

function retryAfterMs(headers: Record<string, string>): number | undefined {
  const after = headers['retry-after'] ?? '';
  const waitMs = [
    Number.parseFloat(headers['retry-after-ms'] ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ].find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.min(longestWaitMs, Math.max(0, Math.ceil(waitMs)));
}
