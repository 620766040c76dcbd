import type { z } from 'zod';
import { invalidField } from '#contracts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A flag or an option that takes the place of a variable. An error calls it by its `name`. */
export interface Override {
  readonly variable: string;
  readonly name: string;
  readonly value: string | number | undefined;
}

/** Throws `invalid_request`, naming the bad setting but never its value. */
export function readVariables<Schema extends z.ZodType>(
  schema: Schema,
  env: Environment,
  overrides: readonly Override[],
): z.output<Schema> {
  // Compose and Kubernetes pass a setting that nobody chose as an empty variable.
  const given = Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, value?.trim() || undefined]),
  );
  const used = overrides.filter(({ value }) => value !== undefined);
  for (const { variable, value } of used) given[variable] = String(value);
  const { data, error } = schema.safeParse(given);
  if (!error) return data as z.output<Schema>;
  const bad = String(error.issues[0]?.path[0]);
  throw invalidField(
    used.find(({ variable }) => variable === bad)?.name ?? bad,
    `${error.issues[0]?.message}.`,
  );
}
