import { redactionMark } from '#contracts';
import { cancelSweep, isSameSweep, startSweep, sweepOf } from '#conversation';
import {
  type Call,
  Commits,
  Conversations,
  HandlesCommand,
  idempotent,
  keyReused,
  Ports,
} from '../core/index.js';
import { Phrase } from '../diagnosis/phrase.js';
import { findSweepLog, type SweepView, sweepView } from './sweep-log.js';
import { SweepWaits } from './sweep-waits.js';

const idBytes = 12;

/** Records a sweep. From there it is due work like any other, so it resumes after a crash. */
@HandlesCommand('startSweep', {
  // Its counts would tell whether a text is stored.
  extraScope: ({ text }) => (text === undefined ? undefined : 'read'),
})
export class StartSweepHandler {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
    private readonly waits: SweepWaits,
  ) {}

  async execute({ caller, request, signal }: Call<'startSweep'>): Promise<SweepView> {
    const { wait, idempotencyKey, ...asked } = request;
    const sweepId = this.idFor(caller.tenant, idempotencyKey);
    const { reason, text } = asked;
    const maskedReason = text === undefined ? reason : new Phrase(text).replaceIn(reason, redactionMark);
    const command = { ...asked, sweepId, maskedReason };
    const events = startSweep(command);
    const { conversation: log } = await this.commits.writeLog(
      caller,
      { id: sweepId, owner: 'sweep' },
      {
        idempotent: idempotent('startSweep', { ...asked, idempotencyKey }),
        decide: ({ exists }) => {
          if (exists) throw keyReused();
          return events;
        },
      },
    );
    // Once a sweep's text is erased, the log can no longer tell a retry from another request.
    if (!isSameSweep(sweepOf(log.state), command)) throw keyReused();
    if (wait) await this.waits.untilEnded(log, signal);
    else this.waits.startSoon(log);
    return sweepView(log);
  }

  /** A key names its sweep, so that a retry finds the stream which recorded the first request. */
  private idFor(tenant: string, idempotencyKey: string | undefined): string {
    const { store, randomBytes } = this.ports;
    const bytes =
      idempotencyKey === undefined
        ? randomBytes(idBytes)
        : store.directory.digest(tenant, `sweep ${idempotencyKey}`);
    return `swp_${bytes.toString('hex', 0, idBytes)}`;
  }
}

/** It answers once the sweep has stopped, so nothing is invalidated after that. */
@HandlesCommand('cancelSweep', {
  withoutStoredText: (answer) => ({ ...answer, reason: '', text: undefined }),
})
export class CancelSweepHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly waits: SweepWaits,
  ) {}

  async execute(call: Call<'cancelSweep'>): Promise<SweepView> {
    const log = await findSweepLog(this.conversations, call);
    await this.commits.commit(log, call.caller.actor, { decide: ({ state }) => cancelSweep(state) });
    await this.waits.untilEnded(log, call.signal);
    return sweepView(log);
  }
}
