export * from '../index.js';
export { EventsCommitted } from './events-committed.js';
export { TurnlogModule } from './turnlog.module.js';
