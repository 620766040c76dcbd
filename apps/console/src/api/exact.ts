import type { Answer, CallOptions, Request, Turnlog } from '#client';
import type { OperationName } from '#contracts';
import { parseExact } from '#readable';

/** An answer that holds messages. The typed client would round a tool's long numbers, such as ids. */
export async function readExact<Name extends OperationName>(
  client: Turnlog,
  name: Name,
  request: Request<Name>,
  options?: CallOptions,
): Promise<Answer<Name>> {
  const raw = client.raw.bind(client) as (
    name: Name,
    request: unknown,
    options?: CallOptions,
  ) => AsyncGenerator<string, void>;
  const { value } = await raw(name, request, options).next();
  return parseExact(value as string) as Answer<Name>;
}
