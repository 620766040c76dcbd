import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import {
  erase,
  expiredTurns,
  fromRuns,
  nextUpkeep,
  nextWork,
  type Proposed,
  type Runs,
  type Sighting,
  turnExpiry,
  upkeepMemoSchema,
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
    if (lane === 'model') {
      const next = nextWork(conversation.state, settings, now);
      return next?.work.kind === 'expire'
        ? { dueAt: next.dueAt, command: new ExpireTurns(step, {}) }
        : undefined;
    }
    const { work, dueAt, memo } = nextUpkeep(
      conversation.state,
      settings,
      now,
      upkeepMemoSchema.parse(step.memo),
    );
    const noted = { sighting: memo.sighting, grace: memo.grace };
    return work?.kind === 'expire'
      ? { dueAt: now, command: new ExpireTurns(step, work), memo: noted }
      : { dueAt, memo: noted };
  },
};

/** Erases the turns that the retention no longer keeps. */
class ExpireTurns extends WorkCommand {
  constructor(
    step: WorkStep,
    readonly expiry: { readonly sighting?: Sighting; readonly beforeTurn?: number },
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
    const { store, clock } = this.ports;
    const { state } = conversation;
    const { retention } = settings;
    const keepSummaries = retention?.keepSummaries;
    const dueTurns = (): Runs =>
      expiredTurns(state, retention, { now: clock.now(), sighting: expiry.sighting }, expiry.beforeTurn);
    const turns = dueTurns();
    const [, lastTurn] = turns.at(-1) ?? [];
    if (lastTurn === undefined) return [];
    const ofTurns = {
      ...turnExpiry(state, { turns, keepSummaries }, await repairsAbout(conversation, turns)),
      ...(await expiredInputs(store.log, conversation, lastTurn)),
    };
    const index = await this.quotes.of(conversation, 'tools');
    const ids = messageIdsOf(state, fromRuns(turns));
    const erasure = await withQuotes(conversation, ofTurns, { index, ids, keepSummaries });
    // A wrong clock may have been corrected during those reads, and an erasure cannot be undone.
    const isStillDue = dueTurns().some(([, last]) => last >= lastTurn);
    return isStillDue ? erase(state, erasure) : [];
  }
}
