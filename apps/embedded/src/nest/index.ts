export * from '../index.js';
export { EventsCommitted } from './events-committed.js';
export { TurnlogModule, type TurnlogModuleOptions } from './turnlog.module.js';
