import { createHash } from 'node:crypto';
import type { Store } from '#store';
import { Ledger } from '../model/ledger.js';
import type { Address } from '../model/chat.js';
import { type Conditions, conditionsOf, type Faults } from './conditions.js';
import { HungCalls } from './hung-calls.js';
import { Instance } from './instance.js';
import { Random } from './random.js';
import { Scheduler } from './scheduler.js';

/** One run: a store, the instances on it, the faults, and the model of what they must answer. */
export class World {
  readonly random: Random;
  readonly conditions: Conditions;
  readonly scheduler = new Scheduler();
  readonly ledger: Ledger;
  readonly instances: Instance[];
  /** Where clients send their requests. Each fork adds one. */
  readonly addresses: Address[];
  /** How often each thing happened, to show that a run is not idle. */
  readonly counts = new Map<string, number>();
  readonly hungCalls = new HungCalls();
  /** Each time that clocks were set wrong, newest last. Without `slot`, it was those of all instances. */
  readonly clockJumps: { slot?: number; ms: number; until: number }[] = [];
  /** How many have been given out. */
  forkIds = 0;
  faults: Faults | undefined;
  /** As during a backup of SQLite: destroyed keys cannot be purged. */
  readerIsOpen = false;
  storeDownUntil = 0;
  projectionsLagUntil = 0;
  private readonly trace = createHash('sha256');

  constructor(
    seed: number,
    readonly store: Store,
    private readonly print?: (line: string) => void,
  ) {
    this.random = new Random(seed);
    this.conditions = conditionsOf(this.random);
    this.note(JSON.stringify(this.conditions));
    this.addresses = [...this.conditions.addresses];
    this.ledger = new Ledger(this);
    this.instances = Array.from({ length: this.conditions.instances }, (_, slot) => new Instance(this, slot));
  }

  /** Of all that was noted. Two runs with the same one did the same things in the same order. */
  get fingerprint() {
    return this.trace.copy().digest('hex');
  }

  note(what: string) {
    const line = `${this.scheduler.step} ${this.scheduler.now % 86_400_000}ms ${what}`;
    this.trace.update(line);
    this.print?.(line);
  }

  count(what: string) {
    this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
  }

  strikes(fault: keyof Faults) {
    if (!this.faults || !this.random.chance(this.faults[fault])) return false;
    this.note(fault);
    this.count(fault);
    return true;
  }

  /** The faults that no single call brings on. */
  async disturb() {
    const { random, scheduler } = this;
    const victim = random.any(this.instances)!;
    if (this.strikes('crash')) this.crash(victim);
    // For longer than a lease, so that it wakes with work that has gone to another.
    if (this.strikes('freeze')) victim.frozenUntil = scheduler.now + random.between(5200, 7000);
    if (this.strikes('outage')) this.storeDownUntil = scheduler.now + random.between(50, 1500);
    if (this.strikes('laggingProjections')) this.holdProjections();
    if (this.strikes('clockAhead')) this.setClocksWrong(1, victim);
    if (this.strikes('clockBehind')) this.setClocksWrong(-1, victim);
    if (this.strikes('hungSummarizer')) {
      this.hungCalls.begin();
      scheduler.after(random.between(3000, 12_000), () => this.hungCalls.end());
    }
    if (this.strikes('droppedProjections')) {
      await new Promise((resolve) => scheduler.after(0, () => this.store.projections.reset().then(resolve)));
    }
  }

  holdProjections() {
    this.projectionsLagUntil = this.scheduler.now + this.random.between(200, 6000);
    this.note(`the projections stand still until ${this.projectionsLagUntil % 86_400_000}ms`);
  }

  /** How wrong the clock of the machine in this slot is now. A crash does not correct it. */
  clockErrorMs(slot: number) {
    const { now } = this.scheduler;
    return this.clockJumps.findLast((jump) => now < jump.until && (jump.slot ?? slot) === slot)?.ms ?? 0;
  }

  /** A new process takes its place at once, with nothing in memory. */
  crash(instance: Instance) {
    instance.kill();
    this.instances[instance.slot] = new Instance(this, instance.slot);
  }

  stopFaults() {
    this.note('the faults stop');
    [this.faults, this.storeDownUntil, this.projectionsLagUntil] = [undefined, 0, 0];
    for (const jump of this.clockJumps) jump.until = 0;
  }

  private setClocksWrong(direction: 1 | -1, victim: Instance) {
    const { random, scheduler } = this;
    // Two clocks stay under a day apart, since by then an idempotency key has rightly lapsed.
    const ms = direction * random.oneOf(8000, 20 * 60_000, 11 * 60 * 60_000, 11 * 60 * 60_000);
    const until = scheduler.now + random.oneOf(random.between(50, 500), random.between(500, 8000));
    const jump = { slot: random.oneOf(victim.slot, undefined), ms, until };
    this.note(`clocks jump: ${JSON.stringify(jump)}`);
    this.clockJumps.push(jump);
  }
}
