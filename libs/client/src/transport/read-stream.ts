import { createParser } from 'eventsource-parser';

/** A body as pieces of text. Aborting closes the connection and ends the loop. */
export async function* piecesOf(
  body: ReadableStream<Uint8Array>,
  signal: AbortSignal,
): AsyncGenerator<string, void> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  // An app's own `fetch` may stop listening to the signal once it has answered.
  signal.addEventListener('abort', () => void reader.cancel().catch(() => {}));
  for (let piece = await reader.read(); !piece.done; piece = await reader.read())
    yield decoder.decode(piece.value, { stream: true });
  signal.throwIfAborted();
}

/** The lines of NDJSON. */
export async function* linesOf(pieces: AsyncIterable<string>): AsyncGenerator<string, void> {
  let unfinished = '';
  for await (const piece of pieces) {
    const [first = '', ...others] = piece.split('\n');
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? '';
    yield* lines.filter((line) => line.trim() !== '');
  }
  if (unfinished.trim() !== '') yield unfinished;
}

/** The data of each server-sent event. */
export async function* eventsOf(pieces: AsyncIterable<string>): AsyncGenerator<string, void> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  for await (const piece of pieces) {
    parser.feed(piece);
    yield* events.splice(0);
  }
}
