import { useRef } from 'react';

type SendOnce = <Request extends object, Answer>(
  request: Request,
  send: (request: Request & { idempotencyKey: string }) => Promise<Answer>,
) => Promise<Answer>;

/**
 * Sends a request under the same idempotency key until it is answered or changed. So neither a double click, nor a
 * second try after a lost answer, acts twice.
 */
export function useSendOnce(): SendOnce {
  const unanswered = useRef<{ json: string; idempotencyKey: string }>(undefined);
  return async (request, send) => {
    const json = JSON.stringify(request);
    // `crypto.randomUUID` is missing on a page that is served over plain HTTP.
    if (unanswered.current?.json !== json)
      unanswered.current = { json, idempotencyKey: crypto.getRandomValues(new Uint32Array(4)).join('-') };
    const answer = await send({ ...request, idempotencyKey: unanswered.current.idempotencyKey });
    unanswered.current = undefined;
    return answer;
  };
}
