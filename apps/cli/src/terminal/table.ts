import widthOf from 'fast-string-width';
import { oneLine } from './text.js';

type Cell = string | number | undefined;
export type Columns<Row> = Record<string, (row: Row) => Cell>;

/** Aligned columns under their headings; numbers go to the right. With no rows, `ifEmpty`. */
export function table<Row>(rows: readonly Row[], columns: Columns<Row>, ifEmpty = 'None.'): string {
  if (rows.length === 0) return ifEmpty;
  const padded = Object.entries(columns).map(([heading, cellOf]) => {
    const cells = rows.map(cellOf);
    const texts = [heading.toUpperCase(), ...cells.map((cell) => oneLine(String(cell ?? '')))];
    const isNumeric = cells.some((cell) => typeof cell === 'number');
    return pad(texts, isNumeric);
  });
  const lineAt = (line: number): string =>
    padded
      .map((column) => column[line])
      .join('  ')
      .trimEnd();
  return Array.from({ length: rows.length + 1 }, (_, line) => lineAt(line)).join('\n');
}

/** A name and its value on each line. Those without a value are left out. */
export function fields(values: Record<string, Cell>): string {
  const present = Object.entries(values).filter(([, value]) => value !== undefined && value !== '');
  const names = pad(present.map(([name]) => name));
  return present.map(([, value], line) => `${names[line]}  ${oneLine(String(value))}`).join('\n');
}

function pad(texts: readonly string[], alignsRight = false): string[] {
  const widths = texts.map((text) => widthOf(text));
  const widest = widths.reduce((a, b) => Math.max(a, b), 0);
  return texts.map((text, line) => {
    const space = ' '.repeat(widest - (widths[line] ?? 0));
    return alignsRight ? space + text : text + space;
  });
}
