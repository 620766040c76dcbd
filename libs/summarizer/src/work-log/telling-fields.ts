import { countTokens } from '#messages';
import { fieldsOf, identityOf, isIdKey, isLeaf, type Field } from './json-fields.js';
import { brief } from './line-text.js';

const valueTokens = 14;
const valuesPerList = 6;
/** Choosing stops once so many fields in a row did not fit. */
const mostMisses = 4;
/** A value that several elements of a list share does not tell them apart. */
const repeatWeight = 0.35;
/** A field with more characters than this must tell more to earn its room. */
const usualLength = 24;

function valueText(value: unknown): string {
  if (!Array.isArray(value))
    return brief(typeof value === 'object' ? '…' : `${value as string}`, valueTokens);
  const shown = value.slice(0, valuesPerList).map((own) => (Array.isArray(own) ? '…' : valueText(own)));
  const rest = value.length > shown.length ? [`${value.length - shown.length} more`] : [];
  return `(${[...shown, ...rest].join(', ')})`;
}

function leafText(field: Field): string {
  const { key, parent } = field;
  const value = valueText(field.value);
  // In a list of flights, `HAT069` needs no `flight_number` before it.
  const isElementsCode = Array.isArray(parent?.parent?.value) && isIdKey(key) && /[a-z]/i.test(value);
  return key === '' || (isElementsCode && identityOf(parent) === field)
    ? value
    : `${brief(key, valueTokens)} ${value}`;
}

/** A field, all that it is nested in, and the identity of each element around it: a price needs what it is for. */
function withContext(field: Field): Field[] {
  const needed: Field[] = [];
  for (let own: Field | undefined = field; own; own = own.parent) {
    const identity = Array.isArray(own.parent?.value) ? identityOf(own) : undefined;
    needed.push(own, ...(identity && identity !== field ? [identity] : []));
  }
  return needed;
}

/** The chosen fields, each with its text if it is a leaf, and with its name if it is not. */
type Chosen = ReadonlyMap<Field, string>;

function written(field: Field, chosen: Chosen): string {
  if (isLeaf(field)) return chosen.get(field)!;
  const children = field.children.filter((child) => chosen.has(child));
  const parts = children.map((child) => {
    const text = written(child, chosen);
    const isBare = isLeaf(child) || (child.key === '' && !Array.isArray(child.value));
    return isBare ? text : `${chosen.get(child)!} (${text})`.trimStart();
  });
  if (!Array.isArray(field.value)) return parts.join(', ');
  const rest = field.value.length - children.length;
  return [...parts, ...(rest > 0 ? [`${rest} more`] : [])].join('; ');
}

/** A leaf's key and value, roughly. It serves only to compare leaves. */
function factOf({ key, value }: Field): string {
  return `${key.slice(0, 50)} ${typeof value === 'object' ? '' : `${value as string}`.slice(0, 30)}`;
}

/** By what each tells for its length. */
function mostTellingFirst(leaves: readonly Field[]): Field[] {
  const counts = new Map<string, number>();
  for (const fact of leaves.map(factOf)) counts.set(fact, (counts.get(fact) ?? 0) + 1);
  const scored = leaves.map((leaf) => {
    const isRepeated = leaf.depth > 1 && counts.get(factOf(leaf))! > 1;
    const length = withContext(leaf).reduce((sum, field) => sum + factOf(field).length, 0);
    return {
      leaf,
      score: (leaf.score * (isRepeated ? repeatWeight : 1)) / Math.sqrt(Math.max(length, usualLength)),
    };
  });
  return scored.sort((a, b) => b.score - a.score).map(({ leaf }) => leaf);
}

/**
 * The most telling fields of a JSON value that fit, each with what it belongs to, such as
 * `cabin economy, flights (HAT028, price 140; 1 more)`. It leaves out the strings that the reader already knows.
 */
export function tellingFields(
  value: unknown,
  maxTokens: number,
  known: ReadonlySet<unknown> = new Set(),
): string {
  const fields = fieldsOf(value);
  let chosen: Chosen = new Map();
  let text = '';
  let misses = 0;
  for (const leaf of mostTellingFirst(fields.filter((field) => isLeaf(field) && !known.has(field.value)))) {
    if (chosen.has(leaf)) continue;
    const more = new Map(chosen);
    for (const field of withContext(leaf))
      if (!more.has(field)) more.set(field, isLeaf(field) ? leafText(field) : brief(field.key, valueTokens));
    const longer = written(fields[0]!, more);
    if (countTokens(longer) <= maxTokens) [chosen, text, misses] = [more, longer, 0];
    else if (isLeaf(fields[0]!)) return brief(longer, maxTokens);
    else if (++misses === mostMisses) break;
  }
  return text;
}
