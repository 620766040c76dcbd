import type { ResponseOf } from './operations.js';

type Counts = ResponseOf<'redact'>['erased'];

const names: Record<keyof Counts, readonly [one: string, many: string]> = {
  messages: ['message', 'messages'],
  instructions: ['set of instructions', 'sets of instructions'],
  pins: ['pin', 'pins'],
  summaries: ['summary', 'summaries'],
  metadata: ['version of the metadata', 'versions of the metadata'],
  reasons: ['reason', 'reasons'],
  tools: ['set of tools', 'sets of tools'],
  documents: ['set of documents', 'sets of documents'],
};

/** What a redaction erased, in words, as in "2 messages, 1 pin". Undefined where it erased nothing. */
export function describeErased(counts: Counts): string | undefined {
  const phrases = (Object.keys(names) as (keyof Counts)[])
    .filter((kind) => counts[kind] > 0)
    .map((kind) => `${counts[kind].toLocaleString('en')} ${names[kind][counts[kind] === 1 ? 0 : 1]}`);
  return phrases.length > 0 ? phrases.join(', ') : undefined;
}
