import type { Position as LogPosition } from '@eventstore/db-client';
import type { Side } from '../../ports/recovery.js';
import type { Settings } from '../../sql/settings.js';
import { cursorOf, positionOf } from '../records/follow.js';
import type { RecordRef } from '../records/records.js';

/** Appends that come within this time share one write. */
const noteDelayMs = 50;

/** What the database knows of its log. A log that contradicts it has lost events. */
export interface Witness {
  /** The database has the keys of every record up to here. */
  readonly through: LogPosition | undefined;
  /** The last of those records. A position alone proves little, since new records can grow into it. */
  readonly record?: RecordRef | undefined;
  /** How often a loss was accepted. */
  readonly acceptances: number;
  /** Set while a loss is being accepted, to the side that is behind. */
  readonly accepting?: Side | undefined;
}

export interface Testimony {
  /** Absent until the store's first check. */
  readonly witness: Witness | undefined;
  /** The last record of a recent append, which may be later than the witness's. */
  readonly lastAppend: RecordRef | undefined;
}

/** Keeps the witness in the database's settings. */
export class Witnesses {
  private unsaved: RecordRef | undefined;
  private timer: NodeJS.Timeout | undefined;
  private saving = Promise.resolve();

  constructor(private readonly settings: Settings) {}

  async read(): Promise<Testimony> {
    const [witness, lastAppend] = await this.settings.getEach(['log_witness', 'log_last_append']);
    return {
      witness: witness === undefined ? undefined : decode(witness),
      lastAppend: lastAppend ? (JSON.parse(lastAppend) as RecordRef) : undefined,
    };
  }

  /** Of racing instances the first one wins. */
  async add(witness: Witness): Promise<Witness> {
    return decode(await this.settings.add('log_witness', encode(witness)));
  }

  /** False if another instance has changed it first. */
  advance(from: Witness, to: Witness): Promise<boolean> {
    return this.settings.replace('log_witness', encode(from), encode(to));
  }

  put(witness: Witness): Promise<void> {
    return this.settings.put('log_witness', encode(witness));
  }

  forgetAppend(): Promise<void> {
    return this.settings.put('log_last_append', '');
  }

  /** Saves it shortly, so that an append waits for no second commit. */
  noteAppend(record: RecordRef): void {
    this.unsaved = record;
    this.timer ??= setTimeout(() => void this.flush(), noteDelayMs);
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.saving = this.saving.then(async () => {
      const record = this.unsaved;
      this.unsaved = undefined;
      // Failing costs nothing lasting: the witness reaches the record as soon as the log is followed.
      if (record) await this.settings.put('log_last_append', JSON.stringify(record)).catch(() => {});
    }));
  }
}

/** The fields are in a fixed order, since `advance` compares the text. */
function encode({ through, record, acceptances, accepting }: Witness): string {
  return JSON.stringify({
    through: positionOf({ after: through, taken: 0 }),
    record,
    acceptances,
    accepting,
  });
}

function decode(text: string): Witness {
  const stored = JSON.parse(text) as Omit<Witness, 'through'> & { through?: string };
  return { ...stored, through: cursorOf(stored.through).after };
}
