import { JsonText, writeJson } from '#contracts';
import type { History } from './formats/history.js';

/** Well under the server's limits on a line, which also bounds what it holds in memory for one. */
const perLine = { messages: 5000, characters: 2 * 1024 * 1024 };

export interface Line {
  /** How many messages of the history come before it. */
  readonly start: number;
  readonly text: string;
}

/** A history as lines of `POST /v1/imports`: one, unless it is long. */
export function* linesOf(history: History): Generator<Line> {
  const { conversationId, userId, metadata, format, messages, offset = 0 } = history;
  const times = timesOf(history);
  const line = (start: number, texts: JsonText[]): Line => {
    const end = start + texts.length;
    const sourceIds = messages.slice(start, end).map(({ sourceId }) => sourceId ?? null);
    const text = writeJson({
      conversationId,
      userId,
      metadata: start === 0 ? metadata : undefined,
      format,
      offset: offset + start,
      sentAt: times?.slice(start, end),
      sourceIds: sourceIds.some(Boolean) ? sourceIds : undefined,
      messages: texts,
    });
    return { start, text };
  };

  let texts: JsonText[] = [];
  let characters = 0;
  for (const [index, { message }] of messages.entries()) {
    const json = JsonText.of(message);
    characters += json.text.length;
    if (texts.length > 0 && (texts.length === perLine.messages || characters > perLine.characters)) {
      yield line(index - texts.length, texts);
      [texts, characters] = [[], json.text.length];
    }
    texts.push(json);
  }
  yield line(messages.length - texts.length, texts);
}

/** A message with no time of its own takes that of the one before. */
export function timesOf({ messages, startedAt }: History): string[] | undefined {
  const first = startedAt ?? messages.find(({ sentAt }) => sentAt)?.sentAt;
  if (first === undefined) return undefined;
  let latest = first;
  return messages.map(({ sentAt }) => (latest = sentAt ?? latest));
}
