export { StoreRefused } from './errors.js';
export * from './event-log.js';
export * from './open-store.js';
export * from './store.js';
