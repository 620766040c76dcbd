import type { Answer, Item } from '#client';

export type Caller = Answer<'getCaller'>;
export type Conversation = Answer<'getConversation'>;
export type DailyUsage = Item<'listUsage'>;
export type Explanation = Answer<'explain'>;
export type Finding = Item<'listFindings'>;
export type LogEvent = Item<'listEvents'>;
export type Memory = Item<'listMemories'>;
export type Receipt = Item<'listReceipts'>;
export type Repair = Answer<'getRepair'>;
export type Summary = Item<'listSummaries'>;
export type Sweep = Item<'listSweeps'>;
export type Turn = Item<'listTurns'>;
