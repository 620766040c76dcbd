import { type Transport, Turnlog, type TurnlogOptions } from '#client';
import type { CallerOptions } from './options.js';

export interface RunOptions {
  /** Stop after this long, and leave the rest for the next run. Default: 15 minutes. */
  readonly timeoutMs?: number | undefined;
  /** Stops the run in the same way. */
  readonly signal?: AbortSignal | undefined;
}

export interface RunResult {
  /** False if the run was stopped first. Work that failed and waits for its next attempt is not due. */
  readonly isDone: boolean;
}

type Controls = Pick<EmbeddedTurnlog, 'as' | 'runBackgroundWork' | 'close'>;

/** The typed client, with Turnlog itself running in this process. `openTurnlog` makes one. */
export class EmbeddedTurnlog extends Turnlog {
  /** A client of this same Turnlog that calls as another tenant, actor or key. */
  readonly as: (caller: CallerOptions) => Turnlog;
  /** Does the summaries, repairs, indexing, expiry and erasures that are due, in every tenant. */
  readonly runBackgroundWork: (options?: RunOptions) => Promise<RunResult>;
  /** Waits for the calls under way, ends streams and background work, and closes the store. */
  readonly close: () => Promise<void>;

  constructor(options: TurnlogOptions, transport: Transport, controls: Controls) {
    if (!transport) throw new TypeError('Use "await openTurnlog(options)" to make an EmbeddedTurnlog.');
    super(options, transport);
    this.as = controls.as;
    this.runBackgroundWork = controls.runBackgroundWork;
    this.close = controls.close;
  }
}
