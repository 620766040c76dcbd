import assert from 'node:assert/strict';
import { type ErrorCode, hasErrorCode, TurnlogError, writeJson } from '#contracts';
import type { MemoryOperation } from '#memory';
import type { Effect } from '../model/ledger.js';
import type { Address } from '../model/chat.js';
import type { Version } from '../model/version.js';
import { wordsIn } from '../model/words.js';
import type { World } from '../world/world.js';

const maxAttempts = 60;

const namesNoConversation: MemoryOperation[] = [
  'addMemory',
  'deleteUser',
  'exportUser',
  'forgetMemory',
  'listConversations',
  'listMemories',
  'listMemoryReceipts',
  'putSettings',
  'redactUser',
  'searchUser',
  'startSweep',
];

export interface Outcome {
  /** The step at which the attempt was sent. */
  readonly start: number;
  /** The versions that were the present while it ran. */
  readonly versions: readonly Version[];
  /** The version that its last commit made. */
  readonly committed?: Version;
}

export interface Request {
  readonly operation: MemoryOperation;
  readonly fields: Record<string, unknown>;
  /** The conversation that the answer is about, where that is not the one that is asked. */
  readonly shows?: Address;
  /** It makes the conversation where there is none, or needs none. */
  readonly creates?: boolean;
  /** It takes effect once, however often it is sent. */
  readonly isKeyed?: boolean;
  /** The same, without a key. */
  readonly isRepeatable?: boolean;
  /** Sending it again would add it again, so its client gives up after an error. */
  readonly isSentOnce?: boolean;
  /** The errors that this version calls for. With any, it must not commit. */
  refusals?(version: Version): (ErrorCode | false | undefined)[];
  /** Errors whose rule the model does not hold. */
  readonly mayFailWith?: readonly ErrorCode[];
  /** An error that other streams allow by the time of the answer. */
  mayRefuse?(): ErrorCode | undefined;
  /** Whether it may be answered `source_changed` though it took effect: what it added has been withdrawn since. */
  hasLapsed?(): boolean;
  readonly effect?: Effect;
  /** Whether it is answered in this version without a commit. Default: only where it has no effect. */
  isIdle?(version: Version): boolean;
  check?(answer: any, outcome: Outcome): unknown;
}

/** Makes a request from the conversation as its client last saw it, or none where that offers nothing to ask. */
export type Action = (world: World, seen: Version) => Request | undefined;

/** The first candidate for which `expectFit` does not throw. With none, it throws what the last did. */
export function firstFit<Candidate>(
  candidates: readonly Candidate[],
  expectFit: (candidate: Candidate) => void,
) {
  let misfit: unknown = new Error('The answer is of a revision that was past when it was asked for.');
  for (const candidate of candidates) {
    try {
      expectFit(candidate);
      return candidate;
    } catch (error) {
      misfit = error;
    }
  }
  throw misfit;
}

/** Sends a request until it is answered, to any instance, and holds the answer against the model. */
export async function send(world: World, address: Address, request: Request) {
  const { tenant, conversationId } = address;
  const { random, scheduler, ledger } = world;
  const { operation, isKeyed, effect } = request;
  const actor = `request ${ledger.effects.size}`;
  const fields = {
    ...(!namesNoConversation.includes(operation) && { conversationId }),
    ...request.fields,
    ...(isKeyed && { idempotencyKey: actor }),
  };
  const commits: Version[] = [];
  const refusalsOf = (version: Version) =>
    version.exists || request.creates ? (request.refusals?.(version) ?? []).filter(Boolean) : ['not_found'];

  ledger.effects.set(actor, (version, events) => {
    assert(effect, `${actor} only reads, and was recorded.`);
    assert(!isKeyed || commits.every(({ chat }) => chat !== version.chat), `${actor} was recorded twice.`);
    assert.equal(version.chat.tenant, tenant, `${actor} wrote to another tenant.`);
    if (version.chat.isAt(address))
      assert.deepEqual(refusalsOf(version.chat.latest), [], `${actor} should have been refused.`);
    effect(version, events);
    commits.push(version);
  });

  async function attempt() {
    const start = scheduler.step;
    const instance = random.any(world.instances)!;
    world.note(`${actor} to ${instance.name}, as ${tenant}: ${operation} ${JSON.stringify(fields)}`);
    const answer = await instance.call(operation, fields, { tenant, actor }).catch((error: unknown) => {
      if (error instanceof TurnlogError) return error;
      throw error;
    });
    const isError = answer instanceof TurnlogError;
    const text = isError ? `${answer.code} ${answer.message}` : writeJson(answer);
    world.note(`${actor} gets ${text}`);
    world.count(`${operation} ${isError ? answer.code : 'ok'}`);
    if (hasErrorCode(answer, 'store_unavailable')) return false;

    const versions = ledger.since(address, start);
    const asked = request.shows ?? {
      tenant,
      conversationId: 'conversationId' in fields ? conversationId : '',
    };
    const leaked = wordsIn(text).filter(ledger.goneFrom(asked, start));
    assert.deepEqual(leaked, [], `${actor} got text that was erased, or is another tenant's.`);
    if (!isError) {
      const isIdle = !effect || versions.some((version) => request.isIdle?.(version));
      assert(commits.length > 0 || isIdle, `${actor} was acknowledged and never recorded.`);
      await request.check?.(JSON.parse(text), { start, versions, committed: commits.at(-1) });
    } else if (answer.code === 'source_changed' && request.hasLapsed) {
      assert(request.hasLapsed(), `${actor} was told that what it added is withdrawn, and it stands.`);
    } else if (
      answer.code !== 'not_found' ||
      !('conversationId' in fields) ||
      versions.every(({ exists }) => exists)
    ) {
      const isRepeat = isKeyed && commits.some(({ chat, at }) => at <= start && !chat.latest.isDeleted);
      assert(!isRepeat || answer.code === 'budget_too_small', `${actor} was recorded, then refused: ${text}`);
      const allowed = [
        ...versions.flatMap(refusalsOf),
        ...(request.mayFailWith ?? []),
        request.mayRefuse?.(),
      ];
      assert(allowed.includes(answer.code), `${actor} was refused for no reason: ${text}`);
    }
    return true;
  }

  async function untilAnswered() {
    for (let attempts = 1; !(await attempt()) && !request.isSentOnce; attempts++) {
      assert(attempts < maxAttempts && world.conditions.faults, `${actor} keeps failing.`);
      await scheduler.sleep(random.between(0, 100 * attempts));
    }
  }

  // A client that has grown impatient sends it again, beside the first attempt or after it.
  const repeat = (isKeyed || request.isRepeatable) && world.strikes('repeatedRequest');
  await Promise.all([untilAnswered(), repeat && scheduler.sleep(random.oneOf(0, 500)).then(untilAnswered)]);
}
