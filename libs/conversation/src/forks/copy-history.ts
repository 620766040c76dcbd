import type { EventData, Proposed, Recorded } from '../events.js';
import { changeSettings } from '../profile/profile.js';
import { standingQuotes } from '../repair/cases.js';
import { namedBy, repairContentSchema } from '../repair/repairs.js';
import type { Repair } from '../state/records.js';
import { type ConversationState, initialState } from '../state/state.js';
import { firstAuthorOf, isRebuilt, type Summary } from '../state/summary-tree.js';
import type { MessageEntry, Turn } from '../state/transcript.js';
import { currentUiCopiesOf } from '../ui/ui-copies.js';
import type { ForkRange } from './fork-range.js';
import { originOf } from './lineage.js';

/** The whole copy is one change to the fork's history. */
const historyRevision = 1;

/** An event of the source, with its content as it reads now. */
export interface Original {
  readonly event: Recorded;
  readonly json: string;
}

/** One event of a fork. Some can be made only once the content of the source's event `reads` is at hand. */
export type Copy = Proposed | { readonly reads: number; readonly make: (original: Original) => Proposed };

/** The revision in the fork of what has this revision in the source. Undefined for what is not copied. */
type Moved = (revision: number) => number | undefined;

/** Something to copy, with its revision in the source. */
interface Item {
  readonly revision: number;
  readonly copy: (moved: Moved) => Copy;
}

/**
 * The events of a fork after its `ConversationStarted`. Up to the last message, each has the revision that it has in
 * the source. So a message's id differs only by its tag, and the fork's prompts count the same tokens as the source's.
 */
export function copyHistory(source: ConversationState, range: ForkRange, tag: string): Copy[] {
  const items = [
    ...profileItems(source),
    ...range.turns.flatMap((turn) => turn.messages.flatMap((entry) => messageItems(source, turn, entry))),
    ...range.turns.flatMap((turn) => uiCopyItems(source, turn)),
    ...pinItems(source, range),
    ...range.summaries.map((summary) => summaryItem(source, summary, tag)),
    ...range.cases.flatMap((repair) => caseItems(source, repair)),
    ...range.marks.map((mark) => markItem(source, mark)),
  ].sort((a, b) => a.revision - b.revision);

  const lastInPlace = range.forked.ancestors.at(-1)!.revision;
  let last = lastInPlace;
  const revisions = new Map(
    items.map(({ revision }) => [revision, revision <= lastInPlace ? revision : ++last]),
  );
  const moved: Moved = (revision) => revisions.get(revision);
  const copies = Array.from({ length: last }, (): Copy => ({ type: 'EventSkipped', data: {} }));
  for (const { revision, copy } of items) copies[moved(revision)! - 1] = copy(moved);
  const summariesAhead = range.ahead.length > 0 ? range.ahead.map((id) => moved(id)!) : undefined;
  return [
    ...copies.slice(1),
    ...changeSettings(initialState(), source.head.settings),
    { type: 'ConversationForked', data: { ...range.forked, summariesAhead } },
  ];
}

function withContentOf(reads: number, event: Proposed): Copy {
  return { reads, make: ({ json }) => ({ ...event, content: json }) };
}

function profileItems(source: ConversationState): Item[] {
  const { userRevision, metadataRevision } = source.head;
  const itemOf = (revision: number | undefined, event: (revision: number) => Proposed): Item[] =>
    revision === undefined || source.erasures.holderOf(revision) === undefined
      ? []
      : [{ revision, copy: () => withContentOf(revision, event(revision)) }];
  return [
    ...itemOf(userRevision, () => ({ type: 'UserAssigned', data: {} })),
    ...itemOf(metadataRevision, (revision) => ({
      type: 'MetadataChanged',
      data: { copyOf: originOf(source, revision) },
    })),
  ];
}

/** The current version takes the place of the first. The prompt that it replied to stays in the source. */
function messageItems(source: ConversationState, { turn, recordedAt }: Turn, entry: MessageEntry): Item[] {
  const { messageId, revision, receipt: _receipt, sourceIndex, ...header } = entry;
  const data: EventData<'MessageAppended'> = {
    historyRevision,
    turn,
    ...header,
    // It marks an import that nobody has used yet, whose summaries wait.
    sourceIndex: source.head.awaitsUse ? sourceIndex : undefined,
    copyOf: originOf(source, revision),
    turnRecordedAt: recordedAt,
  };
  const appended: Proposed = { type: 'MessageAppended', data };
  const holder = source.erasures.holderOf(revision);
  if (holder === undefined) return [{ revision: messageId, copy: () => appended }];
  if (holder === revision) return [{ revision: messageId, copy: () => withContentOf(revision, appended) }];

  // A resent copy of the unmasked text is recognised by the original's header beside the masked content.
  const asSent = ({ event }: Original): Proposed => ({
    type: 'MessageAppended',
    data: { ...data, tokens: (event as Recorded<'MessageAppended' | 'MessageEdited'>).data.tokens },
  });
  const masked: Proposed = {
    type: 'ContentMasked',
    data: { of: messageId, historyRevision, turn, tokens: entry.tokens, copyOf: originOf(source, holder) },
  };
  return [
    { revision: messageId, copy: () => ({ reads: revision, make: asSent }) },
    { revision: holder, copy: () => withContentOf(revision, masked) },
  ];
}

