import fc from 'fast-check';
import { expect, it } from 'vitest';
import { chatApps, instructions } from '../adapters/chat-apps.js';
import { weatherCall } from '../adapters/fixtures.js';
import type { Fault } from '../adapters/gateway.js';
import { useChats } from './fixtures.js';

const { world, outage, chat, losses } = useChats();
const faults = fc.constantFrom<(Fault | undefined)[]>(
  undefined,
  undefined,
  undefined,
  'lose answer',
  'lose answer',
  503,
);

it.each(
  chatApps
    .filter(({ name }) => !name.startsWith('ai 7'))
    .map((app, index) => ({ ...app, seed: 100 + index })),
)(
  'with requests failing at random, $name sends and stores each message once',
  async ({ name, hasTools, seed }) => {
    outage.configure({ retryMs: 1 });
    const planned = fc.sample(faults, { seed, numRuns: 500 });
    // The client tries a request twice, so each fault lasts for two.
    let count = 0;
    outage.gateway.fault = () => planned[count++ >> 1];
    const ask = chat(name);
    const expected: string[] = [];
    for (let turn = 0; turn < 4; turn++) {
      const usesTool = hasTools && turn % 2 === 1;
      if (usesTool) world.model.next({ call: { ...weatherCall, id: `call_${turn}` } });
      await ask('Same?');
      expected.push(
        'user: Same?',
        ...(usesTool ? ['assistant: weather({"city":"Oslo"})', 'tool: Rain in Oslo.'] : []),
      );
      expect(world.sent()).toEqual([`system: ${instructions}`, ...expected]);
      expected.push('assistant: OK.');
    }
    // A probe that was under way may still meet a fault.
    await outage.recover();
    expect(await outage.recover()).toBe(true);
    expect(losses()).toEqual([]);
    expect(await world.transcript()).toEqual(expected);
  },
);
