import type { Capability } from '../core/index.js';
import { AppendMessagesHandler } from './append-messages.js';
import { EditTurnHandler } from './edit-turn.js';
import { ReplyFinder } from './find-replies.js';
import { LatestTurn } from './latest-turn.js';
import { ListTurnsHandler } from './list-turns.js';
import { ResendMessagesHandler } from './resend-messages.js';
import { RewindHandler } from './rewind.js';
import { ListUiMessagesHandler, SaveUiReplyHandler } from './ui-messages.js';

/** Appends, edits, rewinds and reads the messages. */
export const turns: Capability = {
  providers: [
    LatestTurn,
    ReplyFinder,
    AppendMessagesHandler,
    ResendMessagesHandler,
    EditTurnHandler,
    RewindHandler,
    ListTurnsHandler,
    ListUiMessagesHandler,
    SaveUiReplyHandler,
  ],
};
