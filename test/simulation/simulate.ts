import { openStore } from '#store';
import { runClients } from './clients/workload.js';
import { comeToRest, expectSettled } from './ending.js';
import { expectRetentionPastObstacles } from './obstacles.js';
import { World } from './world/world.js';

export interface Run {
  /** What broke, if anything did. */
  readonly error?: unknown;
  readonly fingerprint: string;
  readonly counts: ReadonlyMap<string, number>;
}

/** Clients at work under faults, then calm, with every answer held against the model. `print` gets each step. */
export async function simulate(seed: number, print?: (line: string) => void): Promise<Run> {
  const store = await openStore({ database: ':memory:' });
  const world = new World(seed, store, print);
  const ended = world.scheduler.run(async () => {
    const { tenants, settings } = world.conditions;
    for (const tenant of tenants)
      await world.instances[0]!.call('putSettings', settings, { tenant, actor: 'operator' });
    world.faults = world.conditions.faults;
    await runClients(world);
    world.stopFaults();
    await expectRetentionPastObstacles(world);
    await comeToRest(world);
    await expectSettled(world);
  });
  const error = await ended.catch((thrown: unknown) => thrown);
  await store.close();
  return { error, fingerprint: world.fingerprint, counts: world.counts };
}
