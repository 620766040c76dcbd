import type { Address } from '../model/chat.js';
import type { Random } from './random.js';

/** How often each fault strikes. Each seed has only some, because many at once hide one another. */
function faultsOf(random: Random) {
  const sometimes = (rate: number) => (random.chance(0.6) ? rate : 0);
  return {
    // For each call to the store.
    slowCall: sometimes(0.03),
    refusedCall: sometimes(0.006),
    // For each page of the log that is followed.
    shortPage: sometimes(0.8),
    // For each write.
    lostAcknowledgement: sometimes(0.04),
    lateCommit: sometimes(0.015),
    crashAfterWrite: sometimes(0.015),
    // For each summary.
    slowSummary: sometimes(0.5),
    failedSummary: sometimes(0.3),
    // For each request.
    repeatedRequest: sometimes(0.15),
    crash: sometimes(0.03),
    freeze: sometimes(0.03),
    outage: sometimes(0.015),
    laggingProjections: sometimes(0.04),
    droppedProjections: sometimes(0.02),
    clockAhead: sometimes(0.05),
    clockBehind: sometimes(0.03),
    hungSummarizer: sometimes(0.02),
  };
}

export type Faults = ReturnType<typeof faultsOf>;

/** Both tenants use the same ids, for conversations and for users. */
function addressesOf(random: Random, hasUsers: boolean): Address[] {
  const inTenant = (tenant: string, count: number) =>
    ['first', 'second', 'third'].slice(0, count).map((conversationId) => ({ tenant, conversationId }));
  if (!hasUsers) return inTenant('acme', random.oneOf(1, 1, 2));
  return [...inTenant('acme', random.between(2, 3)), ...inTenant('globex', random.oneOf(0, 0, 1, 2))];
}

/** One seed in five has no faults, and some of those a single client: a plain sequence of commands. */
export function conditionsOf(random: Random) {
  const isCalm = random.chance(0.2);
  const keepSummaries = random.chance(0.5);
  const hasUsers = random.chance(0.5);
  const isAgent = random.chance(hasUsers ? 0.2 : 0.7);
  const addresses = addressesOf(random, hasUsers);
  return {
    faults: isCalm ? undefined : faultsOf(random),
    instances: random.between(isCalm ? 1 : 2, 3),
    clients: random.between(1, isCalm ? 2 : 4),
    // Users have several conversations, which share memories. Otherwise each conversation has a user of its own.
    hasUsers,
    hasForks: random.chance(0.4),
    addresses,
    tenants: [...new Set(addresses.map(({ tenant }) => tenant))],
    // Most are short, so that many different ones run in little time.
    requests: random.chance(0.03) ? random.between(50, 100) : random.between(10, 26),
    maxSkewMs: isCalm ? 0 : random.oneOf(0, 400),
    // The share of turns in which an agent makes many calls.
    longTurnShare: isAgent ? 0.3 : 0,
    settings: {
      leafTokens: isAgent ? 150 : 800,
      leafTurns: random.between(1, 3),
      rollUpInputs: random.between(2, 3),
      keepTurns: random.between(1, 3),
      userMemory: hasUsers && random.chance(0.85),
      autoSummarize: random.chance(0.85),
      retention: random.oneOf<
        { maxTurns?: number; maxAgeSeconds?: number; keepSummaries: boolean } | undefined
      >(
        undefined,
        undefined,
        undefined,
        { maxTurns: random.between(2, 8), keepSummaries },
        { maxAgeSeconds: random.between(1, 6), keepSummaries },
      ),
    },
  };
}

export type Conditions = ReturnType<typeof conditionsOf>;
