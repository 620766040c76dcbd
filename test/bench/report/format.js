/** Three significant digits. A figure that a measure failed to give must not reach a page. */
export function number(value) {
  if (!Number.isFinite(value)) throw new Error(`${value} is not a figure.`);
  return Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 6 });
}

export const ms = (value) => `${number(value)} ms`;

export const percent = (share) => `${Math.round(100 * share)}%`;

/** The first row is the heading. Prettier lines the columns up. */
export const table = ([heading, ...rows]) =>
  [heading, heading.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
