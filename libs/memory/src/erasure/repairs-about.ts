import { type RepairContents, repairContentSchema, repairsOn, type Runs } from '#conversation';
import type { Conversation } from '../core/index.js';

/** The words of the repairs that may quote these turns. */
export async function repairsAbout(conversation: Conversation, turns: Runs): Promise<RepairContents> {
  const contents = await conversation.contents.read(repairsOn(conversation.state, turns));
  return new Map(Array.from(contents, ([repairId, content]) => [repairId, content.as(repairContentSchema)]));
}
