export * from './event-log.js';
export * from './store.js';
