import { dateOf, type MessageEntry, publicId, type Tagged } from '#conversation';
import { type Message, OpenCalls } from '#messages';
import type { SourceCall, SourcePassage } from './summarizer.js';

/** Makes the passages and calls of a task from stored messages, which are given in order. */
export class SourceReader {
  readonly sources = { passages: [] as SourcePassage[], calls: [] as SourceCall[] };
  private readonly open = new OpenCalls<number>();

  constructor(private readonly state: Tagged) {}

  read({ turn, entry, message }: { turn: number; entry: MessageEntry; message: Message }): void {
    if (message.isTurnScoped) return;
    const { passages, calls } = this.sources;
    const date = dateOf(entry.sentAt);
    const messageId = publicId(this.state, 'message', entry.messageId);
    for (const { role, text } of message.cleanPassages)
      passages.push({ turn, date, role, speaker: role === 'tool' ? undefined : message.speaker, text });
    for (const part of message.toolParts) {
      if (part.kind === 'call') {
        this.open.open(part.id, calls.length, message);
        calls.push({ turn, date, messageId, name: part.name, arguments: part.arguments });
        continue;
      }
      const index = this.open.answer(part.id);
      if (index !== undefined)
        calls[index] = { ...calls[index]!, result: { messageId, text: part.text, isError: part.isError } };
    }
  }
}
