import { hasRealText, loadRealText } from './real-text.js';
import { seededChat } from './seeded-text.js';

/** So many short replies are about as long as one of a model's. */
const repliesPerLongReply = 10;

function longSeededChat(seed) {
  const chat = seededChat(seed);
  const answer = () => ({
    role: 'assistant',
    content: Array.from({ length: repliesPerLongReply }, () => chat.answer().content).join('\n'),
  });
  const turns = (count) => Array.from({ length: count }, () => [chat.question(), answer()]).flat();
  return { question: chat.question, answer, turns };
}

/**
 * `short(start)` and `whole(start)` each give a source of messages, which is the same for the same `start`. In real
 * text `start` is a turn's number, so chats that must differ start far enough apart.
 */
export function loadText(folder) {
  if (hasRealText(folder)) return loadRealText(folder);
  return { short: seededChat, whole: longSeededChat, about: { kind: 'seeded' } };
}
