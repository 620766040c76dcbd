import type { OnModuleDestroy } from '@nestjs/common';
import { Command, CommandHandler, EventBus, type ICommandHandler } from '@nestjs/cqrs';
import { dayOf } from '#conversation';
import type { SummarizerCounts, UsageKey } from '#store';
import { BackgroundFailed, type PeriodicWork, Ports } from '../core/index.js';

const maxTallies = 10_000;

/** This process's running totals. A tally that is dropped begins again from zero, as another writer. */
type Tally = UsageKey & SummarizerCounts & { readonly writer: string };

class SaveTallies extends Command<Promise<boolean>[]> {}

export const unsavedTallies: PeriodicWork = {
  during: 'counting',
  everyMs: 5000,
  command: () => new SaveTallies(),
};

/** Keeps the durable counts of the summarizer. It writes totals, not increments, so a write is safe to repeat. */
@CommandHandler(SaveTallies)
export class SummarizerLedger implements ICommandHandler<SaveTallies>, OnModuleDestroy {
  private readonly tallies = new Map<string, Tally>();
  /** Those whose last write failed. */
  private readonly unsaved = new Set<Tally>();

  constructor(
    private readonly ports: Ports,
    private readonly events: EventBus,
  ) {}

  /** Resolves once the counts are stored, or are kept for a later try. It never fails the work that it counts. */
  async add(tenant: string, counts: Partial<SummarizerCounts>): Promise<void> {
    const tally = this.tallyOf(tenant);
    for (const name of Object.keys(counts) as (keyof SummarizerCounts)[])
      tally[name] += asCount(counts[name]);
    await this.save(tally);
  }

  async execute(): Promise<Promise<boolean>[]> {
    await this.saveUnsaved();
    return [];
  }

  onModuleDestroy(): Promise<void> {
    return this.saveUnsaved();
  }

  private async saveUnsaved(): Promise<void> {
    await Promise.all([...this.unsaved].map((tally) => this.save(tally)));
  }

  private async save(tally: Tally): Promise<void> {
    this.unsaved.delete(tally);
    try {
      await this.ports.store.usage.putSummarizerCounts({ ...tally });
    } catch (error) {
      if (this.unsaved.size < maxTallies) this.unsaved.add(tally);
      this.events.publish(new BackgroundFailed('counting', error));
    }
  }

  private tallyOf(tenant: string): Tally {
    const { clock, summarizer, randomBytes } = this.ports;
    const day = dayOf(clock.now());
    const known = this.tallies.get(tenant);
    if (known?.day === day) return known;
    const { model, kind } = summarizer.definition;
    const tally = {
      tenant,
      day,
      model: [model, kind].find((name) => typeof name === 'string') ?? summarizer.version,
      writer: randomBytes(12).toString('hex'),
      summarizerCalls: 0,
      summarizerInputTokens: 0,
      summarizerOutputTokens: 0,
      summarizerFailures: 0,
    };
    if (this.tallies.size === maxTallies) this.tallies.clear();
    this.tallies.set(tenant, tally);
    return tally;
  }
}

/** A model's server can report anything, and one value that the database refuses would block the whole row. */
function asCount(reported = 0): number {
  return reported > 0 && reported < 2 ** 32 ? Math.round(reported) : 0;
}
