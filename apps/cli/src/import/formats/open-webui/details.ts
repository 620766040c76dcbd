import { decodeHTMLAttribute } from 'entities/decode';

/** A `<details>` element that Open WebUI wrote into the Markdown of a reply. */
export interface Details {
  readonly type: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  /** Without the `<summary>`. */
  readonly body: string;
}

const ownTypes = new Set(['reasoning', 'tool_calls', 'code_interpreter']);
const openingTag = /<details((?:\s+[\w-]+=(?:"[^"]*"|'[^']*'))+)\s*>/g;
const attribute = /([\w-]+)=(?:"([^"]*)"|'([^']*)')/g;
const closingTag = '</details>';
const summary = /^\s*<summary>[^]*?<\/summary>/;

/** The text of a reply, and Open WebUI's own elements in it. An element that the model wrote or quoted stays text. */
export function splitAtDetails(content: string): (string | Details)[] {
  const pieces: (string | Details)[] = [];
  let from = 0;
  for (const { index, 0: tag, 1: list = '' } of content.matchAll(openingTag)) {
    if (index < from) continue;
    const attributes = attributesOf(list);
    const { type = '' } = attributes;
    const before = content.slice(from, index);
    // The interpreter takes over wherever the model is, even in a code block.
    if (!ownTypes.has(type) || (type !== 'code_interpreter' && endsInCode(before))) continue;
    const start = index + tag.length;
    const end = endOfBody(content, start);
    pieces.push(before, { type, attributes, body: content.slice(start, end).replace(summary, '').trim() });
    from = end + closingTag.length;
  }
  return [...pieces, content.slice(from)];
}

function attributesOf(list: string): Details['attributes'] {
  return Object.fromEntries(
    Array.from(list.matchAll(attribute), ([, name = '', double, single]) => [
      name,
      decodeHTMLAttribute(double ?? single ?? ''),
    ]),
  );
}

function endsInCode(markdown: string): boolean {
  return /(?<!`)`$/.test(markdown.slice(-2)) || (markdown.match(/^ {0,3}```/gm)?.length ?? 0) % 2 === 1;
}

/** A thought is written as quoted lines, and may mention the closing tag. A reply that was stopped has none. */
function endOfBody(content: string, start: number): number {
  const first = content.indexOf(closingTag, start);
  for (let end = first; end >= 0; end = content.indexOf(closingTag, end + 1)) {
    const line = content.lastIndexOf('\n', end) + 1;
    if (!content.startsWith('>', line) && !content.startsWith('&gt;', line)) return end;
  }
  return first < 0 ? content.length : first;
}
