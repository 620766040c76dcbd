import type { InvalidationCause, Span, SummaryProvenance } from '../events.js';
import { PagedTable } from '../paging/paged-table.js';
import type { Runs, TurnRange } from '../runs.js';
import { ascending, gapsIn, mergeRuns, overlaps, runOf, runsOverlap } from '../runs.js';

export interface Invalidation {
  readonly cause: InvalidationCause;
  /** The summary that was invalidated directly: this one, or one that it is built on. */
  readonly causedBy: number;
  /** The event, whose content holds the reason if one was given. */
  readonly revision: number;
}

export interface SummaryVersion extends SummaryProvenance {
  readonly summaryRevision: number;
  /** The event whose content it is. */
  readonly revision: number;
  readonly publishedAt: number;
  readonly invalidation?: Invalidation;
}

/** What a summary stands for. */
export interface SummaryRange extends TurnRange {
  /** Only these messages of its one turn. */
  readonly span?: Span;
}

export interface Summary extends SummaryRange {
  readonly summaryId: number;
  /** The summaries that it is built on. They never change and are older, so sorting by id puts inputs first. */
  readonly inputIds: readonly number[];
  /** 0 for a leaf, also one that is built on span summaries, and for a span summary with no inputs. */
  readonly level: number;
  readonly current: SummaryVersion;
  readonly earlier: readonly SummaryVersion[];
  /** Invalidated by a command or a repair, so it is rebuilt only when a repair or a rebuild asks for it. */
  readonly held?: boolean;
  /** Invalid, with no source left to rebuild it from. A span summary never gets one again. */
  readonly sourceless?: boolean;
  /** A fork's copy of a summary that is due only after one more message. Prompts leave it out until then. */
  readonly isAhead?: boolean;
  /** The repairs that named it. */
  readonly repairIds?: readonly number[];
}

export type SpanSummary = Summary & { readonly span: Span };

/** A summary that exists or is about to. */
export interface SummaryTarget extends SummaryRange {
  readonly summaryId?: number;
  readonly inputIds: readonly number[];
}

export function isSpanSummary(summary: Summary): summary is SpanSummary {
  return summary.span !== undefined;
}

export function isValid(summary: Summary): boolean {
  return summary.current.invalidation === undefined;
}

/** Whether the summary must be rebuilt before any that is built on it can be. */
export function awaitsRebuild(summary: Summary): boolean {
  return !isValid(summary) && !summary.sourceless;
}

export function versionsOf(summary: Summary): SummaryVersion[] {
  return [...summary.earlier, summary.current];
}

/** Who wrote its first revision, here or in the conversation that a fork copied it from. */
export function firstAuthorOf({ earlier, current }: Summary): SummaryVersion['author'] {
  const { firstAuthor, author } = earlier[0] ?? current;
  return firstAuthor ?? author;
}

/** Whether it has an earlier revision, here or in the conversation that a fork copied it from. */
export function isRebuilt({ summaryRevision, firstAuthor }: SummaryVersion): boolean {
  return summaryRevision > 1 || firstAuthor !== undefined;
}

/** The tree's indexes. A snapshot stores them, so that loading need not read every summary to rebuild them. */
export interface Outline {
  readonly roots: readonly number[];
  readonly rebuildable: readonly number[];
  readonly covered: Runs;
}

/** The summaries and what each was built on. Turnlog's own form a tree; clients may publish any DAG. */
export class SummaryTree {
  readonly table = new PagedTable<Summary>(512);
  /** By summary: those that have it as an input. */
  readonly dependents = new PagedTable<readonly number[]>(4096);
  /** By turn: the ids of its top span summaries, in the order of their messages. */
  readonly topSpans = new PagedTable<readonly number[]>(1024);
  private readonly rootIds: Set<number>;
  private readonly rebuildableIds: Set<number>;
  /** The turns that lie in the range of any summary of whole turns, valid or not. */
  covered: Runs;

  constructor({ roots, rebuildable, covered }: Outline = { roots: [], rebuildable: [], covered: [] }) {
    this.rootIds = new Set(roots);
    this.rebuildableIds = new Set(rebuildable);
    this.covered = covered;
  }

  get outline(): Outline {
    return {
      roots: ascending(this.rootIds),
      rebuildable: ascending(this.rebuildableIds),
      covered: this.covered,
    };
  }

  get(summaryId: number): Summary | undefined {
    return this.table.get(summaryId);
  }

  /** Inputs first. */
  all(): Summary[] {
    return [...this.table.ascending()];
  }

  /** Those that nothing is built on, oldest turns first. Span summaries and sourceless ones are left out. */
  roots(): Summary[] {
    return this.getAll(this.rootIds).sort(
      (a, b) => a.firstTurn - b.firstTurn || a.lastTurn - b.lastTurn || a.summaryId - b.summaryId,
    );
  }

