import {
  beginsLikeMasked,
  fitsMask,
  fitsMaskedData,
  formatTraits,
  hasOtherCalls,
  hasSameAttachments,
  hasWordsLeft,
  isStretchOfMasked,
  markCount,
  type Message,
  sameMessage,
  spokenChars,
} from '#messages';
import type { MessageVersion } from '../events.js';
import { addTo } from '../multimap.js';
import { callDigest } from '../state/call-index.js';
import type { ConversationState } from '../state/state.js';
import type { MessageEntry, Turn } from '../state/transcript.js';
import { type MaskedUiMessage, MaskedUiMessages } from '../ui/masked-ui.js';

/** Trimming or respelling a message changes its count by about this many tokens. */
const respellingTokens = 2;

/** One version of a message, current or superseded. It is *hidden* once it has been masked or erased. */
export interface Version {
  readonly revision: number;
  readonly turn: number;
  /** The unencrypted header, which describes the message as it was sent. */
  readonly header: Pick<
    MessageVersion,
    'role' | 'tokens' | 'chars' | 'argumentChars' | 'calls' | 'results' | 'finish'
  >;
  /** As it reads now: masked, or absent once it is erased. */
  readonly message?: Message | undefined;
}

/**
 * `same`: all that is left of the hidden message agrees. `similar`: nothing rules it out, but the token counts
 * differ, as when a client has dropped the reasoning. `other`: it cannot be a copy.
 */
export type Likeness = 'same' | 'similar' | 'other';

/** Compares a resent message with a hidden one. No digest of the hidden text exists, since it would confirm a guess. */
function likenessOf(version: Version, sent: Message): Likeness {
  const { header, message: masked } = version;
  if (header.role !== sent.role) return 'other';
  if (masked && sameMessage(masked, sent)) return 'same';
  if (isOtherCall(version, sent)) return 'other';
  const fits = masked ? fitsMask(masked, sent) : hasSameCallIds(header, sent);
  // The client read this copy from Turnlog between two erasures, so its size is not the original's.
  if (fits && markCount(sent) > 0 && markCount(sent) < (masked ? markCount(masked) : Infinity))
    return 'similar';
  if (!fits || !hasLengthOf(header, sent)) return isPartOf(version, sent) ? 'similar' : 'other';

  if (masked && !hasSameAttachments(masked, sent)) return 'similar';
  const hasItsTokens = header.tokens === sent.tokens;
  // Some providers number their calls anew in each turn, so an id alone proves nothing.
  if (masked && hasCallIds(sent) && !fitsMaskedData(masked, sent)) return hasItsTokens ? 'similar' : 'other';
  // Where only its reasoning was masked, equal words leave no doubt.
  const hasItsWords = masked !== undefined && hasWordsLeft(masked) && markCount(masked) === 0;
  return hasItsTokens || hasItsWords ? 'same' : 'similar';
}

function isOtherCall({ header, message }: Version, sent: Message): boolean {
  return hasOtherCalls(
    { message, count: header.calls?.length ?? 0, argumentChars: header.argumentChars },
    sent,
  );
}

/** Compares `chars`, or failing that the token count. A client may prune a reply, but never lengthens one. */
function hasLengthOf({ chars, tokens }: Version['header'], sent: Message): boolean {
  if (chars !== undefined && chars !== spokenChars(sent)) return false;
  if (chars || hasCallIds(sent)) return true;
  if (spokenChars(sent) === 0) return sent.tokens === tokens;
  const least = sent.role === 'assistant' ? 0 : tokens - respellingTokens;
  return sent.tokens >= least && sent.tokens <= tokens + respellingTokens;
}

/** Whether `sent` may be a shortened copy, from a client that stopped reading a reply or strips a prefix. */
function isPartOf({ header, message: masked }: Version, sent: Message): boolean {
  if (hasCallIds(sent) || sent.tokens > header.tokens) return false;
  if (header.finish !== undefined && (!masked || beginsLikeMasked(masked, sent))) return true;
  return masked !== undefined && header.chars !== undefined && isStretchOfMasked(masked, header.chars, sent);
}

export function hasCallIds({ calls, results }: Message): boolean {
  return calls.length + results.length > 0;
}

function hasSameCallIds({ calls = [], results = [] }: Version['header'], sent: Message): boolean {
  return (
    sent.calls.every((id) => calls.includes(callDigest(id))) &&
    sent.results.map(callDigest).join() === results.join()
  );
}

/** Whether the version is among the messages that the turn has now. */
export function isCurrentIn(turn: Turn | undefined, version: Version): boolean {
  return turn?.turn === version.turn && !turn.superseded?.includes(version.revision);
}

/** The turns that have a hidden version of some message. */
export function turnsWithHidden({ erasures, transcript }: ConversationState): Turn[] {
  if (erasures.isEmpty) return [];
  return Array.from(transcript.numbered(0)).filter(
    ({ messages, superseded = [] }) =>
      messages.some(({ revision }) => erasures.isErasedOrMasked(revision)) ||
      superseded.some((revision) => erasures.isErasedOrMasked(revision)),
  );
}

