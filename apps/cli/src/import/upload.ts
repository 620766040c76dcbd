import { type Answer, ConnectionError, type Turnlog } from '#client';
import { hasErrorCode } from '#contracts';
import type { History } from './formats/history.js';
import { type Line, linesOf } from './lines.js';

/** Requests stay small, so that they never reach a reverse proxy's limits on size and time. */
const perRequest = { lines: 200, characters: 1024 * 1024 };

const overLimit = "is over the server's limit on the size of a request.";

export interface Imported {
  readonly conversationId: string;
  readonly turns: number;
  readonly messages: number;
  /** The messages that were new. */
  readonly added: number;
}

export type Outcome = Imported | { readonly reason: string };

interface PendingLine {
  readonly text: string;
  readonly onOutcome: (outcome: Outcome) => void;
}

/** Sends histories in order, several to a request, and reads on while a request is under way. */
export class Upload {
  private batch: PendingLine[] = [];
  private characters = 0;
  private inFlight: Promise<void> = Promise.resolve();

  constructor(private readonly turnlog: Turnlog) {}

  /** Resolves once there is room for another. `onOutcome` is called by the time that `finish` resolves. */
  async add(history: History, onOutcome: (outcome: Outcome) => void): Promise<void> {
    const [first, second] = linesOf(history);
    if (second || !first) {
      await this.finish();
      return onOutcome(await sendHistory(this.turnlog, history));
    }
    this.batch.push({ text: first.text, onOutcome });
    this.characters += first.text.length;
    if (this.batch.length === perRequest.lines || this.characters >= perRequest.characters)
      await this.flush();
  }

  async finish(): Promise<void> {
    await this.flush();
    await this.inFlight;
  }

  private async flush(): Promise<void> {
    await this.inFlight;
    const { batch } = this;
    if (batch.length === 0) return;
    [this.batch, this.characters] = [[], 0];
    this.inFlight = send(this.turnlog, batch);
    // Its failure is thrown by the next call that waits for it.
    this.inFlight.catch(() => {});
  }
}

/** Sends one line at a time. After a refused line, the next could otherwise continue another chat with the same id. */
export async function sendHistory(turnlog: Turnlog, history: History): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  let total: Imported = { conversationId: '', turns: 0, messages: 0, added: 0 };
  for (const line of linesOf(history)) {
    await send(turnlog, [{ text: line.text, onOutcome: (outcome) => outcomes.push(outcome) }]);
    const outcome = outcomes.pop()!;
    if ('reason' in outcome) return { reason: withIndexInHistory(outcome.reason, line) };
    total = { ...outcome, added: total.added + outcome.added };
  }
  return total;
}

function withIndexInHistory(reason: string, { start }: Line): string {
  if (start === 0) return reason;
  const placed = reason.replace(
    /^(\w+)\[(\d+)]/,
    (_, list: string, at: string) => `${list}[${start + Number(at)}]`,
  );
  return `${placed} The first ${start} messages are imported.`;
}

/** A line over the server's limit ends its request, so those after it go in another. */
async function send(turnlog: Turnlog, lines: readonly PendingLine[]): Promise<void> {
  for (let answered = 0; answered < lines.length;) {
    const before = answered;
    try {
      const rest = lines.slice(answered).map(({ text }) => text);
      for await (const result of turnlog.importConversations({ lines: rest }))
        lines[answered++]?.onOutcome(outcomeOf(result));
    } catch (error) {
      if (!hasErrorCode(error, 'too_large')) throw error;
      lines[answered++]?.onOutcome({ reason: overLimit });
    }
    if (answered === before)
      throw new ConnectionError('interrupted', `Turnlog at ${turnlog.url} ended the import early.`);
  }
}

function outcomeOf(result: Answer<'importConversations'>): Outcome {
  const { conversationId = '', turns = 0, messages = 0, added = 0, error } = result;
  if (error?.code === 'too_large' && error.path?.startsWith('line')) return { reason: overLimit };
  return error ? { reason: error.detail } : { conversationId, turns, messages, added };
}
