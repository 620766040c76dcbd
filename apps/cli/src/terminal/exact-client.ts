import { type CallOptions, ConnectionError, Turnlog, type TurnlogOptions } from '#client';
import { operationList, type OperationName } from '#contracts';
import { parseExact } from '#readable';

type Raw = (name: OperationName, request?: object, options?: CallOptions) => AsyncGenerator<string, void>;

/** A client whose answers keep a long number, such as an id in a tool's arguments, as `JsonText`. `JSON.parse` rounds it. */
export function exactClient(options: TurnlogOptions): Turnlog {
  const turnlog = new Turnlog(options);
  const raw = turnlog.raw.bind(turnlog) as Raw;
  const methods = operationList.map(([name, { streams }]) => {
    async function* items(request?: object, call?: CallOptions): AsyncGenerator<unknown, void> {
      for await (const text of raw(name, request, call)) yield parse(text, turnlog.url);
    }
    const answer = async (request?: object, call?: CallOptions): Promise<unknown> =>
      (await items(request, call).next()).value;
    return [name, streams ? items : answer];
  });
  return Object.assign(turnlog, Object.fromEntries(methods) as object);
}

function parse(text: string, url: string): unknown {
  try {
    return parseExact(text);
  } catch {
    throw new ConnectionError('unexpected_answer', `${url} answered malformed JSON.`);
  }
}
