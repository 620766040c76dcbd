import { describe, expect, it } from 'vitest';
import { errorTable, operationList } from '#contracts';
import { forRules, storeKinds } from '../support/stores.js';
import { auditAndErasure } from './chapters/audit.js';
import { prompts } from './chapters/prompts.js';
import { refusals } from './chapters/refusals.js';
import { failedRepair, summariesAndRepair } from './chapters/summaries.js';
import { sweepsAndFeed } from './chapters/sweeps.js';
import { turnsAndSettings } from './chapters/turns.js';
import { costAndHealth } from './chapters/usage.js';
import { userMemoryAndForks } from './chapters/user-memory.js';
import { useStory } from './story.js';

const kinds = storeKinds();

// The chapters are one story on one server, and run in order. The last closes the server with a key.
describe.each([
  ...kinds.map((kind) => ({ transportName: 'REST' as const, kind })),
  ...forRules(kinds).map((kind) => ({ transportName: 'gRPC' as const, kind })),
  ...kinds.map((kind) => ({ transportName: 'embedded' as const, kind })),
])('$transportName, on $kind.name', ({ transportName, kind }) => {
  const story = useStory(transportName, kind);
  turnsAndSettings(story);
  prompts(story);
  summariesAndRepair(story);
  costAndHealth(story);
  sweepsAndFeed(story);
  auditAndErasure(story);
  userMemoryAndForks(story);
  failedRepair(story);
  refusals(story);

  it('has called every operation and met every error', () => {
    expect([...story.served].sort()).toEqual(operationList.map(([name]) => name).sort());
    expect([...story.met].sort()).toEqual(Object.keys(errorTable).sort());
  });
});
