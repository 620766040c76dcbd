import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { invalidField } from '#contracts';
import { objectOf, objectsOf, parseJson } from '#messages';
import { readBytes } from '../rest/read-body.js';
import { callUpstream, headersForUpstream, type UpstreamAddress } from './upstream.js';

/** Sends a call on and its answer back, and records neither. Resolves to whether the upstream answered no error. */
export async function passThrough(
  address: UpstreamAddress,
  request: IncomingMessage,
  response: ServerResponse,
  { maxBytes, signal }: { maxBytes: number; signal: AbortSignal },
): Promise<boolean> {
  // The body of a GET or a DELETE is not sent on. Node would send it with no length, like the start of another request.
  const body = request.method === 'POST' ? await readBytes(request, maxBytes) : undefined;
  if (address.path === 'conversations' && objectsOf(objectOf(parseJson(String(body))).items).length > 0)
    throw invalidField('items', 'would reach no prompt. Send them as the input of the first response.');
  const answer = await callUpstream(address, request, { headers: headersForUpstream(request), body }, signal);
  response.writeHead(answer.status, answer.headers);
  await pipeline(answer.body, response);
  return answer.status < 400;
}
