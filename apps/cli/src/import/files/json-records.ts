import { Tokenizer, TokenParser } from '@streamparser/json';
import { JsonText } from '#contracts';
import { unsupportedText } from '../formats/unsupported.js';

/** A value of a file, or why there is none at this place. */
export type JsonRecord = { readonly place: string } & (
  { readonly value: unknown } | { readonly problem: string }
);

/** Whether an element of a list is a record of its own. `list` names the field that holds the list, if any does. */
export type IsRecord = (element: unknown, list: string | undefined) => boolean;

export const wholeFile = 'whole file';

const headBytes = 4 * 1024 * 1024;
const maxRecordMiB = 256;
const maxRecordBytes = maxRecordMiB * 1024 * 1024;
const tooLarge = `is over ${maxRecordMiB} MiB, the most that one record may be.`;
const lineFeed = 0x0a;

/** Reads JSON Lines or one JSON document, holding one record at a time. */
export async function* jsonRecords(
  bytes: AsyncIterable<Buffer>,
  isRecord: IsRecord = () => true,
): AsyncGenerator<JsonRecord> {
  const rest = bytes[Symbol.asyncIterator]();
  try {
    const head: Buffer[] = [];
    for (let size = 0; size < headBytes;) {
      const next = await rest.next();
      if (next.done) break;
      head.push(next.value);
      size += next.value.length;
    }
    const text = Buffer.concat(head).toString();
    const problem = unsupportedText(text.slice(0, 1024));
    if (problem) yield { place: wholeFile, problem };
    else yield* (isJsonLines(text) ? readLines : readDocument)(joined(head, rest), isRecord);
  } finally {
    await rest.return?.();
  }
}

async function* joined(head: Buffer[], rest: AsyncIterator<Buffer>): AsyncGenerator<Buffer> {
  yield* head.splice(0);
  yield* { [Symbol.asyncIterator]: () => rest };
}

/**
 * In a single JSON document, a line can start a value only after `[`, `,` or `:`. Any other such line means JSON Lines.
 */
function isJsonLines(head: string): boolean {
  const lines = head
    .split('\n', 200)
    .map((line) => line.trim())
    .filter(Boolean);
  // A bracket alone on its line starts an indented document, even if there is stray text above it.
  if (lines.find((line) => /^[[{]/.test(line))?.length === 1) return false;
  return lines.some(
    (line, index) => !/[[,:]/.test(line.at(-1) ?? '') && /^[[{]/.test(lines[index + 1] ?? ''),
  );
}

async function* readLines(chunks: AsyncIterable<Buffer>, isRecord: IsRecord): AsyncGenerator<JsonRecord> {
  let number = 1;
  let line = new RecordParser(isRecord);
  const endLine = (): JsonRecord[] => {
    const [place, { values, problem }] = [`line ${number}`, line.end()];
    [number, line] = [number + 1, new RecordParser(isRecord)];
    return problem ? [{ place, problem }] : values.map(({ value }) => ({ place, value }));
  };
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(lineFeed); end >= 0; end = chunk.indexOf(lineFeed, start)) {
      line.write(chunk.subarray(start, end));
      yield* endLine();
      start = end + 1;
    }
    line.write(chunk.subarray(start));
  }
  yield* endLine();
}

async function* readDocument(chunks: AsyncIterable<Buffer>, isRecord: IsRecord): AsyncGenerator<JsonRecord> {
  const document = new RecordParser(isRecord);
  for await (const chunk of chunks) {
    document.write(chunk);
    yield* document.take();
    if (document.problem) break;
  }
  const { values, problem } = document.end();
  yield* values;
  if (problem) yield { place: document.place, problem: `${problem} The rest of the file was not read.` };
}

/** Keeps an integer that a JavaScript number would round. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return /^-?\d{16,}$/.test(text) ? (new JsonText(text) as unknown as number) : Number(text);
  }
}

/** A streaming JSON parser that removes each record from its parent as soon as it is complete, to bound memory. */
class RecordParser {
  problem?: string;
  private readonly tokenizer = new ExactTokenizer();
  private readonly parser = new TokenParser({ paths: ['$', '$.*', '$.*.*'], separator: '' });
  private readonly values: { place: string; value: unknown }[] = [];
  private count = 0;
  private heldBytes = 0;
  /** The list of records in an object that only wraps it. */
  private wrapped?: unknown[];

  constructor(isRecord: IsRecord) {
    this.tokenizer.onToken = (token) => this.parser.write(token);
    this.parser.onValue = ({ value, key, parent, stack }) => {
      if (stack.length === 0) {
        const hasNoRecordLeft = this.wrapped !== undefined || (Array.isArray(value) && value.length === 0);
        if (!hasNoRecordLeft) this.emit(value, this.count);
        this.wrapped = undefined;
      } else if (!Array.isArray(parent)) {
        return;
      } else if (stack.length === 1) {
        if (isRecord(value, undefined)) this.emit(parent.pop(), Number(key));
      } else if (
        parent === this.wrapped ||
        (!Array.isArray(stack[1]?.value) && isRecord(value, String(stack[1]?.key)))
      ) {
        this.wrapped = parent;
        const first = Number(key) + 1 - parent.length;
        for (const [index, element] of parent.splice(0).entries()) this.emit(element, first + index);
      }
    };
  }

  /** Of the record that is being read. */
  get place(): string {
    return `record ${this.count + 1}`;
  }

  write(bytes: Buffer): void {
    this.heldBytes += bytes.length;
    if (this.heldBytes > maxRecordBytes) this.problem ??= tooLarge;
    this.attempt(() => this.tokenizer.write(bytes));
  }

  take(): { place: string; value: unknown }[] {
    if (this.values.length > 0) this.heldBytes = 0;
    return this.values.splice(0);
  }

  end(): { values: { place: string; value: unknown }[]; problem?: string } {
    this.attempt(() => {
      this.tokenizer.end();
      this.parser.end();
    }, 'is not valid JSON: it is cut off.');
    return { values: this.take(), problem: this.problem };
  }

  private emit(value: unknown, index: number): void {
    this.count = index;
    this.values.push({ place: this.place, value });
    this.count += 1;
  }

  private attempt(parse: () => void, problem?: string): void {
    if (this.problem) return;
    try {
      parse();
    } catch (error) {
      this.problem = problem ?? problemOf(error);
    }
  }
}

function problemOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  // UTF-16 begins with the byte FF or FE, or with a zero byte beside its first bracket.
  if (['utf-8', '"\0"', '"ÿ"', '"þ"'].some((sign) => message.includes(sign)))
    return 'is not UTF-8 text. Save the file as UTF-8.';
  return `is not valid JSON: ${/^Unexpected .{1,60}?(?= at | in state)/s.exec(message)?.[0] ?? 'a syntax error'}.`;
}
