import { isBlank, pairingKeyOf, separatorOf, type Part, type Role } from './content/entry.js';
import { canonicalJson, isJsonData, parseJson, without } from './content/json.js';
import { pairAlike } from './formats/codecs.js';
import type { Message } from './message.js';

/** One thing that a message says: its kind, then its values. It is only ever compared, as JSON text. */
type Statement = (string | boolean | undefined | Statement[])[];

/** Parsing rounds a number of over fifteen digits, so JSON that may hold one is compared as text. */
export function canonicalText(text: string): string {
  return isJsonData(text) && !/[:,[]\s?-?\d{16}/.test(text)
    ? canonicalJson(parseJson(text), { keepEmpty: true })
    : text;
}

interface Comparison {
  readonly oneFormat: boolean;
  /** False where only one of the two formats pairs calls and results by id. */
  readonly comparesIds: boolean;
}

function statementsOf(parts: readonly Part[], role: Role, comparison: Comparison): Statement[] {
  const { oneFormat, comparesIds } = comparison;
  const statements: Statement[] = [];
  let texts: string[] = [];
  const endText = (): void => {
    const text = texts.join(separatorOf(role));
    if (text.trim() !== '') statements.push([role, role === 'tool' ? canonicalText(text) : text]);
    texts = [];
  };
  for (const part of parts) {
    if (part.kind === 'text' && (role === 'assistant' || !isBlank(part))) texts.push(part.text);
    if (part.kind === 'attachment' || part.kind === 'result') endText();
    if (part.kind === 'attachment')
      statements.push([part.medium, part.text ?? part.base64 ?? part.url ?? part.file?.id]);
    if (part.kind === 'result') {
      const isError = oneFormat && part.isError === true;
      statements.push([
        'result',
        comparesIds && pairingKeyOf(part),
        isError,
        statementsOf(part.content, 'tool', comparison),
      ]);
    }
  }
  endText();
  // Calls come last because Chat cannot keep them in order with the text.
  for (const part of parts) {
    if (part.kind === 'call')
      statements.push([
        'call',
        comparesIds && pairingKeyOf(part),
        part.name,
        canonicalText(part.arguments.trim() || '{}'),
      ]);
    if (oneFormat && (part.kind === 'opaque' || part.kind === 'compaction' || part.kind === 'approval')) {
      const source = without(part.source, ['cache_control', 'status']);
      statements.push([part.kind, canonicalJson(source, { keepEmpty: false })]);
    }
  }
  return statements;
}

function meaningOf({ entries, role: messageRole }: Message, comparison: Comparison): string {
  const statements = entries.flatMap(({ role, parts }) =>
    statementsOf(parts, role === 'tool' ? 'user' : role, comparison),
  );
  // SDKs often drop reasoning from a reply, so it tells messages apart only where there is nothing else.
  const reasoning = (statements.length > 0 ? [] : entries)
    .flatMap(({ parts }) => parts.filter((part) => part.kind === 'reasoning'))
    .map(({ itemId, signature, text }) => itemId ?? signature ?? text);
  return JSON.stringify([
    messageRole,
    comparison.oneFormat ? entries[0]?.name : undefined,
    statements,
    reasoning,
  ]);
}

/** Equal for any two spellings of one message. It only narrows a search: `sameMessage` decides. */
export function gistOf({ role, passages }: Message): string {
  const said = passages.map((passage) => passage.text).join('');
  return `${role} ${said.slice(0, 200)}`;
}

/** Whether a resent message says what the stored one does, however an SDK or another format spells it. */
export function sameMessage(a: Message, b: Message): boolean {
  const oneFormat = a.format === b.format;
  if (oneFormat && a.json === b.json) return true;
  const comparison = { oneFormat, comparesIds: pairAlike(a.format, b.format) };
  return a.role === b.role && meaningOf(a, comparison) === meaningOf(b, comparison);
}
