import type { Capability } from '../core/index.js';
import { AdvanceSweepHandler, dueSweep } from './advance-sweep.js';
import { CancelSweepHandler, StartSweepHandler } from './change-sweeps.js';
import { ListFindingsHandler } from './list-findings.js';
import { GetSweepHandler, ListSweepsHandler, sweepsReport } from './read-sweeps.js';
import { SweepRepairs } from './sweep-repairs.js';
import { SweepWaits } from './sweep-waits.js';
import { Sweeper } from './sweeper.js';

/** Finds summaries across a tenant, and reports, invalidates or rebuilds them. */
export const sweeps: Capability = {
  providers: [
    Sweeper,
    SweepRepairs,
    SweepWaits,
    AdvanceSweepHandler,
    StartSweepHandler,
    CancelSweepHandler,
    GetSweepHandler,
    ListSweepsHandler,
    ListFindingsHandler,
  ],
  reports: [sweepsReport],
  dueWork: [dueSweep],
};
