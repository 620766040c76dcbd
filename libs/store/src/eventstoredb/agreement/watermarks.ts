import type { Position as LogPosition } from '@eventstore/db-client';
import type { Side } from '../../ports/recovery.js';
import type { Settings } from '../../sql/settings.js';
import { cursorOf, positionOf } from '../records/follow.js';
import type { RecordRef } from '../records/records.js';

/** Appends that come within this time share one write. */
const noteDelayMs = 50;

/** How far the database has verified its log. A log that does not reach this far has lost events. */
export interface Watermark {
  /** The database has the keys of every record up to here. */
  readonly through: LogPosition | undefined;
  /** The last of those records. A position alone proves little, since new records can grow into it. */
  readonly record?: RecordRef | undefined;
  /** How often a loss was accepted. */
  readonly acceptances: number;
  /** Set while a loss is being accepted, to the side that is behind. */
  readonly accepting?: Side | undefined;
}

/** Keeps the watermark in the database's settings. */
export class Watermarks {
  private unsaved: RecordRef | undefined;
  private timer: NodeJS.Timeout | undefined;
  private saving = Promise.resolve();

  constructor(private readonly settings: Settings) {}

  /** There is no watermark until the store's first check. `lastAppend` is a recent record, which may be past it. */
  async read(): Promise<{ watermark: Watermark | undefined; lastAppend: RecordRef | undefined }> {
    const [watermark, lastAppend] = await this.settings.getEach(['log_witness', 'log_last_append']);
    return {
      watermark: watermark === undefined ? undefined : decode(watermark),
      lastAppend: lastAppend ? (JSON.parse(lastAppend) as RecordRef) : undefined,
    };
  }

  /** Of racing instances the first one wins. */
  async add(watermark: Watermark): Promise<Watermark> {
    return decode(await this.settings.add('log_witness', encode(watermark)));
  }

  /** False if another instance has changed it first. */
  advance(from: Watermark, to: Watermark): Promise<boolean> {
    return this.settings.replace('log_witness', encode(from), encode(to));
  }

  put(watermark: Watermark): Promise<void> {
    return this.settings.put('log_witness', encode(watermark));
  }

  forgetAppend(): Promise<void> {
    return this.settings.put('log_last_append', '');
  }

  /** Saves the record shortly, so that an append waits for no second commit. */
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
      // A failure is harmless: the watermark reaches the record as soon as the log is followed.
      if (record) await this.settings.put('log_last_append', JSON.stringify(record)).catch(() => {});
    }));
  }
}

/** The fields are in a fixed order, since `advance` compares the text. */
function encode({ through, record, acceptances, accepting }: Watermark): string {
  const position = positionOf({ after: through, taken: 0 });
  return JSON.stringify({ through: position, record, acceptances, accepting });
}

function decode(text: string): Watermark {
  const stored = JSON.parse(text) as Omit<Watermark, 'through'> & { through?: string };
  return { ...stored, through: cursorOf(stored.through).after };
}
