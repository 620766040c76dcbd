import { z } from 'zod';

export const hourMs = 3_600_000;

export const text = z.string();

export function wholeNumber(least: number, most: number): z.ZodType<number, string> {
  return z
    .string()
    .refine(
      (digits) => /^\d+$/.test(digits) && Number(digits) >= least && Number(digits) <= most,
      `expected a whole number from ${least} to ${most}, in digits only`,
    )
    .transform(Number);
}

export function oneOf<const Choice extends string>(...choices: Choice[]): z.ZodType<Choice, string> {
  return z
    .string()
    .toLowerCase()
    .pipe(z.enum(choices, `expected one of ${choices.join(', ')}`));
}

export const yesOrNo = z.string().pipe(z.stringbool('expected true or false'));
export const httpUrl = z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' });
