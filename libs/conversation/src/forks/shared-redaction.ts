import { type Erasure, remarksOn, repairsOn } from '../erasure/erase.js';
import { type RedactTurns, type RepairContents, turnRedaction } from '../erasure/erase-turns.js';
import type { Occurrence } from '../erasure/redact-text.js';
import type { Origin } from '../events.js';
import { type Runs, toRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { currentUiCopiesOf } from '../ui/ui-copies.js';
import { lastSharedTurn, originOf } from './lineage.js';

/** What a conversation has in common with the others of its family in which something is redacted. */
export class SharedPart {
  readonly lastTurn: number;
  /** By tag: the revisions of the events of which the others hold copies. */
  private readonly copied = new Map<string, Set<number>>();
  private readonly tags: ReadonlySet<string>;

  constructor(
    readonly state: ConversationState,
    others: readonly ConversationState[],
  ) {
    this.lastTurn = others.reduce((last, other) => Math.max(last, lastSharedTurn(state, other)), 0);
    this.tags = new Set(others.map(({ head }) => head.tag));
    for (const { origins } of others) for (const origin of origins.ascending()) this.add(origin);
  }

  /** Whether one of the others holds or once held the content of this event. */
  has(revision: number): boolean {
    const origin = originOf(this.state, revision);
    return this.tags.has(origin.tag) || (this.copied.get(origin.tag)?.has(origin.revision) ?? false);
  }

  private add({ tag, revision }: Origin): void {
    this.copied.set(tag, (this.copied.get(tag) ?? new Set()).add(revision));
  }
}

/**
 * The occurrences of a text that another conversation's redaction reaches: those in the shared turns, in what was
 * written about them, and in the shared pins and metadata. `quoters` are the messages that quote a shared turn.
 */
export function sharedOccurrences(
  shared: SharedPart,
  occurrences: readonly Occurrence[],
  quoters: ReadonlySet<number>,
): Occurrence[] {
  const { state, lastTurn } = shared;
  const turns: Runs = [[0, lastTurn]];
  const about = new Set([...remarksOn(state, turns), ...repairsOn(state, turns)]);
  return occurrences.filter((found) => {
    if ('summaryId' in found) return state.summaries.get(found.summaryId)!.firstTurn <= lastTurn;
    const { of, turn = Infinity } = found.copy;
    return turn <= lastTurn || shared.has(of) || about.has(of) || quoters.has(of);
  });
}

/**
 * Follows another conversation's redaction of turns. A shared turn goes whole, because a reply that was added to it
 * may repeat what it answers. One that has been written anew keeps its own messages, and loses the shared versions.
 * It loses its outdated UI copies too, since one that was saved after the fork may show those versions. `uiCopies`
 * has the revisions of all the UI copies of these turns.
 */
export function sharedTurnRedaction(
  shared: SharedPart,
  command: RedactTurns,
  repairs: RepairContents,
  uiCopies: ReadonlySet<number>,
): Erasure {
  const { state } = shared;
  const isLeft = (revision: number): boolean =>
    shared.has(revision) && state.erasures.holderOf(revision) !== undefined;
  const numbers = [...new Set(command.turns)].filter((turn) => turn <= shared.lastTurn);
  const whole = new Set<number>();
  const rewritten = new Map<number, number[]>();
  for (const own of numbers.flatMap((number) => state.transcript.get(number) ?? [])) {
    const { turn, messages, superseded = [] } = own;
    const current = currentUiCopiesOf(state, own);
    const isOutdatedCopy = (revision: number): boolean =>
      uiCopies.has(revision) &&
      state.erasures.holderOf(revision) !== undefined &&
      !current.some((copy) => copy.revision === revision);
    if (messages.length === 0 || messages.some(({ revision }) => shared.has(revision))) whole.add(turn);
    else if (superseded.some(isLeft))
      rewritten.set(
        turn,
        superseded.filter((revision) => isLeft(revision) || isOutdatedCopy(revision)),
      );
  }
  const erasure = turnRedaction(state, { ...command, turns: [...whole, ...rewritten.keys()] }, repairs);
  // A pin outlives a rewind, so a fork may have the pin of a turn that it never had.
  const pins = remarksOn(state, toRuns(numbers)).filter(isLeft);
  return {
    ...erasure,
    turns: erasure.turns?.filter(({ turn }) => whole.has(turn)),
    revisions: [...new Set([...(erasure.revisions ?? []), ...[...rewritten.values()].flat(), ...pins])],
  };
}
