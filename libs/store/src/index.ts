export { StoreRefused } from './errors.js';
export * from './event-log.js';
export * from './indexes.js';
export { openStore, openStoreForRecovery, type StoreOptions } from './open-store.js';
export type { RecoveringConversation, Recovery, Side } from './recovery.js';
export * from './store.js';
export { backupStore } from './transfer/backup-store.js';
export { copyStore } from './transfer/copy-store.js';
export { CopyMismatch, type CopyProgress } from './transfer/transfer.js';
