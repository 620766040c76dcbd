import { isObject, parseJson } from '../../content/json.js';
import { fitsTokens, countTokens, graphemeStart } from '../../tokens/encoding.js';
import { jsonTreeOf, type JsonTree } from './json-tree.js';
import type { Room } from './wording.js';

/** How much of the arguments' structure stays. */
interface Outline {
  readonly depth: number;
  readonly fieldsPerObject: number;
  readonly keepsShortValues: boolean;
}

/** The first that fits is taken. Only very wide or very deep arguments lose fields. */
const outlines: readonly Outline[] = [
  { depth: Infinity, fieldsPerObject: 1000, keepsShortValues: true },
  { depth: Infinity, fieldsPerObject: 1000, keepsShortValues: false },
  { depth: 3, fieldsPerObject: 16, keepsShortValues: true },
  { depth: 1, fieldsPerObject: 16, keepsShortValues: true },
  { depth: 1, fieldsPerObject: 16, keepsShortValues: false },
];
const noFields: Outline = { depth: 1, fieldsPerObject: 0, keepsShortValues: false };

/** The fields and short values may take so many tokens, however small the room is. */
const outlineTokens = 300;
const longestShortLine = 80;
/** The longest path, URL or id that stays whole. A key or a number cannot be cut, so a longer one is left out. */
const longestWord = 240;
/** Arrays grow with strings: one more element for so many characters that each string keeps. */
const charactersPerItem = { scalar: 16, container: 48 };

function isShort(value: string): boolean {
  if (value.length <= longestShortLine) return !value.includes('\n');
  return value.length <= longestWord && !/\s/.test(value);
}

function isWritable(tree: JsonTree): boolean {
  return tree.type !== 'literal' || tree.json.length <= longestWord;
}

/** What one value may keep. */
interface Limits extends Outline {
  readonly characters: number;
  /** What ends a string that is cut. The smallest stub does without, and has only the reference. */
  readonly mark: string;
}

/** Writes arguments once, with the reference at the first cut in a string that `mayHoldReference`. */
class ShortWriter {
  hasReference = false;

  constructor(
    private readonly reference: string,
    private readonly mayHoldReference: (value: string) => boolean,
  ) {}

  value(tree: JsonTree, limits: Limits): string {
    if (tree.type === 'literal') return tree.json;
    if (tree.type === 'string') return JSON.stringify(this.string(tree.value, limits));
    if (limits.depth === 0) return tree.type === 'array' ? '[]' : '{}';
    const inner = { ...limits, depth: limits.depth - 1 };
    if (tree.type === 'array') return `[${this.items(tree.items, inner).join(',')}]`;
    const fields = tree.fields
      .slice(0, limits.fieldsPerObject)
      .filter(([key, field]) => key.length <= longestWord && isWritable(field))
      .map(([key, field]) => `${JSON.stringify(key)}:${this.value(field, inner)}`);
    return `{${fields.join(',')}}`;
  }

  private string(value: string, { characters, keepsShortValues, mark }: Limits): string {
    if (value.length <= characters || (keepsShortValues && isShort(value))) return value;
    const start = characters === 0 ? '' : value.slice(0, graphemeStart(value, characters));
    if (this.hasReference || !this.mayHoldReference(value)) return start + mark;
    this.hasReference = true;
    return start === '' ? this.reference : `${start}${mark} ${this.reference}`;
  }

  private items(items: readonly JsonTree[], limits: Limits): string[] {
    const isScalar = items[0]?.type === 'string' || items[0]?.type === 'literal';
    const least = limits.keepsShortValues ? (isScalar ? 3 : 1) : 0;
    const count =
      least + Math.floor(limits.characters / charactersPerItem[isScalar ? 'scalar' : 'container']);
    const kept = items.slice(0, count).filter(isWritable);
    const written = kept.map((item) => this.value(item, limits));

    // The next element, with all its strings cut, marks the cut and keeps the type of the elements.
    const next = items[count];
    if (!next || !isWritable(next) || (count === 0 && this.hasReference)) return written;
    return [...written, this.value(next, { ...limits, characters: 0, keepsShortValues: false })];
  }
}

/** The reference goes in a long string, or else in a short one. Only where no string is cut does it need a field. */
function written(tree: JsonTree, limits: Limits, reference: string): string {
  let json = '';
  for (const mayHoldReference of [(value: string) => !isShort(value), () => true]) {
    const writer = new ShortWriter(reference, mayHoldReference);
    json = writer.value(tree, limits);
    if (writer.hasReference) return json;
  }
  const fields = json === '{}' ? '' : `${json.slice(1, -1)},`;
  return `{${fields}"…":${JSON.stringify(reference)}}`;
}

/** What is no JSON object goes into one, under the key that `withObjectArguments` uses. */
function treeOf(json: string): JsonTree {
  const value = parseJson(json);
  const tree: JsonTree = value === undefined ? { type: 'string', value: json } : jsonTreeOf(json);
  return isObject(value) ? tree : { type: 'object', fields: [['arguments', tree]] };
}

/** A call's arguments as a JSON object with the same fields and types, with long strings and arrays cut. */
export function shortArguments(json: string, { tokens, isSmallest, reference }: Room): string {
  const tree = treeOf(json);
  const referenceTokens = countTokens(reference);
  const write = (outline: Outline, characters: number): string =>
    written(tree, { ...outline, characters, mark: isSmallest ? '' : '…' }, reference);

  const outline =
    outlines
      .filter(({ keepsShortValues }) => !(isSmallest && keepsShortValues))
      .find((own) => fitsTokens(write(own, 0), Math.max(tokens, outlineTokens) + referenceTokens)) ??
    noFields;

  // A binary search for the most characters that each string may keep.
  let [fitting, tooMany] = [0, tokens * charactersPerItem.scalar];
  while (tooMany - fitting > 1) {
    const characters = Math.floor((fitting + tooMany) / 2);
    if (fitsTokens(write(outline, characters), tokens + referenceTokens)) fitting = characters;
    else tooMany = characters;
  }
  return write(outline, fitting);
}
