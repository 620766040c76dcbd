import { z } from 'zod';
import { finishes, formats, settingOverridesSchema, sweepActions } from '#contracts';
import { runsSchema } from './runs.js';

// An event holds structure only. Its text, where it has any, is its `content`, which the log seals.
// Messages, pins, summaries and repairs are identified by the revision of the event that made them.

const roleSchema = z.enum(['system', 'user', 'assistant', 'tool']);
const repairOutcome = z.enum(['succeeded', 'incomplete', 'failed']);
const summaryAuthor = z.enum(['summarizer', 'client', 'operator']);
const invalidationCause = z.enum(['command', 'repair', 'edit', 'rewind', 'redaction', 'retention']);

/** Part of one turn, by message ids. Either message may have been retracted since. */
const span = z.object({ firstMessage: z.int(), lastMessage: z.int() });

/** What a summary stands for: whole turns, or with `span` a part of one. */
const summaryRange = { firstTurn: z.int(), lastTurn: z.int(), span: span.optional() };

/** An event of any conversation, by that conversation's tag. */
const origin = z.object({ tag: z.string(), revision: z.int() });

/** On an event that a fork copied: the event that first held its content. */
const copyOf = origin.optional();

const messageVersion = z.object({
  historyRevision: z.int(),
  /** 0 holds the instructions. */
  turn: z.int(),
  role: roleSchema,
  format: z.enum(formats),
  tokens: z.int(),
  /** Its length by `spokenChars`, by which a resent copy is recognised after an erasure. Older events lack it. */
  chars: z.int().optional(),
  /** The same for the arguments of its calls, by `argumentChars`, where calls need no ids. */
  argumentChars: z.int().optional(),
  /** It may quote other messages, as a memory tool's result does, so an erasure must read it. Added with `chars`. */
  mayQuote: z.literal(true).optional(),
  /** It changes the model's tools or effort, which a prompt must do too where it leaves this message out. */
  changesSetup: z.literal(true).optional(),
  /** Digests of the ids of the calls that it makes, and of those that it answers. */
  calls: z.array(z.int()).optional(),
  results: z.array(z.int()).optional(),
  /** Positions in `calls` whose id another message already holds. */
  reusedCalls: z.array(z.int()).optional(),
  sentAt: z.number().optional(),
  finish: z.enum(finishes).optional(),
  model: z.string().optional(),
  /** The prompt that it replies to, by its revision in the stream of receipts. */
  receipt: z.int().optional(),
  /** For reasoning that holds only an id: the tokens that the provider keeps under it. They are not in `tokens`. */
  reasoningTokens: z.int().optional(),
  /** Its id in the system that it was imported from. */
  sourceId: z.string().optional(),
  /** Its index in the history that it was imported with, from 0. */
  sourceIndex: z.int().optional(),
  copyOf,
  /** For a copy: when its turn last got a message in the source. Retention counts from then. */
  turnRecordedAt: z.number().optional(),
  /** For a copy: its text was erased before the fork, so it has no content. */
  erased: z.literal(true).optional(),
});

const truncation = z.object({ historyRevision: z.int(), turn: z.int(), keptMessages: z.int() });

const summaryInput = z.object({ summaryId: z.int(), summaryRevision: z.int() });

const summaryVersion = z.object({
  sourceHistoryRevision: z.int(),
  sourceHash: z.string(),
  inputs: z.array(summaryInput),
  summarizerVersion: z.string(),
  author: summaryAuthor,
  tokens: z.int(),
  missingTurns: runsSchema,
  /** The messages after its span that it read too, because they answer calls in the span. */
  lateResults: z.array(z.int()).optional(),
  /** Its content has `memories`. */
  hasMemories: z.literal(true).optional(),
  copyOf,
  /** For a copy: when its text was written. Older copies lack it. */
  writtenAt: z.number().optional(),
  /** For a copy of a later revision: who wrote the first. */
  firstAuthor: summaryAuthor.optional(),
});

/** Where one quote of `mustInclude` was said. `source` is the revision of that version of the message. */
const quoteSource = z.object({ turn: z.int(), source: z.int(), role: roleSchema });

/** Where a memory was said, or asserted. It holds no text, so it may outlive the text. */
const statementRef = z.object({
  /** The event that first held the text, by its conversation's tag and its revision. A fork's copy has the same. */
  tag: z.string(),
  revision: z.int(),
  start: z.int(),
  end: z.int(),
  /** Of the whole text. A redaction changes it, and moves what follows the mask. */
  textLength: z.int(),
});

const supersedes = z.array(statementRef).optional();

