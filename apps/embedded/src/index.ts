export * from '#client';
export { EmbeddedTurnlog, type RunOptions, type RunResult } from './embedded-turnlog.js';
export type { Commit, CommittedEvent } from './commit.js';
export type { CallerOptions, EmbeddedOptions } from './options.js';
export { openTurnlog } from './open-turnlog.js';
