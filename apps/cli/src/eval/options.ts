import { InvalidArgumentError } from 'commander';
import { type SettingsPatch, settingsPatchSchema, strategies, type Strategy } from '#contracts';
import { type ClientOptions, positiveNumber } from '../terminal/command.js';
import { tryParseJson } from '../terminal/text.js';
import type { Provider } from './questions/providers.js';
import { benchmarkNames, type BenchmarkName } from './suite/names.js';

export const queryChoices = { on: [true], off: [false], both: [false, true] };

export interface EvalOptions extends ClientOptions {
  readonly budget?: number[];
  readonly strategy?: Strategy[];
  readonly query: keyof typeof queryChoices;
  readonly threshold?: number;
  readonly answerThreshold?: number;
  readonly settings?: SettingsPatch;
  readonly filler?: string[];
  readonly fillerTurns?: number;
  readonly evidence: 'whole' | 'sentences';
  readonly replay?: boolean;
  readonly userMemory?: boolean;
  readonly suite?: boolean;
  readonly only?: BenchmarkName[];
  readonly prompts?: string;
  readonly limit?: number;
  readonly misses?: boolean;
  readonly model?: string;
  readonly judge?: string;
  readonly provider: Provider;
  readonly baseUrl?: string;
  readonly concurrency: number;
}

/** For an option that may be given several times, or once with commas. */
function listOf<Item>(parse: (text: string) => Item): (text: string, earlier?: Item[]) => Item[] {
  return (text, earlier = []) => [
    ...new Set([...earlier, ...text.split(',').map((item) => parse(item.trim()))]),
  ];
}

export const budgetList = listOf((text) => {
  if (/^0\d/.test(text)) throw new InvalidArgumentError('A comma separates budgets: write 4000, not 4,000.');
  return positiveNumber(text);
});

export const strategyList = listOf((text) => {
  const strategy = strategies.find((name) => name === text.toLowerCase());
  if (!strategy) throw new InvalidArgumentError(`Expected ${strategies.join(', ')}.`);
  return strategy;
});

export const benchmarkList = listOf((text) => {
  const benchmark = benchmarkNames.find((name) => name === text.toLowerCase());
  if (!benchmark) throw new InvalidArgumentError(`Expected ${benchmarkNames.join(', ')}.`);
  return benchmark;
});

/** As a share of 1. */
export function share(text: string): number {
  const [, digits, percent] = /^(\d*\.?\d+) ?(%)?$/.exec(text.trim()) ?? [];
  const value = Number(percent || Number(digits) > 1 ? `${digits}e-2` : digits);
  if (!(value <= 1)) throw new InvalidArgumentError('Expected a share such as 0.85, or 85%.');
  return value;
}

export function settingsJson(text: string): SettingsPatch {
  const value = tryParseJson(text);
  if (value === undefined)
    throw new InvalidArgumentError('Expected a JSON object, such as {"keepTurns": 4}.');
  const { data, error } = settingsPatchSchema.safeParse(value);
  if (data) return data;
  const [issue] = error.issues;
  throw new InvalidArgumentError([...(issue?.path ?? []), issue?.message].join(': '));
}
