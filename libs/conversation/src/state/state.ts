import type { SettingOverrides } from '#contracts';
import type { EventData, Origin } from '../events.js';
import { PagedTable } from '../paging/paged-table.js';
import type { TurnRange } from '../runs.js';
import { CallIndex } from './call-index.js';
import { Erasures } from './erasures.js';
import type { Failure, MemoryEvent, Pin, Remark, Repair, Sweep, UiCopy } from './records.js';
import { RequestIndex } from './request-index.js';
import { type Outline, SummaryTree } from './summary-tree.js';
import { Transcript } from './transcript.js';

/** The part of the state that does not grow with the history. */
export interface ConversationHead {
  /** The number of events in the stream. */
  revision: number;
  /** Rises by one with each command that changes the turns. */
  historyRevision: number;
  /** The last event that changed or withdrew something that an earlier prompt may have held. */
  amendedRevision: number;
  tag: string;
  createdAt: number;
  updatedAt: number;
  lastMessageAt?: number;
  deleted: boolean;
  /** It is no conversation, but the log of one user's asserted and forgotten memories. */
  isUserLog?: true;
  /** It is no conversation, but the log of this sweep. */
  sweep?: Sweep;
  /** The last event by which a sweep changed this conversation. */
  lastSweep?: { sweepId: string; revision: number };
  /** Where it was forked from, if it is a fork. */
  fork?: EventData<'ConversationForked'>;
  /** The events whose content is the current user id and metadata. */
  userRevision?: number;
  metadataRevision?: number;
  settings: SettingOverrides;
  /** The newest turn that is not retracted, or 0. */
  latestTurn: number;
  /** The highest turn number ever given out. */
  issuedTurn: number;
  pins: readonly Pin[];
  runningRepairs: readonly number[];
  /** Valid summaries that wait to be written again by a newer summarizer. */
  upgrades: readonly number[];
  /** Summaries up to this turn were asked for, so they are due whatever `autoSummarize` says. */
  compactThrough: number;
  /** The event that asked. Messages that join that turn later were not asked for. */
  compactRevision: number;
  /** It was imported and has not been used since, so no new summary is due yet. */
  awaitsUse: boolean;
  failures: readonly Failure[];
  /** Failures since the summarizer last published. */
  failureStreak: number;
  /** The last event that erased text, and the last that did so for a redaction and not for an expiry. */
  erasedRevision?: number;
  redactedRevision?: number;
  /** When turns last expired. */
  expiredAt: number;
  /** No turn before this one holds text, so a scan for expired turns starts here. */
  unexpiredFrom: number;
  /** The receipts up to this revision belong to expired turns, so a scan of receipts starts after it. */
  expiredReceipts?: number;
}

/** An index of the conversation that holds no text. `evolve` changes it in place. */
export interface ConversationState {
  readonly head: ConversationHead;
  readonly transcript: Transcript;
  readonly calls: CallIndex;
  /** By receipt: the events that hold the replies to that prompt. */
  readonly replies: PagedTable<readonly number[]>;
  /** The numbers of the turns that ever had a message with `changesSetup`. */
  readonly setupTurns: PagedTable<number>;
  /** By turn. No two overlap. */
  readonly uiCopies: PagedTable<readonly UiCopy[]>;
  readonly summaries: SummaryTree;
  readonly repairs: PagedTable<Repair>;
  readonly remarks: PagedTable<Remark>;
  readonly memoryEvents: PagedTable<MemoryEvent>;
  /** By the revision of each event that a fork copied. */
  readonly origins: PagedTable<Origin>;
  readonly erasures: Erasures;
  /** The erasures in the stream of receipts, which holds the instructions, tools and documents of prompts. */
  readonly inputErasures: Erasures;
  readonly requests: RequestIndex;
}

export function initialState(head: ConversationHead = initialHead(), outline?: Outline): ConversationState {
  return {
    head,
    transcript: new Transcript(),
    calls: new CallIndex(),
    replies: new PagedTable(512),
    setupTurns: new PagedTable(1024, { bytesOf: () => 8 }),
    uiCopies: new PagedTable(256),
    summaries: new SummaryTree(outline),
    repairs: new PagedTable(1024),
    remarks: new PagedTable(1024),
    memoryEvents: new PagedTable(1024),
    origins: new PagedTable(1024),
    erasures: new Erasures(),
    inputErasures: new Erasures(),
    requests: new RequestIndex(),
  };
}

/** False for the other streams of the same kind: a user's log, and a sweep's. */
export function isConversation({ head }: ConversationState): boolean {
  return !head.isUserLog && !head.sweep;
}

/** Notes that the content of event `revision` is about these turns, so that erasing them erases it too. */
export function addRemark(state: ConversationState, turns: TurnRange, revision: number): void {
  state.remarks.set(revision, { revision, firstTurn: turns.firstTurn, lastTurn: turns.lastTurn }, revision);
}

function initialHead(): ConversationHead {
  return {
    revision: 0,
    historyRevision: 0,
    amendedRevision: 0,
    tag: '',
    createdAt: 0,
    updatedAt: 0,
    deleted: false,
    settings: {},
    latestTurn: 0,
    issuedTurn: 0,
    pins: [],
    runningRepairs: [],
    upgrades: [],
    compactThrough: 0,
    compactRevision: 0,
    awaitsUse: false,
    failures: [],
    failureStreak: 0,
    expiredAt: 0,
    unexpiredFrom: 1,
  };
}
