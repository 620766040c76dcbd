import { type Digest, spans, type Summary, type Text, Version } from './version.js';

function forget({ chat, at }: Version, words: Iterable<string>) {
  for (const word of words) if (!chat.gone.has(word)) chat.gone.set(word, at);
}

/** A summary may paraphrase anything that it was made from, so it goes with any of that. */
function eraseSummaries(version: Version, isTainted: (digest: Digest) => boolean) {
  const tainted = [...version.summaries.values()]
    .flatMap(({ revisions }) => revisions)
    .filter((digest) => !version.chat.gone.has(digest.word) && isTainted(digest));
  forget(
    version,
    tainted.map(({ word }) => word),
  );
  version.mark('invalid', ({ revisions }) => tainted.includes(revisions.at(-1)!));
  version.mark('doubtful', ({ revisions }) => revisions.some(isTainted));
}

/** Erases every version of the turns' messages. With `spares`, what was derived from them may stay. */
export function eraseTurns(version: Version, turns: readonly number[], spares: 'nothing' | 'pins' | 'all') {
  const texts = version.chat.texts.filter(
    ({ turn, sent }) => turns.includes(turn!) && (sent.role !== 'pin' || spares === 'nothing'),
  );
  for (const text of texts) text.erasedAt = Math.min(text.erasedAt, version.at);
  if (spares === 'all') return;
  forget(
    version,
    texts.flatMap(({ words }) => words),
  );
  for (const [id, pin] of version.pins) if (pin.isErased) version.pins.delete(id);
  eraseSummaries(version, ({ knows }) => texts.some((text) => knows.has(text)));
  version.doubtOver(turns);
}

/** The product cannot tell when a version that no longer stands was replaced, so it may suspect any of those. */
function mayHaveRead(version: Version, summary: Summary, text: Text) {
  return version.idOf(text) === undefined || version.readsText(summary, text);
}

export function maskSecret(version: Version, secret: string) {
  const texts = version.chat.texts.filter(({ json }) => json.includes(secret));
  const masked = texts.filter((text) => text.readAt(version.at)?.includes(secret));
  for (const text of masked) text.masks.push({ secret, at: version.at });
  forget(
    version,
    texts.flatMap(({ words }) => words.filter((word) => word.startsWith(secret))),
  );
  eraseSummaries(
    version,
    ({ knows, json }) => json.includes(secret) || masked.some((text) => knows.has(text)),
  );
  // A span summary that never read the text must stay valid.
  version.mark('doubtful', (summary) =>
    masked.some(
      (text) => spans(summary, text.turn!) && (!summary.span || mayHaveRead(version, summary, text)),
    ),
  );
}

export function eraseAll(version: Version) {
  Object.assign(version, new Version(version.chat, version.at), { isDeleted: true });
  forget(
    version,
    version.chat.sealed.flatMap(({ words }) => words),
  );
}
