import type { Capability } from '../core/index.js';
import { ListCasesHandler, RetireCaseHandler } from './cases.js';
import { GetRepairHandler, ListRepairsHandler } from './read-repairs.js';
import {
  RebuildSummaryHandler,
  Repairer,
  RepairSummaryHandler,
  RetryRepairHandler,
} from './repair-summary.js';
import { dueRepairEnds, EndRepairsHandler } from './repair-work.js';
import { RunCasesHandler } from './run-cases.js';

/** Replaces a wrong summary and all that was built on it, and keeps its checks as a regression case. */
export const repair: Capability = {
  providers: [
    Repairer,
    EndRepairsHandler,
    RepairSummaryHandler,
    RebuildSummaryHandler,
    RetryRepairHandler,
    GetRepairHandler,
    ListRepairsHandler,
    ListCasesHandler,
    RetireCaseHandler,
    RunCasesHandler,
  ],
  dueWork: [dueRepairEnds],
};