/** A conversation that a fork descends from, with the last turn number and the last revision that the two share. */
const ancestor = z.object({ tag: z.string(), turn: z.int(), revision: z.int() });

const repairChecks = {
  summaryId: z.int(),
  origins: z.array(z.int()),
  quotes: z.array(quoteSource),
  forbiddenCount: z.int(),
  /** For a sweep's repair: the summaries beside `summaryId` that `mustNotInclude` binds. */
  alsoNamed: z.array(z.int()).optional(),
};

/** On what a sweep did to a conversation. */
const sweepId = z.string().optional();

/** What a sweep found in one conversation. It holds no text and no caller's id, so it may outlive the conversation. */
const finding = z.object({
  streamId: z.int(),
  summaries: z.array(summaryInput),
  dependents: z.array(summaryInput),
  /** The events that published their faulty revisions. */
  published: runsSchema,
  affectedPrompts: z.int(),
  /** The last of those prompts, by its revision in the stream of receipts. */
  lastReceipt: z.int().optional(),
  /** How its repair ended, unless that succeeded. Of a `damaged` conversation not all could be read. */
  problem: z.enum(['incomplete', 'failed', 'damaged']).optional(),
});

export const eventSchemas = {
  /**
   * Content: `{conversationId}`. `tag` makes the ids of this conversation differ from those of others. A user's log
   * is a stream of the same kind, under the user's id, that holds decisions about memories and no turns. So is a
   * sweep's, under its id, which holds its progress.
   */
  ConversationStarted: z.object({
    tag: z.string(),
    isUserLog: z.literal(true).optional(),
    isSweep: z.literal(true).optional(),
  }),
  /** Content: `{userId}`. */
  UserAssigned: z.object({}),
  /** Content: the metadata. */
  MetadataChanged: z.object({ copyOf }),
  SettingsChanged: z.object({ settings: settingOverridesSchema }),
  ConversationDeleted: z.object({}),
  /** Ends the events that were copied from another conversation. */
  ConversationForked: z.object({
    family: z.string().max(64),
    /** From the first of the family to the source. One that gave it no event is left out, unless it is the source. */
    ancestors: z.array(ancestor).min(1),
    /** The last turn and the last message that were copied. */
    turn: z.int(),
    messageId: z.int().optional(),
    /** What the source had after that message: nothing, later turns, or more of that turn too. */
    leftOut: z.enum(['nothing', 'turns', 'messages']),
    /** The copied summaries that the source made only once it had gone past that message. */
    summariesAhead: z.array(z.int()).optional(),
  }),
  /** Takes the place of an event that a fork did not copy, so that messages keep their revisions. */
  EventSkipped: z.object({}),

  /** Content: the message, as it was sent. */
  MessageAppended: messageVersion,
  /** Content: the new version of the message. */
  MessageEdited: messageVersion.extend({ messageId: z.int() }),
  /**
   * Content: a UI copy, which is how a chat UI shows `count` messages of the turn from the index `start` on. No prompt,
   * summary or search reads it.
   */
  UiCopySaved: z.object({
    turn: z.int(),
    start: z.int().min(0),
    count: z.int().min(1),
    format: z.enum(formats),
    mayQuote: z.literal(true).optional(),
    copyOf,
  }),
  TurnShortened: truncation,
  /** Shortens the turn and retracts every later one. */
  HistoryRewound: truncation,

  /** Content: `{text}`. */
  PinAdded: z.object({ tokens: z.int(), sourceTurn: z.int().optional(), copyOf }),
  PinRemoved: z.object({ pinId: z.int() }),

  /** In a user's log. Content: `{text}`. */
  MemoryAsserted: z.object({ supersedes }),
  /** In a user's log. */
  MemoryForgotten: z.object({ statements: z.array(statementRef) }),
  /** Makes a memory of a part of the user's message `of`, whose whole text had `textLength` then. */
  MemoryMarked: z.object({
    turn: z.int(),
    of: z.int(),
    start: z.int(),
    end: z.int(),
    textLength: z.int(),
    supersedes,
    copyOf,
  }),

  /** Content: a `SummaryContent`. With `summaryId`, it is the next revision of that summary. */
  SummaryPublished: summaryVersion.extend({
    ...summaryRange,
    summaryId: z.int().optional(),
    /** For a copy with no content, of an input that has lost all its turns: how it lost them. */
    lostTo: invalidationCause.optional(),
  }),
  /** Content, where a caller gave one: `{reason}`. The summaries built on these are invalid too. */
  SummariesInvalidated: z.object({ summaryIds: z.array(z.int()), cause: invalidationCause, sweepId }),
  /** Content: `{detail}`. */
  SummarizingFailed: z.object({
    ...summaryRange,
    summaryId: z.int().optional(),
    code: z.string(),
    retryAt: z.number(),
    /** How long before `retryAt` it was decided, by the same clock. Older events lack it. */
    backoffMs: z.number().optional(),
  }),
  CompactionRequested: z.object({ throughTurn: z.int() }),
  UpgradeRequested: z.object({ summaryIds: z.array(z.int()) }),

  /** Content: a `RepairContent`. It invalidates `origins` and their dependents, and will rebuild `plan`. */
  RepairStarted: z.object({
    ...repairChecks,
    plan: z.array(z.int()),
    sweepId,
    /** The failed repairs whose place it takes. It holds whichever of their checks it keeps. */
    follows: z.array(z.int()).optional(),
  }),
  RepairEnded: z.object({ repairId: z.int(), status: repairOutcome, missingTurns: runsSchema }),
  /** Content: a `RepairContent`. A fork's copy of a repair whose checks still bind. It invalidates nothing. */
  CaseCopied: z.object({ ...repairChecks, status: repairOutcome, missingTurns: runsSchema, copyOf }),
  CaseRetired: z.object({ repairId: z.int() }),

  /** Content, for a redaction: `{reason}`. The keys of the named events are destroyed once it is logged. */
  ContentErased: z.object({
    cause: z.enum(['redaction', 'retention']),
    historyRevision: z.int(),
    /** Turns that lose all their messages. */
    turns: runsSchema,
    revisions: runsSchema,
    /** Events in the stream of receipts. */
    receiptRevisions: runsSchema,
    /** For an expiry: the receipts up to this revision are of expired turns, so the next one starts after it. */
    receiptsThrough: z.int().optional(),
  }),
  /** Content: that of event `of`, with the redacted text masked. Reading that event returns this copy instead. */
  ContentMasked: z.object({
    of: z.int(),
    historyRevision: z.int(),
    turn: z.int().optional(),
    tokens: z.int().optional(),
    copyOf,
  }),

  /** Content: `{reason}`, with the sweep's text masked. This event and those below are in a sweep's own stream. */
  SweepStarted: z.object({
    sweepId: z.string(),
    action: z.enum(sweepActions),
    summarizerVersion: z.string().optional(),
    since: z.number().optional(),
    until: z.number().optional(),
    includeReplaced: z.boolean().optional(),
  }),
  /** Content: `{text, reason}`: what the summaries must hold, and the whole reason. It is erased when the sweep ends. */
  SweepTextGiven: z.object({}),
  /** How many conversations it expects to examine. */
  SweepSized: z.object({ candidates: z.int() }),
  /** It has examined so many more conversations, up to the stream `through`. */
  SweepAdvanced: z.object({ through: z.int(), examined: z.int(), findings: z.array(finding) }),
  SweepCancelled: z.object({}),
  SweepEnded: z.object({ status: z.enum([...repairOutcome.options, 'cancelled']) }),
} as const;

