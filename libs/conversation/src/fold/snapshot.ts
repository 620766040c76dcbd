import type { PagedTable } from '../paging/paged-table.js';
import { type ConversationHead, type ConversationState, initialState } from '../state/state.js';
import type { Outline } from '../state/summary-tree.js';

/** Names the head page. Change it with the shape of the state: other snapshots are then ignored. */
const headPage = 'head-v6';

function tablesOf(state: ConversationState): Record<string, Omit<PagedTable<unknown>, 'set'>> {
  return {
    turns: state.transcript.table,
    calls: state.calls.table,
    replies: state.replies,
    setupTurns: state.setupTurns,
    uiCopies: state.uiCopies,
    summaries: state.summaries.table,
    dependents: state.summaries.dependents,
    topSpans: state.summaries.topSpans,
    repairs: state.repairs,
    remarks: state.remarks,
    memoryEvents: state.memoryEvents,
    origins: state.origins,
    erasures: state.erasures.table,
    inputErasures: state.inputErasures.table,
    requests: state.requests.table,
  };
}

/** The pages that bring a snapshot of `baseRevision` up to the state. */
export function snapshotPages(state: ConversationState, baseRevision: number): Map<string, Buffer> {
  const head = JSON.stringify([state.head, state.summaries.outline]);
  const pages = new Map<string, Buffer>([[headPage, Buffer.from(head)]]);
  for (const [name, table] of Object.entries(tablesOf(state))) {
    for (const [index, bytes] of table.packSince(baseRevision)) pages.set(`${name}/${index}`, bytes);
  }
  return pages;
}

/** Undefined for a snapshot of another shape. */
export function restoreState(pages: ReadonlyMap<string, Buffer>): ConversationState | undefined {
  const head = pages.get(headPage);
  if (!head) return undefined;
  const state = initialState(...(JSON.parse(head.toString()) as [ConversationHead, Outline]));
  const tables = tablesOf(state);
  for (const [name, bytes] of pages) {
    const [table = '', index] = name.split('/');
    tables[table]?.restore(Number(index), bytes, state.head.revision);
  }
  return state;
}

export function estimatedBytes(state: ConversationState): number {
  const tables = Object.values(tablesOf(state));
  return tables.reduce((bytes, table) => bytes + table.estimatedBytes, 4096);
}
