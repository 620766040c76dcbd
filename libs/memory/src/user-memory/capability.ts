import type { Capability } from '../core/index.js';
import { AddMemoryHandler, ForgetMemoryHandler } from './api/change-memories.js';
import { ListMemoriesHandler } from './api/list-memories.js';
import { ListMemoryReceiptsHandler } from './api/list-memory-receipts.js';
import { RememberedUsers } from './memories/remembered-users.js';
import { HeldBlocks } from './prompt/held-blocks.js';
import { Loans } from './prompt/loans.js';
import { StatementIndex } from './sources/statement-index.js';
import { dueIndexStorage, StoreIndexesHandler } from './sources/store-indexes.js';

/** Remembers a user across conversations. */
export const userMemory: Capability = {
  providers: [
    StatementIndex,
    RememberedUsers,
    HeldBlocks,
    Loans,
    StoreIndexesHandler,
    ListMemoriesHandler,
    AddMemoryHandler,
    ForgetMemoryHandler,
    ListMemoryReceiptsHandler,
  ],
  dueWork: [dueIndexStorage],
};
