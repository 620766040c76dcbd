import { Injectable } from '@nestjs/common';
import type { Selection } from '#context';
import type { Settings } from '#contracts';
import { type Conversation, Ports, userIdOf } from '../../core/index.js';
import { RememberedUsers } from '../memories/remembered-users.js';
import { HeldBlocks } from './held-blocks.js';
import { borrowerOf, Loan } from './loan.js';

@Injectable()
export class Loans {
  constructor(
    private readonly ports: Ports,
    private readonly users: RememberedUsers,
    private readonly heldBlocks: HeldBlocks,
  ) {}

  /** Undefined for a conversation that has no user, or has user memory off. */
  async openFor(
    conversation: Conversation,
    { userMemory, memoryTokens }: Settings,
    { budget, isRecorded }: { budget: number; isRecorded: boolean },
  ): Promise<{ loan: Loan; remember: (selection: Selection) => void } | undefined> {
    const borrower = borrowerOf(conversation);
    const isOn = conversation.state.head.settings.userMemory ?? userMemory;
    const userId = isOn ? await userIdOf(conversation) : undefined;
    if (userId === undefined) return undefined;
    const { tenant, events } = conversation.streams;
    const now = this.ports.clock.now();
    const [user, { previous, remember }] = await Promise.all([
      this.users.known({ tenant, userId }, { except: events.id }),
      this.heldBlocks.before(conversation, { isRecorded }),
    ]);
    const loan = new Loan(this.users, user, conversation, { budget, memoryTokens, now, previous, borrower });
    return { loan: await loan.open(), remember };
  }
}
