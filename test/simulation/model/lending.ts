import type { Ledger } from './ledger.js';
import type { Chat } from './chat.js';
import type { Text } from './text.js';
import type { Version } from './version.js';
import { statementOpening } from './words.js';

// A request reads each stream at a different step. So it may hold what was true at some step while it ran, and it
// must hold only what was true at every one.

export interface User {
  readonly tenant: string;
  readonly userId: string;
}

type Steps = 'some' | 'every';

/** The streams that were the user's at some or at every step from `start` until now, or until they were deleted. */
export function streamsOwned(ledger: Ledger, { tenant, userId }: User, start: number, steps: Steps) {
  return ledger.streamsOf(tenant).filter((chat) => {
    const versions = chat.since(start).filter(({ isDeleted }) => !isDeleted);
    const isLog = ledger.userLogs.includes(chat);
    const isOwn = ({ exists, userId: owner }: Version) =>
      exists && (isLog ? chat.conversationId : owner) === userId;
    return versions.length > 0 && versions[steps](isOwn);
  });
}

export function hasMemoryOn(ledger: Ledger, version: Version, start: number, steps: Steps) {
  const stored = ledger.defaults.filter(({ tenant }) => tenant === version.chat.tenant);
  const defaults = stored.slice(stored.findLastIndex(({ at }) => at <= start));
  return version.userMemory ?? defaults[steps](({ userMemory }) => userMemory);
}

/** Whether a memory was forgotten, at some or at every step. */
function isForgotten(ledger: Ledger, user: User, text: Text, start: number, steps: Steps) {
  const logs = streamsOwned(ledger, user, start, 'some');
  if (steps === 'some')
    return logs.some(({ forgotten }) => forgotten.some((entry) => entry.text === text.origin));
  return logs.some(
    ({ forgotten, latest }) =>
      !latest.isDeleted && forgotten.some((entry) => entry.text === text.origin && entry.at <= start),
  );
}

/** The texts that the user's conversations and log lent, at some or at every step from `start` on. */
export function textsLent(ledger: Ledger, user: User, start: number, steps: Steps): Text[] {
  const opposite = steps === 'some' ? 'every' : 'some';
  const isKept = (text: Text) => !isForgotten(ledger, user, text, start, opposite);
  const lends = (version: Version, text: Text) => {
    if (ledger.userLogs.includes(version.chat))
      return version.exists && text.madeAt <= version.at && isKept(text);
    const turn = version.turns.get(text.turn!) ?? [];
    const isOn = version.userId === user.userId && hasMemoryOn(ledger, version, start, steps);
    // The reply may repeat a forgotten memory, so its whole turn is withheld.
    return isOn && turn.includes(text) && turn.every(isKept);
  };
  const isReadable = (text: Text) => (steps === 'some' ? text.erasedAt > start : !text.isErased);
  return streamsOwned(ledger, user, start, steps).flatMap((chat) =>
    chat.texts.filter(
      (text) => isReadable(text) && chat.since(start)[steps]((version) => lends(version, text)),
    ),
  );
}

/** Only a user's own words and an assertion can. */
export function mayBeMemory({ sent }: Text) {
  return sent.role === 'user' || sent.role === 'assertion';
}

/** What a redaction leaves of a statement may say nothing. */
export function mustBeMemory(text: Text, start: number) {
  const { sent, masks, chat } = text;
  const isMarked = chat.marks.some((mark) => mark.text === text && mark.at <= start);
  const isStatement = sent.role === 'user' && sent.content!.startsWith(statementOpening);
  return masks.length === 0 && (isStatement || isMarked || sent.role === 'assertion');
}

/** The corrections that were made before `start`, by texts that have been memories ever since. */
export function correctionsInForce(ledger: Ledger, user: User, start: number): Chat['corrections'] {
  const standing = textsLent(ledger, user, start, 'every');
  return streamsOwned(ledger, user, start, 'every')
    .flatMap(({ corrections }) => corrections)
    .filter(({ by, at }) => at <= start && standing.includes(by) && mustBeMemory(by, start));
}

/** A memory's id names an event that holds its text, and where in that text it starts. */
export function memoryIdOf({ chat, revision }: Text, start: number | '' = 0) {
  return `mem_${chat.tag}_${revision}_${start}`;
}

export function isSourceOf(memoryId: string, text: Text) {
  return memoryId.startsWith(memoryIdOf(text, ''));
}
