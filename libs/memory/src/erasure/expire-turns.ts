import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import {
  erase,
  expiredTurns,
  expiryMemoSchema,
  fromRuns,
  lastOf,
  type NextExpiry,
  nextExpiry,
  nextExpiryBesideSummaries,
  type Proposed,
  type Runs,
  turnExpiry,
} from '#conversation';
import { Ports, systemActor, WorkCommand } from '../core/index.js';
import type { DueWork, StepResult, WorkStep } from '../core/index.js';
import { messageIdsOf, withQuotes } from './erase-quotes.js';
import { Eraser } from './eraser.js';
import { expiredInputs } from './input-scan.js';
import { QuoteIndexes } from './quote-index.js';
import { repairsAbout } from './scan-contents.js';

export const dueExpiry: DueWork = {
  lane: 'upkeep',
  next(step) {
    const { conversation, settings, now, lane } = step;
    const next =
      lane === 'model'
        ? nextExpiryBesideSummaries(conversation.state, settings, now)
        : nextExpiry(conversation.state, settings, now, expiryMemoSchema.parse(step.memo));
    return { dueAt: next.dueAt, memo: next.memo, command: new ExpireTurns(step, next) };
  },
};

/** Erases the turns that the retention no longer keeps. */
class ExpireTurns extends WorkCommand {
  constructor(
    step: WorkStep,
    readonly expiry: NextExpiry,
  ) {
    super(step);
  }
}

@CommandHandler(ExpireTurns)
export class ExpireTurnsHandler implements ICommandHandler<ExpireTurns> {
  constructor(
    private readonly ports: Ports,
    private readonly eraser: Eraser,
    private readonly quotes: QuoteIndexes,
  ) {}

  async execute(command: ExpireTurns): Promise<StepResult> {
    const { conversation } = command.step;
    // Building the index can take long, so it is done before the lock is taken.
    await this.quotes.of(conversation, 'tools');
    await this.eraser.commit(conversation, systemActor, () => this.decide(command));
    return 'worked';
  }

  private async decide({ step: { conversation, settings }, expiry }: ExpireTurns): Promise<Proposed[]> {
    const { clock } = this.ports;
    const { state } = conversation;
    const { retention } = settings;
    const keepSummaries = retention?.keepSummaries;
    const dueTurns = (): Runs =>
      expiredTurns(
        state,
        retention,
        { now: clock.now(), firstSeen: expiry.memo.sighting },
        expiry.beforeTurn,
      );
    const turns = dueTurns();
    if (turns.length === 0) return [];
    const lastTurn = lastOf(turns);
    const ofTurns = {
      ...turnExpiry(state, { turns, keepSummaries }, await repairsAbout(conversation, turns)),
      ...(await expiredInputs(conversation, lastTurn)),
    };
    const index = await this.quotes.of(conversation, 'tools');
    const ids = messageIdsOf(state, fromRuns(turns));
    const erasure = await withQuotes(conversation, ofTurns, { index, ids, keepSummaries });
    // A wrong clock may have been corrected during those reads, and an erasure cannot be undone.
    return lastOf(dueTurns()) >= lastTurn ? erase(state, erasure) : [];
  }
}
