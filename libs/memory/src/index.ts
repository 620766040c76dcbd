export { type AnswerOf, type CallContext, type Caller, defaultTenant } from './api/call.js';
export { checkLimits } from './api/limits.js';
export { requireScope } from './api/require-scope.js';
export { verifyArchive } from './audit/verify-archive.js';
export { Background } from './background/background.js';
export { Memory, type MemoryOperation } from './memory.js';
export { MemoryModule, openMemory, type OpenedMemory } from './memory.module.js';
export { type Clock, type MemoryOptions, Ports, type Signals } from './ports.js';
export { LatestTurn, type TurnEnd } from './turns/latest-turn.js';
