import type { Capability } from '../core/index.js';
import { LossRecovery } from './accept-losses.js';

/** Finds and accepts what a restore has lost. */
export const recovery: Capability = {
  providers: [LossRecovery],
};
