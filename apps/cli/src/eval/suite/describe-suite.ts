import { table } from '../../terminal/table.js';
import { indent, oneLine } from '../../terminal/text.js';
import { nameOf } from '../prompts/prompt.js';
import { describeShare, percent, type Share } from '../prompts/share.js';
import type { Row } from './rows.js';
import type { BenchmarkResult } from './suite.js';

type NamedRow = Row & { readonly name: string };

/** Undefined for a row with no goal, or with nothing to count. */
export function meetsGoal({ rate, goal }: Row): boolean | undefined {
  return rate === undefined || goal === undefined ? undefined : rate >= goal;
}

export function describeSuite(results: readonly BenchmarkResult[], { misses }: { misses?: boolean }): string {
  const rows = results.flatMap(({ name, rows: own }) => own.map((row): NamedRow => ({ ...row, name })));
  const partOf = (row: Row, share?: Share): string | undefined =>
    share &&
    (row.unit === 'tokens' && share.whole > 0
      ? percent(share.part, share.whole).padStart(6)
      : describeShare(share));
  const figures = table(rows, {
    benchmark: ({ name }) => name,
    measure: ({ measure }) => measure,
    budget: ({ budget }) => budget,
    query: ({ query }) => (query ? 'on' : 'off'),
    result: describeResult,
    goal: (row) =>
      row.goal && `${Number((100 * row.goal).toFixed(1))}%${meetsGoal(row) === false ? ' MISSED' : ''}`,
    tuned: (row) => partOf(row, row.tuned),
    'held out': (row) => partOf(row, row.heldOut),
  });
  const samples = results
    .filter(({ cases, available }) => cases < available)
    .map(({ name, cases, available }) => `${name} ${cases} of ${available}`);
  const sampling = samples.length > 0 && `Cases sampled: ${samples.join(', ')}. --limit sets how many.`;
  return [...(misses ? rows.map(missesOf) : []), figures, sampling].filter(Boolean).join('\n\n');
}

export function describeBriefly({ name, seconds, rows }: BenchmarkResult): string {
  const figures = rows.flatMap(({ rate, measure }) =>
    rate === undefined ? [] : `${percent(rate, 1)} ${measure}`,
  );
  return `Done with ${name} in ${seconds} s: ${figures.join('; ')}`;
}

function describeResult({ rate, part, whole, unit }: Row): string {
  if (rate === undefined) return `no ${unit}`;
  if (part === undefined) return `${percent(rate, 1).padStart(6)} (${whole} ${unit})`;
  return describeShare({ part, whole });
}

function missesOf(row: NamedRow): string {
  if (row.misses.length === 0) return '';
  const categories = Object.entries(row.categories ?? {}).map(
    ([name, share]) => `${describeShare(share)}: ${name}`,
  );
  const lines = [...categories, ...row.misses].map(oneLine);
  return `Missed in ${row.name}, ${row.measure}, by ${nameOf(row)}:\n${indent(lines.join('\n'))}`;
}
