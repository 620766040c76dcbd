import type { Shared } from './sharing.js';
import type { Text } from './text.js';
import { type Digest, spans, type Summary, Version } from './version.js';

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
    (text) => turns.includes(text.turn!) && (!isPin(text) || spares === 'nothing'),
  );
  for (const text of texts) text.erasedAt = Math.min(text.erasedAt, version.at);
  if (spares === 'all') return;
  eraseTexts(version, texts);
  version.doubtOver(turns);
}

/**
 * Follows a redaction of turns elsewhere in the family. A turn that still has a shared message goes whole. One that
 * was written anew keeps its own messages.
 */
export function eraseSharedTurns(version: Version, turns: readonly number[], shared: Shared) {
  for (const turn of turns.filter((number) => shared.hasTurn(number))) {
    const texts = version.chat.texts.filter((text) => text.turn === turn);
    const [pins, messages] = [texts.filter(isPin), texts.filter((text) => !isPin(text))];
    const standing = turn === 0 ? version.instructions : (version.turns.get(turn) ?? []);
    const isShared = (text: Text) => shared.hasText(text);
    const older = messages.filter((text) => isShared(text) && !text.isErased);
    if (messages.length > 0 && (standing.length === 0 || standing.some(isShared))) {
      eraseTurns(version, [turn], 'nothing');
    } else if (older.length > 0) {
      eraseTexts(version, [...older, ...pins]);
      version.doubtOver([turn]);
    } else eraseTexts(version, pins.filter(isShared));
  }
}

function isPin({ sent }: Text) {
  return sent.role === 'pin';
}

/** With all that was derived from them. */
function eraseTexts(version: Version, texts: readonly Text[]) {
  for (const text of texts) text.erasedAt = Math.min(text.erasedAt, version.at);
  forget(
    version,
    texts.flatMap(({ words }) => words),
  );
  for (const [id, pin] of version.pins) if (pin.isErased) version.pins.delete(id);
  eraseSummaries(version, ({ knows }) => texts.some((text) => knows.has(text)));
}

/** The product cannot tell when a version that no longer stands was replaced, so it may suspect any of those. */
function mayHaveRead(version: Version, summary: Summary, text: Text) {
  return version.idOf(text) === undefined || version.readsText(summary, text);
}

/** With `shared`, those that a redaction elsewhere in the family reaches. */
export function textsWith({ chat }: Version, secret: string, shared?: Shared) {
  const isReached = (text: Text) => !shared || shared.hasTurn(text.turn) || shared.hasText(text);
  return chat.texts.filter((text) => text.json.includes(secret) && isReached(text));
}

export function maskSecret(version: Version, secret: string, shared?: Shared) {
  const texts = textsWith(version, secret, shared);
  const masked = texts.filter((text) => text.readAt(version.at)?.includes(secret));
  for (const text of masked) text.masks.push({ secret, at: version.at });
  forget(
    version,
    texts.flatMap(({ words }) => words.filter((word) => word.startsWith(secret))),
  );
  const reached = [...version.summaries.values()]
    .filter(({ firstTurn }) => shared?.hasTurn(firstTurn) ?? true)
    .flatMap(({ revisions }) => revisions);
  eraseSummaries(
    version,
    (digest) =>
      (digest.json.includes(secret) && reached.includes(digest)) ||
      masked.some((text) => digest.knows.has(text)),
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
  for (const text of version.chat.texts) text.erasedAt = Math.min(text.erasedAt, version.at);
  forget(
    version,
    version.chat.sealed.flatMap(({ words }) => words),
  );
}
