import { dateOf, type MessageEntry, publicId, type Tagged } from '#conversation';
import { joinChunks, mayBeChunk, type Message, OpenCalls } from '#messages';
import type { SourceCall, SourcePassage } from './summarizer.js';

interface Stored {
  readonly turn: number;
  readonly entry: MessageEntry;
  readonly message: Message;
}

/** Makes the passages and calls of a task from stored messages, which are given in order. */
export class SourceReader {
  private readonly passages: SourcePassage[] = [];
  private readonly calls: SourceCall[] = [];
  /** The latest message, or all the chunks so far of a streamed reply. */
  private pending: Stored[] = [];
  private readonly open = new OpenCalls<number>();

  constructor(private readonly state: Tagged) {}

  get sources(): { passages: SourcePassage[]; calls: SourceCall[] } {
    this.readPending();
    return { passages: this.passages, calls: this.calls };
  }

  read(stored: Stored): void {
    const { turn, message } = stored;
    if (message.isTurnScoped) return;
    const last = this.pending.at(-1);
    if (!(last?.turn === turn && mayBeChunk(last.message) && mayBeChunk(message))) this.readPending();
    this.pending.push(stored);
  }

  private readPending(): void {
    const { pending } = this;
    if (!pending[0]) return;
    this.pending = [];
    const { turn, entry } = pending[0];
    const date = dateOf(entry.sentAt);
    const whole = joinChunks(pending.map(({ message }) => message));
    for (const { role, text } of whole.cleanPassages)
      this.passages.push({ turn, date, role, speaker: role === 'tool' ? undefined : whole.speaker, text });
    for (const stored of pending) this.readTools(stored, whole);
  }

  /** Calls of one tool are answered in their order within `whole`, the reply that the message is or is a chunk of. */
  private readTools({ turn, entry, message }: Stored, whole: Message): void {
    const { calls } = this;
    const date = dateOf(entry.sentAt);
    const messageId = publicId(this.state, 'message', entry.messageId);
    for (const part of message.toolParts) {
      if (part.kind === 'call') {
        this.open.open(part.id, calls.length, whole);
        calls.push({ turn, date, messageId, name: part.name, arguments: part.arguments });
        continue;
      }
      const index = this.open.answer(part.id);
      if (index !== undefined)
        calls[index] = { ...calls[index]!, result: { messageId, text: part.text, isError: part.isError } };
    }
  }
}