/** Every version of the messages of `turnsWithHidden`, indexed for finding what a resent message may be a copy of. */
export class HiddenVersions {
  readonly maskedUi: MaskedUiMessages;
  private readonly byRevision = new Map<number, Version>();
  private readonly byTurn = new Map<number, Version[]>();
  /** The hidden versions, by what every copy shares with them: a call id, or else the role and the length. */
  private readonly byLookupKey = new Map<string, Version[]>();
  private readonly originalsCache = new Map<Message, readonly Version[]>();
  /** For each resent message of results that pair by name: the messages whose calls it answers. */
  private readonly resentCalls = new Map<Message, readonly Message[]>();

  constructor(
    private readonly state: ConversationState,
    versions: readonly Version[],
    maskedUi: readonly MaskedUiMessage[] = [],
  ) {
    this.maskedUi = new MaskedUiMessages(maskedUi);
    for (const version of versions) {
      const { revision, turn, header } = version;
      addTo(this.byTurn, turn, version);
      if (!this.isHidden(version)) continue;
      this.byRevision.set(revision, version);
      const chars = header.finish === undefined ? header.chars : undefined;
      const ids = [...(header.calls ?? []), ...(header.results ?? [])];
      for (const key of [...ids.map((id) => `call ${id}`), `${header.role} ${chars}`])
        addTo(this.byLookupKey, key, version);
    }
  }

  /** Must be given the resent messages before any is compared. */
  noteResent(messages: readonly Message[]): void {
    let calls: Message[] = [];
    for (const [index, message] of messages.entries()) {
      if (!formatTraits[message.format].resultsPairByPosition) continue;
      if (message.role === 'assistant' && messages[index - 1]?.role !== 'assistant') calls = [];
      if (message.calls.length > 0) calls.push(message);
      if (message.results.length > 0 && calls.length > 0) this.resentCalls.set(message, calls);
    }
  }

  likenessOf(version: Version, sent: Message): Likeness {
    const likeness = likenessOf(version, sent);
    return likeness !== 'other' && this.answersOtherCalls(version, sent) ? 'other' : likeness;
  }

  /** A result without an id has nothing of its own to be told by. It is new where the calls that it answers are. */
  private answersOtherCalls(result: Version, sent: Message): boolean {
    const resentCalls = this.resentCalls.get(sent);
    if (!resentCalls || (result.message && sameMessage(result.message, sent))) return false;
    const turn = this.state.transcript.get(result.turn);
    const mayHaveCalled = (version: Version): boolean =>
      (version.header.calls ?? []).some((call) => result.header.results?.includes(call)) &&
      (version.revision < result.revision || (isCurrentIn(turn, version) && isCurrentIn(turn, result)));
    const callers = this.ofTurn(result.turn).filter(mayHaveCalled);
    return (
      callers.length > 0 && callers.every((caller) => resentCalls.every((call) => isOtherCall(caller, call)))
    );
  }

  isHidden({ revision }: Version | MessageEntry): boolean {
    return this.state.erasures.isErasedOrMasked(revision);
  }

  /** Undefined unless it is hidden. */
  get(revision: number): Version | undefined {
    return this.byRevision.get(revision);
  }

  /** `other` also where there is no such entry, or it is not hidden. */
  likenessTo(entry: MessageEntry | undefined, sent: Message): Likeness {
    const version = entry && this.get(entry.revision);
    return version ? this.likenessOf(version, sent) : 'other';
  }

  ofTurn(turn: number): readonly Version[] {
    return this.byTurn.get(turn) ?? [];
  }

  /** The hidden versions, of any turn, that the message may be a copy of. Newest first. */
  possibleOriginals(sent: Message): readonly Version[] {
    if (this.byLookupKey.size === 0) return [];
    const originals =
      this.originalsCache.get(sent) ??
      lookupKeysOf(sent)
        .flatMap((key) => this.byLookupKey.get(key) ?? [])
        .filter((version) => this.likenessOf(version, sent) !== 'other')
        .sort((a, b) => b.revision - a.revision);
    this.originalsCache.set(sent, originals);
    return originals;
  }

  /** The masked original of `sent`, if `recorded` is what an earlier resend of that copy was stored as. */
  recordedOriginal(recorded: Message, sent: Message): Version | undefined {
    return this.possibleOriginals(sent).find(({ message }) => message && sameMessage(message, recorded));
  }

  /** Whether the message is a copy of any version in that turn, hidden or not. */
  isCopyFromTurn(turn: number, sent: Message): boolean {
    return this.ofTurn(turn).some((version) => {
      if (!this.isHidden(version)) return version.message && sameMessage(version.message, sent);
      const likeness = this.likenessOf(version, sent);
      // An older event has no `chars`, so once it is erased nearly any message is similar to it.
      const isDistinctive = version.message !== undefined || version.header.chars !== undefined;
      return likeness === 'same' || (likeness === 'similar' && isDistinctive);
    });
  }
}

function lookupKeysOf(sent: Message): string[] {
  const [id] = [...sent.calls, ...sent.results];
  if (id !== undefined) return [`call ${callDigest(id)}`];
  return [...new Set([spokenChars(sent), undefined])].map((chars) => `${sent.role} ${chars}`);
}
