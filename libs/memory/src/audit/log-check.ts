import type { ResponseOf } from '#contracts';
import { mergeRuns, type Runs } from '#conversation';
import type { StoredEvent } from '#store';
import { decodeEvent, emptyTip, hashOf, newerVersionProblem } from '../core/index.js';

export const streamNames = ['events', 'receipts'] as const;
export type StreamName = (typeof streamNames)[number];

export type Verdict = ResponseOf<'verify'>;

export interface EarlierHeads {
  readonly headHash?: string;
  readonly receiptsHeadHash?: string;
}

interface Chain {
  revision: number;
  hash: Buffer;
  /** A head hash that the caller saved earlier, until it is found in the chain. */
  expectedHead?: Buffer;
  readonly unopened: number[];
  readonly erased: Runs;
  bad?: { readonly revision: number; readonly problem: string };
}

function chain(head: string | undefined): Chain {
  const expectedHead = head === undefined ? undefined : Buffer.from(head, 'hex');
  return {
    revision: 0,
    hash: emptyTip.hash,
    expectedHead: expectedHead?.equals(emptyTip.hash) ? undefined : expectedHead,
    unopened: [],
    erased: [],
  };
}

/** Checks the two streams of a conversation, event by event, wherever the events come from. */
export class LogCheck {
  private readonly chains: Record<StreamName, Chain>;

  constructor({ headHash, receiptsHeadHash }: EarlierHeads) {
    this.chains = { events: chain(headHash), receipts: chain(receiptsHeadHash) };
  }

  /** The last event that was sound. */
  revisionOf(stream: StreamName): number {
    return this.chains[stream].revision;
  }

  /** `isOpened` says whether a key opens its sealed text. False once the stream has had a bad event. */
  add(stream: StreamName, event: StoredEvent, isOpened: boolean): boolean {
    const own = this.chains[stream];
    if (own.bad) return false;
    if (event.revision !== own.revision + 1) return this.fail(stream, 'It is missing or out of place.');
    if (!hashOf(own.hash, event).equals(event.hash))
      return this.fail(stream, 'Its bytes do not match its hash.');
    const newer = newerVersionProblem(event);
    if (newer) return this.fail(stream, `It ${newer}`);
    if (stream === 'events' && !this.noteErasure(event)) return this.fail(stream, 'It cannot be read.');
    [own.revision, own.hash] = [event.revision, event.hash];
    if (own.expectedHead?.equals(event.hash)) own.expectedHead = undefined;
    if (event.sealed && !isOpened) own.unopened.push(event.revision);
    return true;
  }

  /** Marks the event after the last sound one. */
  fail(stream: StreamName, problem: string): false {
    const own = this.chains[stream];
    own.bad ??= { revision: own.revision + 1, problem };
    return false;
  }

  /** False for an event that cannot be read. */
  noteErasure(stored: StoredEvent): boolean {
    try {
      const { type, data } = decodeEvent(stored);
      if (type !== 'ContentErased') return true;
      for (const run of data.revisions) this.chains.events.erased.push(run);
      for (const run of data.receiptRevisions) this.chains.receipts.erased.push(run);
      return true;
    } catch {
      return false;
    }
  }

  verdict(): Verdict {
    const { events, receipts } = this.chains;
    const problems = streamNames.flatMap((stream) => {
      // Past a break in the events, the erasures that explain missing keys are unknown.
      const bad = this.chains[stream].bad ?? (events.bad ? undefined : problemOf(this.chains[stream]));
      return bad ? [{ stream, ...bad }] : [];
    });
    return {
      ok: problems.length === 0,
      events: events.revision,
      headHash: events.hash.toString('hex'),
      receipts: receipts.revision,
      receiptsHeadHash: receipts.hash.toString('hex'),
      firstBadEvent: problems[0],
    };
  }
}

function problemOf({ unopened, erased, expectedHead, revision }: Chain): Chain['bad'] {
  const runs = mergeRuns(erased).map(([first, last]) => ({ first, last }));
  let next = 0;
  for (const sealed of unopened) {
    while ((runs[next]?.last ?? Infinity) < sealed) next++;
    if ((runs[next]?.first ?? Infinity) > sealed)
      return { revision: sealed, problem: 'No key opens it, and no erasure names it.' };
  }
  return (
    expectedHead && {
      revision: revision + 1,
      problem: 'The earlier head is not in the chain, which was cut short or rewritten.',
    }
  );
}