export type EventType = keyof typeof eventSchemas;
export type EventData<Type extends EventType> = z.infer<(typeof eventSchemas)[Type]>;
export type ConversationEvent<Type extends EventType = EventType> = {
  [T in Type]: { readonly type: T; readonly data: EventData<T> };
}[Type];

/** An event that a decision has made and the log has yet to record. `content` is JSON text. */
export type Proposed<Event = ConversationEvent> = Event & { readonly content?: string };

/** On the last event of a command that came with an idempotency key. */
export const requestMarkSchema = z.object({
  keyDigest: z.string(),
  /** A digest of the request, keyed by its events' encryption keys, so that it reveals nothing after an erasure. */
  fingerprint: z.string(),
  eventCount: z.int(),
});

export type RequestMark = z.infer<typeof requestMarkSchema>;

/** What the log adds to an event. `revision` is its position in the stream, from 1. */
export interface Envelope {
  readonly revision: number;
  readonly recordedAt: number;
  readonly actor: string;
  readonly request?: RequestMark;
}

export type Recorded<Type extends EventType = EventType> = ConversationEvent<Type> & Envelope;

export type MessageVersion = z.infer<typeof messageVersion>;
export type Origin = z.infer<typeof origin>;
export type Ancestor = z.infer<typeof ancestor>;
export type StatementRef = z.infer<typeof statementRef>;
export type Span = z.infer<typeof span>;
export type SummaryInput = z.infer<typeof summaryInput>;
export type SummaryProvenance = z.infer<typeof summaryVersion>;
export type Finding = z.infer<typeof finding>;
export type QuoteSource = z.infer<typeof quoteSource>;
export type InvalidationCause = z.infer<typeof invalidationCause>;
