/**
 * Shares the slots of one lane among tenants. A lone tenant may fill them all. Its work may then hang, so a tenant
 * with nothing running still gets an extra slot. There are as many extra slots as ordinary ones.
 */
export class Slots {
  private readonly running = new Map<string, number>();
  private used = 0;
  /** Tenants are served round robin, in the order of their names, from the one after this. */
  private lastServed = '';

  constructor(private readonly size: number) {}

  hasRoomFor(tenant: string): boolean {
    return (
      this.used < this.size || (this.size > 0 && !this.running.has(tenant) && this.running.size <= this.size)
    );
  }

  take(tenant: string): void {
    this.running.set(tenant, this.runningFor(tenant) + 1);
    this.used++;
  }

  free(tenant: string): void {
    const left = this.runningFor(tenant) - 1;
    if (left > 0) this.running.set(tenant, left);
    else this.running.delete(tenant);
    this.used--;
  }

  /** For a run that waits on other work: its slot is free for others meanwhile. */
  async lend<Result>(tenant: string, wait: () => Promise<Result>): Promise<Result> {
    this.free(tenant);
    try {
      return await wait();
    } finally {
      this.take(tenant);
    }
  }

  /** How many slots each of the waiting tenants may take now. Each goes to a tenant that has the fewest. */
  offer(waiting: readonly string[]): Map<string, number> {
    const sorted = waiting.toSorted();
    const roundRobin = [
      ...sorted.filter((tenant) => tenant > this.lastServed),
      ...sorted.filter((tenant) => tenant <= this.lastServed),
    ];
    const offers = new Map<string, number>();
    for (;;) {
      const tenant = this.withFewest(roundRobin);
      if (tenant === undefined || !this.hasRoomFor(tenant)) break;
      if (!this.running.has(tenant)) this.lastServed = tenant;
      offers.set(tenant, (offers.get(tenant) ?? 0) + 1);
      this.take(tenant);
    }
    // Only the leases that are granted keep their slots.
    for (const [tenant, count] of offers) for (let freed = 0; freed < count; freed++) this.free(tenant);
    return offers;
  }

  private withFewest(tenants: readonly string[]): string | undefined {
    let [best] = tenants;
    for (const tenant of tenants)
      if (this.runningFor(tenant) < this.runningFor(best ?? tenant)) best = tenant;
    return best;
  }

  private runningFor(tenant: string): number {
    return this.running.get(tenant) ?? 0;
  }
}
