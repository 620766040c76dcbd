import { type ConversationState, retryTimeOf } from '#conversation';
import { maxBackoffMs } from '../core/index.js';

/** Whether the repair has ended, or its next attempt is too far off to wait for. */
export function isOverForNow({ repairs }: ConversationState, repairId: number, now: number): boolean {
  const repair = repairs.get(repairId);
  return repair?.status !== 'running' || retryTimeOf(repair.lastFailure, now) > now + maxBackoffMs;
}
