import type { Capability } from '../core/index.js';
import { DeleteConversationHandler } from './delete-conversation.js';
import { DeleteUserHandler, GetErasureHandler } from './delete-user.js';
import { ApplyErasuresHandler, ListErasuresHandler } from './erase-again.js';
import { erasuresProjection } from './erased-list.js';
import { Eraser } from './eraser.js';
import { dueExpiry, ExpireTurnsHandler } from './expire-turns.js';
import { QuoteIndexes } from './quote-index.js';
import { RedactHandler } from './redact.js';
import { RedactUserHandler } from './redact-user.js';
import { Redactions } from './redactions.js';
import { unfinishedErasures, UserErasures } from './user-erasures.js';

/** Redacts, expires and deletes: it logs an erasure, then destroys the keys of the text. */
export const erasure: Capability = {
  providers: [
    Eraser,
    QuoteIndexes,
    Redactions,
    UserErasures,
    ExpireTurnsHandler,
    RedactHandler,
    RedactUserHandler,
    DeleteConversationHandler,
    DeleteUserHandler,
    GetErasureHandler,
    ListErasuresHandler,
    ApplyErasuresHandler,
  ],
  projections: [erasuresProjection],
  dueWork: [dueExpiry],
  periodicWork: [unfinishedErasures],
};
