/** A JSON value whose numbers keep their spelling and whose fields keep their order, as `JSON.parse` cannot. */
export type JsonTree =
  | { readonly type: 'object'; readonly fields: readonly (readonly [string, JsonTree])[] }
  | { readonly type: 'array'; readonly items: readonly JsonTree[] }
  | { readonly type: 'string'; readonly value: string }
  | { readonly type: 'literal'; readonly json: string };

const separators = ' \t\r\n,:';
const afterLiteral = /[\s,\]}]|$/g;

function isEscaped(json: string, index: number): boolean {
  let start = index;
  while (json[start - 1] === '\\') start--;
  return (index - start) % 2 === 1;
}

/** Reads a text that `parseJson` accepts. It checks nothing itself. */
export function jsonTreeOf(json: string): JsonTree {
  let at = 0;

  function peek(): string {
    while (separators.includes(json[at]!)) at++;
    return json[at]!;
  }

  function readString(): string {
    const start = at;
    do at = json.indexOf('"', at + 1);
    while (isEscaped(json, at));
    return JSON.parse(json.slice(start, ++at)) as string;
  }

  function readUntil<Item>(close: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    at++;
    while (peek() !== close) items.push(readItem());
    at++;
    return items;
  }

  function readValue(): JsonTree {
    const first = peek();
    if (first === '{')
      return { type: 'object', fields: readUntil('}', () => [readString(), readValue()] as const) };
    if (first === '[') return { type: 'array', items: readUntil(']', readValue) };
    if (first === '"') return { type: 'string', value: readString() };
    const start = (afterLiteral.lastIndex = at);
    at = afterLiteral.exec(json)!.index;
    return { type: 'literal', json: json.slice(start, at) };
  }

  return readValue();
}
