import type { Turn } from '#conversation';
import { SourceReader, type SummaryTask } from '#summarizer';
import { type Conversation, scanMessages } from '../core/index.js';

/** The text and the tool calls of some turns, as a summarizer takes them. */
export async function readSources(
  conversation: Conversation,
  turns: Iterable<Turn>,
): Promise<Pick<SummaryTask, 'passages' | 'calls'>> {
  const reader = new SourceReader(conversation.state);
  for await (const message of scanMessages(conversation, turns)) reader.read(message);
  return reader.sources;
}
