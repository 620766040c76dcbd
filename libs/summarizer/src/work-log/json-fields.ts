import { isObject } from '#messages';
import { spacedName } from './line-text.js';
import { isSecretKey } from './secrets.js';

/** A part of a JSON value, with a guess at how much it tells. */
export interface Field {
  /** Empty for an element of a list. */
  readonly key: string;
  readonly value: unknown;
  readonly parent?: Field;
  /** The first fields of a record, or the first elements of a list. A list of plain values is one field. */
  readonly children: Field[];
  readonly depth: number;
  readonly score: number;
}

const deepest = 5;
const fieldsPerRecord = 40;
const elementsPerList = 5;
const mostFields = 300;

const weights = {
  outcome: 1.7,
  identity: 1.4,
  date: 1.3,
  /** The id of another thing than the record is about. */
  otherId: 0.55,
  plumbing: 0.3,
  nesting: 0.8,
  eachLaterElement: 0.85,
  eachLaterField: 0.97,
};

const idKey = /(?:^| )(?:id|uuid|number|code|key|sku|reference)$/;
const nameKey = /(?:^| )(?:name|title|subject|label)$/;
const outcomeKey = /(?:^| )(?:status|state|result|prices?|total|amount|cost|balance|answer|message)$/;
const plumbingKey =
  /\b(?:created|updated|modified|timestamp|etag|cursor|href|node|avatar|object|page|request)\b/;

export function isIdKey(key: string): boolean {
  return idKey.test(spacedName(key));
}

function isPlain(value: unknown): boolean {
  return typeof value !== 'object' || value === null;
}

/** Whether a field is shown as one value. */
export function isLeaf({ value }: Field): boolean {
  return Array.isArray(value) ? value.length > 0 && isPlain(value[0]) : isPlain(value);
}

/** The field that says which thing a record is about. */
export function identityOf({ children }: Field): Field | undefined {
  const plain = children.filter(({ value }) => isPlain(value));
  return plain.find(({ key }) => isIdKey(key)) ?? plain.find(({ key }) => nameKey.test(spacedName(key)));
}

function weightOf(key: string, value: unknown, isFirstId: boolean): number {
  const words = spacedName(key);
  if (plumbingKey.test(words)) return weights.plumbing;
  if (outcomeKey.test(words)) return weights.outcome;
  if (idKey.test(words)) return isFirstId ? weights.identity : weights.otherId;
  if (nameKey.test(words)) return /^(?:first|middle|last) /.test(words) ? 1 : weights.identity;
  // A list of codes is how an agent finds the things that it asks for next.
  if (Array.isArray(value) && typeof value[0] === 'string' && /^[\w-]{0,40}\d[\w-]{0,40}$/.test(value[0]))
    return weights.outcome;
  return typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value) ? weights.date : 1;
}

function childrenOf(parent: Field): Field[] {
  const child = (key: string, value: unknown, weight: number): Field => {
    return { key, value, parent, children: [], depth: parent.depth + 1, score: parent.score * weight };
  };
  if (Array.isArray(parent.value))
    return parent.value
      .slice(0, elementsPerList)
      .map((value, index) => child('', value, weights.eachLaterElement ** index));
  if (!isObject(parent.value)) return [];

  const entries = Object.entries(parent.value)
    .slice(0, fieldsPerRecord)
    .filter(([key, value]) => value !== null && value !== '' && !isSecretKey(key));
  const firstId = entries.findIndex(([key]) => isIdKey(key));
  const nesting = parent.depth === 0 ? 1 : weights.nesting;
  return entries.map(([key, value], index) =>
    child(key, value, nesting * weightOf(key, value, index === firstId) * weights.eachLaterField ** index),
  );
}

/** The value itself, and then its fields. They are read breadth first, so a large one cannot hide those after it. */
export function fieldsOf(value: unknown): Field[] {
  const fields: Field[] = [{ key: '', value, children: [], depth: 0, score: 1 }];
  for (let index = 0; index < fields.length && fields.length < mostFields; index++) {
    const field = fields[index]!;
    if (isLeaf(field) || field.depth === deepest) continue;
    field.children.push(...childrenOf(field));
    fields.push(...field.children);
  }
  return fields;
}
