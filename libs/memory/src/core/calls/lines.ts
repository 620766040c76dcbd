import type { z } from 'zod';
import { fieldPath, invalidField } from '#contracts';

/** The values of a body of JSON lines, past any byte order mark and blank line. The first bad line ends it. */
export async function* parsedLines<Value>(
  lines: AsyncIterable<string> | undefined,
  schema: z.ZodType<Value>,
): AsyncGenerator<Value> {
  let number = 0;
  for await (const line of lines ?? []) {
    number++;
    const text = line.trim();
    if (text === '') continue;
    const { data, error } = schema.safeParse(parse(text, number));
    if (!error) yield data;
    else
      throw invalidField(
        `line ${number}`,
        `${fieldPath(error.issues[0]?.path ?? [])} ${error.issues[0]?.message}`.trim(),
      );
  }
}

function parse(text: string, number: number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw invalidField(`line ${number}`, 'is not JSON. Each line must hold one whole value.');
  }
}
