export { verifyArchive } from './audit/verify-archive.js';
export {
  Background,
  BackgroundFailed,
  checkLimits,
  defaultTenant,
  EventsCommitted,
  Memory,
} from './core/index.js';
export { Locks, Ports, ProjectionLagMeasured, requireScope, systemClock } from './core/index.js';
export type { AnswerOf, CallContext, Caller, Clock, MemoryOperation, MemoryOptions } from './core/index.js';
export { PromptBuilt } from './prompts/build-context.js';
export { findLosses, type Loss } from './recovery/find-losses.js';
export { ReplyFinder } from './turns/find-replies.js';
export type { FoundItems, ReplyPlace, RetractedReply, StandingReply } from './turns/find-replies.js';
export { LatestTurn, type TurnEnd } from './turns/latest-turn.js';
export { SummarizerCalled } from './usage/metered-summarizer.js';
export { MemoryModule } from './wiring/memory.module.js';
export { acceptLosses, type OpenedMemory, openMemory } from './wiring/open-memory.js';
