import { indentedJson } from '#readable';
import { type Columns, table } from './table.js';
import { escapeControls, oneLine } from './text.js';

// Everything that the command shows passes through here, so no text can control the terminal.

export interface OutputOptions {
  readonly json?: boolean;
}

/** The reader has closed standard output, as `head` does. The command ends quietly. */
export class OutputClosed extends Error {}

let outputError: NodeJS.ErrnoException | undefined;
process.stdout.on('error', (error) => (outputError = error));
process.stderr.on('error', () => {});

/** Throws if something printed could not be written. */
export async function flushOutput(): Promise<void> {
  await new Promise((resolve) => process.stdout.write('', () => setImmediate(resolve)));
  checkOutput();
}

function checkOutput(): void {
  if (outputError) throw outputError.code === 'EPIPE' ? new OutputClosed() : outputError;
}

export function print(text: string): void {
  checkOutput();
  clearProgress();
  process.stdout.write(`${escapeControls(text)}\n`);
}

/** A line of data: byte for byte unless a terminal would show it, and no faster than it is read. */
export async function printData(line: string): Promise<void> {
  if (process.stdout.isTTY) return print(line);
  checkOutput();
  if (!process.stdout.write(`${line}\n`)) await flushOutput();
}

export function printJson(value: unknown): void {
  print(indentedJson(value));
}

/** The result of a command: `value` under `--json`, and otherwise its description. */
export function report(options: OutputOptions, value: unknown, describe: () => string): void {
  if (options.json) printJson(value);
  else print(describe());
}

/** A result that is a list: `{ [name]: rows }` under `--json`, and otherwise a table. */
export function reportList<Row>(
  options: OutputOptions,
  { name, rows, ifEmpty }: { name: string; rows: readonly Row[]; ifEmpty?: string },
  columns: Columns<Row>,
): void {
  report(options, { [name]: rows }, () => table(rows, columns, ifEmpty));
}

/** One line on standard error, beside the result. */
export function note(text: string): void {
  clearProgress();
  process.stderr.write(`${oneLine(text)}\n`);
}

function clearProgress(): void {
  if (isProgressShown) process.stderr.write('\r\u001B[K');
  isProgressShown = false;
}

let isProgressShown = false;

/**
 * Shows on standard error how `work` is going, once it has taken a while: in place on a terminal, and
 * elsewhere as a line every few seconds.
 */
export async function withProgress<Result>(
  label: string,
  work: (update: (status: string) => void) => Promise<Result>,
): Promise<Result> {
  const { isTTY, columns } = process.stderr;
  const startedAt = Date.now();
  let status = '';
  const show = (): void => {
    const line = oneLine(
      `${label}${status && `: ${status}`} (${Math.round((Date.now() - startedAt) / 1000)} s)`,
    );
    if (!isTTY) return note(line);
    process.stderr.write(`\r${line.slice(0, (columns || 80) - 1)}\u001B[K`);
    isProgressShown = true;
  };
  const timer = setInterval(show, isTTY ? 250 : 5000);
  try {
    return await work((text) => (status = text));
  } finally {
    clearInterval(timer);
    clearProgress();
  }
}
