/** JSON kept as the text that was sent. Parsing it would round long numbers and reorder numeric keys. */
export class JsonText {
  constructor(readonly text: string) {}

  static of(value: unknown): JsonText {
    return value instanceof JsonText ? value : new JsonText(writeJson(value));
  }

  toJSON(): unknown {
    return JSON.parse(this.text);
  }
}

/** One JSON value that is too large to hold. Each piece is made when the reader is ready for it. */
export class JsonStream {
  constructor(readonly pieces: AsyncIterable<string>) {}
}

/** `JSON.stringify`, with each `JsonText` written as it is. */
export function writeJson(value: unknown): string {
  if (value instanceof JsonText) return value.text;
  if (typeof value !== 'object' || value === null || 'toJSON' in value)
    return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) return `[${value.map(writeJson).join(',')}]`;
  let members = '';
  for (const [name, member] of Object.entries(value)) {
    if (member !== undefined) members += `${members && ','}${JSON.stringify(name)}:${writeJson(member)}`;
  }
  return `{${members}}`;
}

/** One line of NDJSON. In valid JSON a line break can only be white space. */
export function writeJsonLine(value: unknown): string {
  return `${writeJson(value).replaceAll(/[\r\n]/g, ' ')}\n`;
}