/** A masked copy stays known as one, so that a client cannot save the unmasked text over it. */
function uiCopyItems(source: ConversationState, turn: Turn): Item[] {
  const current = currentUiCopiesOf(source, turn);
  return current.flatMap(({ revision }): Item[] => {
    const holder = source.erasures.holderOf(revision)!;
    const make = ({ event, json }: Original): Proposed => ({
      type: 'UiCopySaved',
      data: { ...(event as Recorded<'UiCopySaved'>).data, copyOf: originOf(source, revision) },
      content: holder === revision ? json : undefined,
    });
    const masked = (moved: Moved): Copy =>
      withContentOf(revision, {
        type: 'ContentMasked',
        data: { of: moved(revision)!, historyRevision, turn: turn.turn, copyOf: originOf(source, holder) },
      });
    const saved = { revision, copy: () => ({ reads: revision, make }) };
    return holder === revision ? [saved] : [saved, { revision: holder, copy: masked }];
  });
}

function pinItems(source: ConversationState, { pins }: ForkRange): Item[] {
  return pins.map(({ pinId, tokens, sourceTurn }) => ({
    revision: pinId,
    copy: () =>
      withContentOf(pinId, {
        type: 'PinAdded',
        data: { tokens, sourceTurn, copyOf: originOf(source, pinId) },
      }),
  }));
}

/** The current revision becomes the first. It keeps the `sourceHash` of what it read in the source. */
function summaryItem(source: ConversationState, summary: Summary, tag: string): Item {
  const { summaryId, firstTurn, lastTurn, span, inputIds, current } = summary;
  const { summaryRevision: _number, publishedAt, revision, invalidation, ...provenance } = current;
  const copy = (moved: Moved): Copy => {
    const data: EventData<'SummaryPublished'> = {
      ...provenance,
      firstTurn,
      lastTurn,
      span,
      sourceHistoryRevision: outlivesTurn(source, summary) ? historyRevision - 1 : historyRevision,
      inputs: inputIds.flatMap((id) => moved(id) ?? []).map((id) => ({ summaryId: id, summaryRevision: 1 })),
      copyOf: originOf(source, revision),
      writtenAt: current.copyOf ? current.writtenAt : publishedAt,
      firstAuthor: isRebuilt(current) ? firstAuthorOf(summary) : undefined,
    };
    const type = 'SummaryPublished';
    if (invalidation) return { type, data: { ...data, hasMemories: undefined, lostTo: invalidation.cause } };
    // The lines of a work log name their messages.
    const [theirs, ours] = [`msg_${source.head.tag}_`, `msg_${tag}_`];
    return { reads: revision, make: ({ json }) => ({ type, data, content: json.replaceAll(theirs, ours) }) };
  };
  return { revision: summaryId, copy };
}

/** Whether it was kept when a turn that it read expired. A redaction of that turn must still find it. */
function outlivesTurn({ summaries, transcript, erasures }: ConversationState, summary: Summary): boolean {
  if (erasures.isEmpty) return false;
  return summaries
    .ownTurns(summary)
    .flatMap(([first, last]) => [...transcript.standing(first, last)])
    .some((turn) => turn.messages[0]!.erased && summary.current.sourceHistoryRevision < turn.historyRevision);
}

function caseItems(source: ConversationState, repair: Repair): Item[] {
  const { repairId, origins, forbiddenCount, missingTurns } = repair;
  if (source.erasures.holderOf(repairId) === undefined) return [];
  const standing = standingQuotes(source, repair);
  const copy = (moved: Moved): Copy => {
    const [summaryId, ...alsoNamed] = namedBy(repair).flatMap((id) => moved(id) ?? []);
    const data: EventData<'CaseCopied'> = {
      summaryId: summaryId!,
      alsoNamed: alsoNamed.length > 0 ? alsoNamed : undefined,
      origins: origins.flatMap((id) => moved(id) ?? []),
      quotes: standing.map(({ turn, role, source: said }) => ({
        turn,
        role,
        source: messageIdOf(source, turn, said),
      })),
      forbiddenCount,
      // The summary is valid, so a repair that still runs is done with it.
      status: repair.status === 'running' ? 'succeeded' : repair.status,
      missingTurns,
      copyOf: originOf(source, repairId),
    };
    const make = ({ json }: Original): Proposed => {
      const content = repairContentSchema.parse(JSON.parse(json));
      const mustInclude = standing.map(({ index }) => content.mustInclude[index]);
      return { type: 'CaseCopied', data, content: JSON.stringify({ ...content, mustInclude }) };
    };
    return { reads: repairId, make };
  };
  return [{ revision: repairId, copy }];
}

function markItem(source: ConversationState, { revision, data }: Recorded<'MemoryMarked'>): Item {
  const of = messageIdOf(source, data.turn, data.of);
  const copy = (): Copy => ({
    type: 'MemoryMarked',
    data: { ...data, of, copyOf: originOf(source, revision) },
  });
  return { revision, copy };
}

/** For the current version of a message. */
function messageIdOf({ transcript }: ConversationState, turn: number, version: number): number {
  return transcript.get(turn)!.messages.find(({ revision }) => revision === version)!.messageId;
}
