import { countTokens, isObject } from '#messages';
import { brief, wordsOf } from './line-text.js';
import { isSecretKey } from './secrets.js';

/** A field of a JSON value: a scalar with its text, or a record or a list with its own fields. */
interface Field {
  /** Empty for an element of a list. */
  readonly key: string;
  readonly parent?: Field;
  readonly kind: 'scalar' | 'record' | 'list';
  readonly text: string;
  readonly children: Field[];
  /** How many elements a list has, read or not. */
  readonly length: number;
  readonly score: number;
}

const deepest = 5;
const fieldsPerRecord = 40;
const elementsPerList = 5;
const mostFields = 300;
const valueTokens = 14;
/** Choosing stops once so many fields in a row did not fit. */
const mostMisses = 4;

const idKey = /(?:^| )(?:id|uuid|number|code|key|sku|reference)$/;
const nameKey = /(?:^| )(?:name|title|subject|label)$/;
const outcomeKey = /\b(?:status|state|result|prices?|total|amount|cost|balance|answer|message)\b/;
const plumbingKey =
  /\b(?:created|updated|modified|timestamp|etag|cursor|href|node|avatar|object|version|page|request)\b/;

function spaced(key: string): string {
  return wordsOf(key).join(' ');
}

export function isIdKey(key: string): boolean {
  return idKey.test(spaced(key));
}

/** Ids, names and outcomes tell the most, and a field tells less the deeper or later it is. */
function weightOf(key: string, position: number, isInList: boolean): number {
  if (isInList) return 0.8 ** position;
  const words = spaced(key);
  const weight = outcomeKey.test(words) ? 1.7 : idKey.test(words) || nameKey.test(words) ? 1.4 : 1;
  return (plumbingKey.test(words) ? 0.3 : weight) * 0.98 ** position;
}

/** Breadth first, so that a large field early in the value cannot hide the rest. */
function fieldsOf(value: unknown): Field[] {
  const fields: Field[] = [];
  const queue = [{ key: '', value, parent: undefined as Field | undefined, score: 1, depth: 0 }];
  for (const { key, value: own, parent, score, depth } of queue) {
    const isScalar = !isObject(own) && !Array.isArray(own);
    const field: Field = {
      key,
      parent,
      kind: isScalar ? 'scalar' : Array.isArray(own) ? 'list' : 'record',
      text: isScalar ? String(own as string | number | boolean) : '',
      children: [],
      length: Array.isArray(own) ? own.length : 0,
      score,
    };
    parent?.children.push(field);
    fields.push(field);
    if (isScalar || depth === deepest) continue;
    const inner = Array.isArray(own)
      ? own.slice(0, elementsPerList).map((element: unknown) => ['', element] as const)
      : Object.entries(own).slice(0, fieldsPerRecord);
    const nesting = field.kind === 'record' && depth > 0 ? 0.55 : 1;
    for (const [position, [innerKey, innerValue]] of inner.entries()) {
      if (
        queue.length === mostFields ||
        innerValue === null ||
        innerValue === '' ||
        isSecretKey(innerKey.slice(-100))
      )
        continue;
      const weight = nesting * weightOf(innerKey, position, field.kind === 'list');
      queue.push({
        key: innerKey,
        value: innerValue,
        parent: field,
        score: score * weight,
        depth: depth + 1,
      });
    }
  }
  return fields;
}

/** The field that says which thing a record is about. */
function identityOf(record: Field): Field | undefined {
  const scalars = record.children.filter(({ kind }) => kind === 'scalar');
  return scalars.find(({ key }) => isIdKey(key)) ?? scalars.find(({ key }) => nameKey.test(spaced(key)));
}

/** A field, all that it is nested in, and the identity of each element around it: a price needs what it is for. */
function withContext(field: Field): Field[] {
  const needed: Field[] = [];
  for (let own: Field | undefined = field; own; own = own.parent) {
    const identity = own.parent?.kind === 'list' ? identityOf(own) : undefined;
    needed.push(own, ...(identity ? [identity] : []));
  }
  return needed;
}

function written(field: Field, chosen: ReadonlyMap<Field, string>): string {
  if (field.kind === 'scalar') return chosen.get(field)!;
  const children = field.children.filter((child) => chosen.has(child));
  const parts = children.map((child) => {
    const text = written(child, chosen);
    if (child.kind === 'scalar') return text;
    if (child.key === '') return child.kind === 'list' ? `(${text})` : text;
    return `${brief(child.key, valueTokens)} (${text})`;
  });
  if (field.kind === 'record') return parts.join(', ');
  const rest = field.length - children.length;
  return [...parts, ...(rest > 0 ? [`${rest} more`] : [])].join(children[0]?.kind === 'scalar' ? ', ' : '; ');
}

function scalarText(field: Field): string {
  const value = brief(field.text, valueTokens);
  // In a list of flights, `HAT069` needs no `flight_number` before it.
  const isCode = field.parent?.parent?.kind === 'list' && isIdKey(field.key) && /[a-z]/i.test(value);
  return field.key === '' || (isCode && identityOf(field.parent) === field)
    ? value
    : `${brief(field.key, valueTokens)} ${value}`;
}

/**
 * The most telling fields of a JSON value that fit, each with what it belongs to, such as
 * `cabin economy, flights (HAT028, price 140; 1 more)`. It leaves out the fields whose value the reader has `known`.
 */
export function tellingFields(
  value: unknown,
  maxTokens: number,
  known: (text: string) => boolean = () => false,
): string {
  const fields = fieldsOf(value);
  const candidates = fields.filter(({ kind, text }) => kind === 'scalar' && !known(text));
  let chosen = new Map<Field, string>();
  let text = '';
  let misses = 0;
  for (const candidate of candidates.toSorted((a, b) => b.score - a.score)) {
    if (chosen.has(candidate)) continue;
    const added = withContext(candidate).filter((field) => !chosen.has(field));
    const more = new Map([
      ...chosen,
      ...added.map((field) => [field, field.kind === 'scalar' ? scalarText(field) : ''] as const),
    ]);
    const longer = written(fields[0]!, more);
    if (countTokens(longer) <= maxTokens) [chosen, text, misses] = [more, longer, 0];
    else if (++misses === mostMisses) break;
  }
  return text;
}
