import { redactionMark, type ResponseOf, timeIfAny, timeOf, TurnlogError } from '#contracts';
import { sweepOf } from '#conversation';
import { type Caller, type Conversation, type Conversations, textSchemas } from '../core/index.js';

export type SweepView = ResponseOf<'getSweep'>;

/** The sealed part of a sweep. */
export interface SweepWords {
  readonly reason: string;
  readonly text?: string;
}

export async function findSweepLog(
  conversations: Conversations,
  { caller, request }: { caller: Caller; request: { sweepId: string } },
): Promise<Conversation> {
  const log = await conversations.findLog({ tenant: caller.tenant, id: request.sweepId, owner: 'sweep' });
  if (!log) throw new TurnlogError('not_found', 'sweepId: there is no such sweep.', { path: 'sweepId' });
  return log;
}

export async function wordsOf({ state, contents }: Conversation): Promise<SweepWords> {
  const { reasonRevision, textRevision } = sweepOf(state);
  const words =
    (await contents.readOne(textRevision))?.as(textSchemas.sweep) ??
    (await contents.readOne(reasonRevision))?.as(textSchemas.reason);
  return words ?? { reason: redactionMark };
}

export async function sweepView(log: Conversation): Promise<SweepView> {
  const { reason, text } = await wordsOf(log);
  const sweep = sweepOf(log.state);
  const { sweepId, status, action, summarizerVersion, examined, candidates, actor } = sweep;
  return {
    sweepId,
    status,
    action,
    reason,
    summarizerVersion,
    text,
    hasText: sweep.textRevision !== undefined,
    since: timeIfAny(sweep.since),
    until: timeIfAny(sweep.until),
    includeReplaced: sweep.includeReplaced ?? false,
    ...sweep.counts,
    examined,
    // Conversations come and go while it runs.
    candidates:
      status === 'running' || status === 'cancelled'
        ? candidates && Math.max(candidates, examined)
        : examined,
    actor,
    startedAt: timeOf(log.state.head.createdAt),
    endedAt: timeIfAny(sweep.endedAt),
  };
}