  /**
   * The turn's span summaries that no other span summary is built on, oldest first. They never overlap. Invalid
   * ones are among them, but no sourceless one.
   */
  spansIn(turn: number): SpanSummary[] {
    return this.getAll(this.topSpans.get(turn) ?? []).filter(isSpanSummary);
  }

  /** The invalid ones that still have a source, inputs first. */
  rebuildable(): Summary[] {
    return this.getAll(ascending(this.rebuildableIds));
  }

  inputsOf(summary: Pick<Summary, 'inputIds'>): Summary[] {
    return this.getAll(summary.inputIds);
  }

  dependentsOf(summaryId: number): Summary[] {
    return this.getAll(this.dependents.get(summaryId) ?? []);
  }

  /** The inputs that it rolls up. A leaf rolls up none: its span summaries only stand in for messages. */
  rolledUpBy(summary: SummaryTarget): Summary[] {
    return this.inputsOf(summary).filter((input) => summary.span || !input.span);
  }

  /** The turns that a summary reads itself, wholly or in part: those of its range that it does not roll up. */
  ownTurns(summary: SummaryTarget): Runs {
    return gapsIn(summary, mergeRuns(this.rolledUpBy(summary).map(runOf)));
  }

  /** The summaries that read any of these turns themselves, and all span summaries in them. */
  thatRead(turns: Runs): Summary[] {
    const hasSpans = turns.some(([first, last]) => !this.topSpans.ascending(first, last).next().done);
    const spans = hasSpans ? this.all().filter((summary) => summary.span && overlaps(turns, summary)) : [];
    return [...spans, ...this.leavesOver(turns)];
  }

  /** The summaries of whole turns that read any of these turns themselves. */
  leavesOver(turns: Runs): Summary[] {
    if (!runsOverlap(turns, this.covered)) return [];
    return this.all().filter(
      (summary) => !summary.span && overlaps(turns, summary) && runsOverlap(this.ownTurns(summary), turns),
    );
  }

  /** The summaries and all that is built on them, inputs first. */
  withDependents(summaryIds: Iterable<number>): Summary[] {
    return this.reachable(summaryIds, (summary) => this.dependents.get(summary.summaryId) ?? []);
  }

  /** The summaries and all that they are built on, inputs first. `follow` can stop the descent. */
  withInputs(summaryIds: Iterable<number>, follow: (input: Summary) => boolean = () => true): Summary[] {
    return this.reachable(summaryIds, (summary) =>
      this.inputsOf(summary)
        .filter(follow)
        .map((input) => input.summaryId),
    );
  }

  put(summary: Summary, revision: number): void {
    const { summaryId } = summary;
    if (!this.get(summaryId)) {
      for (const inputId of summary.inputIds) {
        this.dependents.set(inputId, (this.dependents.get(inputId) ?? []).concat(summaryId), revision);
        this.rootIds.delete(inputId);
      }
      if (!summary.span) this.covered = mergeRuns([...this.covered, runOf(summary)]);
    }
    this.table.set(summaryId, summary, revision);
    if (isSpanSummary(summary)) this.updateTopSpans(summary, revision);
    else toggle(this.rootIds, summaryId, !summary.sourceless && !this.dependents.get(summaryId));
    toggle(this.rebuildableIds, summaryId, awaitsRebuild(summary));
  }

  getAll(summaryIds: Iterable<number>): Summary[] {
    return [...summaryIds].map((summaryId) => this.get(summaryId)).filter((summary) => summary !== undefined);
  }

  private updateTopSpans(summary: SpanSummary, revision: number): void {
    const { summaryId, firstTurn: turn, inputIds } = summary;
    const isTop = !summary.sourceless && !this.dependentsOf(summaryId).some(isSpanSummary);
    if (isTop === (this.topSpans.get(turn) ?? []).includes(summaryId)) return;
    const others = this.spansIn(turn).filter(
      (top) => top.summaryId !== summaryId && !inputIds.includes(top.summaryId),
    );
    const tops = (isTop ? [...others, summary] : others).sort(
      (a, b) => a.span.firstMessage - b.span.firstMessage,
    );
    this.topSpans.set(
      turn,
      tops.map((top) => top.summaryId),
      revision,
    );
  }

  private reachable(start: Iterable<number>, next: (summary: Summary) => readonly number[]): Summary[] {
    const reached = new Set(start);
    for (const summaryId of reached) {
      const summary = this.get(summaryId);
      if (summary) next(summary).forEach((other) => reached.add(other));
    }
    return this.getAll(ascending(reached));
  }
}

function toggle(set: Set<number>, member: number, isIn: boolean): void {
  if (isIn) set.add(member);
  else set.delete(member);
}
