/** The first item that `read` finds in a stream, and the whole stream again. Standard input cannot be opened twice. */
export async function peek<Item>(
  stream: AsyncIterable<Buffer>,
  read: (bytes: AsyncIterable<Buffer>) => AsyncIterable<Item>,
): Promise<{ first?: Item; bytes: AsyncIterable<Buffer> }> {
  const rest = stream[Symbol.asyncIterator]();
  const taken: Buffer[] = [];

  async function* take(): AsyncGenerator<Buffer> {
    for (let next = await rest.next(); !next.done; next = await rest.next()) {
      taken.push(next.value);
      yield next.value;
    }
  }

  async function* again(): AsyncGenerator<Buffer> {
    try {
      yield* taken.splice(0);
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }

  for await (const first of read(take())) return { first, bytes: again() };
  return { bytes: again() };
}
