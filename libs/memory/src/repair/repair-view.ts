import { redactionMark, type ResponseOf, timeIfAny, timeOf } from '#contracts';
import {
  blockersOf,
  fromRuns,
  publicId,
  type Repair,
  type RepairContent,
  repairContentSchema,
} from '#conversation';
import type { Conversation } from '../core/index.js';
import type { SummaryUses } from '../receipts/receipt-log.js';
import { failureDetail, summaryRefs } from '../summaries/summary-view.js';

export type RepairView = ResponseOf<'getRepair'>;

export async function repairContentOf(
  conversation: Conversation,
  { repairId }: Repair,
): Promise<RepairContent> {
  const content = await conversation.contents.readOne(repairId);
  return content?.as(repairContentSchema) ?? { reason: redactionMark, mustInclude: [], mustNotInclude: [] };
}

export async function repairView(
  conversation: Conversation,
  repair: Repair,
  summaryUses: SummaryUses,
): Promise<RepairView> {
  const { state } = conversation;
  const { status, attempts, actor, startedAt, endedAt, followedBy } = repair;
  return {
    repairId: publicId(state, 'repair', repair.repairId),
    summaryId: publicId(state, 'summary', repair.summaryId),
    status,
    ...(await repairContentOf(conversation, repair)),
    invalidated: repair.invalidated.map((summaryId) => publicId(state, 'summary', summaryId)),
    rebuilt: summaryRefs(state, repair.rebuilt),
    attempts,
    affectedPrompts: await summaryUses.count(conversation, repair.replaced),
    missingTurns: fromRuns(repair.missingTurns),
    error: await errorOf(conversation, repair),
    blockedBy: blockersOf(state, repair).map(({ summaryId }) => publicId(state, 'summary', summaryId)),
    followedBy: followedBy === undefined ? undefined : publicId(state, 'repair', followedBy),
    actor,
    startedAt: timeOf(startedAt),
    endedAt: timeIfAny(endedAt),
  };
}

async function errorOf(
  conversation: Conversation,
  { status, lastFailure }: Repair,
): Promise<string | undefined> {
  if (status === 'succeeded' || status === 'incomplete') return undefined;
  if (lastFailure) return failureDetail(conversation, lastFailure);
  return status === 'failed'
    ? 'One of its inputs was invalid, so it could not be rebuilt. Retry the repair, or repair that input.'
    : undefined;
}
