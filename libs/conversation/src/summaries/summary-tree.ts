import type { InvalidationCause, SummaryProvenance } from '../events.js';
import { PagedTable } from '../paging/paged-table.js';
import { ascending, gapsIn, mergeRuns, overlaps, runOf, type Runs, type TurnRange } from '../runs.js';

export interface Invalidation {
  readonly cause: InvalidationCause;
  /** The summary at which it began. */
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
  /** Fixed, like the range. They were published earlier, so ascending ids are a lineage order. */
  readonly inputIds: readonly number[];
  /** 0 for a leaf. */
  readonly level: number;
  readonly current: SummaryVersion;
  readonly earlier: readonly SummaryVersion[];
  /** Invalid, and waiting for a command. */
  readonly held?: boolean;
  /** Invalid, with no source left to rebuild it from. */
  readonly sourceless?: boolean;
}

export function isValid(summary: Summary): boolean {
  return summary.current.invalidation === undefined;
}

export function versionsOf(summary: Summary): SummaryVersion[] {
  return [...summary.earlier, summary.current];
}

interface Lineage {
  readonly byId: Map<number, Summary>;
  readonly dependents: Map<number, number[]>;
  readonly roots: Set<number>;
  readonly rebuildable: Set<number>;
  covered: Runs;
}

/** The summaries and what each was built on. Turnlog's own form a tree; clients may publish any DAG. */
export class SummaryTree {
  readonly table = new PagedTable<Summary>(1024);
  private built?: Lineage;

  get(summaryId: number): Summary | undefined {
    return this.lineage.byId.get(summaryId);
  }

  /** In lineage order. */
  all(): Summary[] {
    return [...this.lineage.byId.values()];
  }

  /** Those that nothing is built on, oldest turns first. Sourceless ones are left out. */
  roots(): Summary[] {
    return this.each(this.lineage.roots).sort((a, b) => a.firstTurn - b.firstTurn || a.lastTurn - b.lastTurn);
  }

  /** The invalid ones that still have a source, in lineage order. */
  rebuildable(): Summary[] {
    return this.each(ascending(this.lineage.rebuildable));
  }

  /** The turns that lie in the range of any summary, valid or not. */
  get covered(): Runs {
    return this.lineage.covered;
  }

  inputsOf(summary: Pick<Summary, 'inputIds'>): Summary[] {
    return this.each(summary.inputIds);
  }

  dependentsOf(summaryId: number): Summary[] {
    return this.each(this.lineage.dependents.get(summaryId) ?? []);
  }

  /** The turns that a summary reads itself: those of its range that no input stands for. */
  ownTurns(summary: TurnRange & Pick<Summary, 'inputIds'>): Runs {
    return gapsIn(summary, mergeRuns(this.inputsOf(summary).map(runOf)));
  }

  /** The summaries that read any of these turns themselves. */
  reading(turns: Runs): Summary[] {
    if (!turns.some(([firstTurn, lastTurn]) => overlaps(this.covered, { firstTurn, lastTurn }))) return [];
    return this.all().filter(
      (summary) =>
        overlaps(turns, summary) &&
        this.ownTurns(summary).some(([firstTurn, lastTurn]) => overlaps(turns, { firstTurn, lastTurn })),
    );
  }

  /** The summaries and all that is built on them, in lineage order. */
  withDependents(summaryIds: Iterable<number>): Summary[] {
    return this.closure(summaryIds, (summary) => this.lineage.dependents.get(summary.summaryId) ?? []);
  }

  /** The summaries and all that they are built on, in lineage order. `follow` can stop the descent. */
  withInputs(summaryIds: Iterable<number>, follow: (input: Summary) => boolean = () => true): Summary[] {
    return this.closure(summaryIds, (summary) =>
      this.inputsOf(summary)
        .filter(follow)
        .map((input) => input.summaryId),
    );
  }

  put(summary: Summary, revision: number): void {
    this.table.set(summary.summaryId, summary, revision);
    if (this.built) link(this.built, summary);
  }

  each(summaryIds: Iterable<number>): Summary[] {
    return Array.from(summaryIds, (summaryId) => this.get(summaryId)).filter(
      (summary) => summary !== undefined,
    );
  }

  private closure(start: Iterable<number>, next: (summary: Summary) => readonly number[]): Summary[] {
    const reached = new Set(start);
    for (const summaryId of reached) {
      const summary = this.get(summaryId);
      if (summary) next(summary).forEach((other) => reached.add(other));
    }
    return this.each(ascending(reached));
  }

  private get lineage(): Lineage {
    if (!this.built) {
      this.built = {
        byId: new Map(),
        dependents: new Map(),
        roots: new Set(),
        rebuildable: new Set(),
        covered: [],
      };
      for (const summary of this.table.ascending()) link(this.built, summary);
    }
    return this.built;
  }
}

function link(lineage: Lineage, summary: Summary): void {
  const { summaryId } = summary;
  if (!lineage.byId.has(summaryId)) {
    for (const inputId of summary.inputIds) {
      lineage.dependents.set(inputId, [...(lineage.dependents.get(inputId) ?? []), summaryId]);
      lineage.roots.delete(inputId);
    }
    lineage.covered = mergeRuns([...lineage.covered, runOf(summary)]);
  }
  lineage.byId.set(summaryId, summary);
  toggle(lineage.roots, summaryId, !summary.sourceless && !lineage.dependents.has(summaryId));
  toggle(lineage.rebuildable, summaryId, !summary.sourceless && !isValid(summary));
}

function toggle(set: Set<number>, member: number, isIn: boolean): void {
  if (isIn) set.add(member);
  else set.delete(member);
}
