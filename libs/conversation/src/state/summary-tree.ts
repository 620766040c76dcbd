import type { InvalidationCause, SummaryProvenance } from '../events.js';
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

export interface Summary extends TurnRange {
  readonly summaryId: number;
  /** The summaries that it is built on. They never change and are older, so sorting by id puts inputs first. */
  readonly inputIds: readonly number[];
  /** 0 for a leaf. */
  readonly level: number;
  readonly current: SummaryVersion;
  readonly earlier: readonly SummaryVersion[];
  /** Invalidated by a command or a repair, so it is rebuilt only when a repair or a rebuild asks for it. */
  readonly held?: boolean;
  /** Invalid, with no source left to rebuild it from. */
  readonly sourceless?: boolean;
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
  private readonly rootIds: Set<number>;
  private readonly rebuildableIds: Set<number>;
  /** The turns that lie in the range of any summary, valid or not. */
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

  /** Those that nothing is built on, oldest turns first. Sourceless ones are left out. */
  roots(): Summary[] {
    return this.getAll(this.rootIds).sort(
      (a, b) => a.firstTurn - b.firstTurn || a.lastTurn - b.lastTurn || a.summaryId - b.summaryId,
    );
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

  /** The turns that a summary reads itself: those of its range that no input covers. */
  ownTurns(summary: TurnRange & Pick<Summary, 'inputIds'>): Runs {
    return gapsIn(summary, mergeRuns(this.inputsOf(summary).map(runOf)));
  }

  /** The summaries that read any of these turns themselves. */
  thatRead(turns: Runs): Summary[] {
    if (!runsOverlap(turns, this.covered)) return [];
    return this.all().filter(
      (summary) => overlaps(turns, summary) && runsOverlap(this.ownTurns(summary), turns),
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
      this.covered = mergeRuns([...this.covered, runOf(summary)]);
    }
    this.table.set(summaryId, summary, revision);
    toggle(this.rootIds, summaryId, !summary.sourceless && !this.dependents.get(summaryId));
    toggle(this.rebuildableIds, summaryId, awaitsRebuild(summary));
  }

  getAll(summaryIds: Iterable<number>): Summary[] {
    return [...summaryIds].map((summaryId) => this.get(summaryId)).filter((summary) => summary !== undefined);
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
