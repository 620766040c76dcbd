import type { ResponseOf } from './operations.js';

type Counts = ResponseOf<'redact'>['erased'];

const names: Record<keyof Counts, { one: string; many: string }> = {
  messages: { one: 'message', many: 'messages' },
  instructions: { one: 'set of instructions', many: 'sets of instructions' },
  pins: { one: 'pin', many: 'pins' },
  summaries: { one: 'summary', many: 'summaries' },
  metadata: { one: 'version of the metadata', many: 'versions of the metadata' },
  reasons: { one: 'reason', many: 'reasons' },
  tools: { one: 'set of tools', many: 'sets of tools' },
  documents: { one: 'set of documents', many: 'sets of documents' },
  memories: { one: 'asserted memory', many: 'asserted memories' },
};

/** What a redaction erased, in words, as in "2 messages, 1 pin". Undefined where it erased nothing. */
export function describeErased(counts: Counts): string | undefined {
  const nameOf = (kind: keyof Counts): string => (counts[kind] === 1 ? names[kind].one : names[kind].many);
  const phrases = (Object.keys(names) as (keyof Counts)[]).flatMap((kind) =>
    counts[kind] ? `${counts[kind].toLocaleString('en')} ${nameOf(kind)}` : [],
  );
  return phrases.length > 0 ? phrases.join(', ') : undefined;
}
