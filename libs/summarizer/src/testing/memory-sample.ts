import { createHash } from 'node:crypto';
import { findMemories } from '../memories/find-memories.js';
import type { ChatMessages, longMemEval } from './shared-data.js';

type Question = ReturnType<typeof longMemEval>[number];

const seed = 'junk-1';

export function userTextsOf(messages: ChatMessages): string[] {
  return messages.filter(({ role }) => role === 'user').map(({ content }) => content);
}

/** The cues were written on the questions at even positions, and on the knowledge updates. */
function isHeldOut({ type }: Question, index: number): boolean {
  return index % 2 === 1 && type !== 'knowledge-update';
}

/**
 * A random sample of the memories in messages that only held-out questions have. Each is ranked by a hash of its
 * position, so a change to the cues replaces only the memories that it changes. `readMessages` are left out.
 */
export function sampleOfMemories(
  questions: readonly Question[],
  size: number,
  readMessages: ReadonlySet<string>,
): { position: string; text: string }[] {
  const tuning = questions.filter((question, index) => !isHeldOut(question, index));
  const seen = new Set(
    tuning.flatMap(({ sessions }) => sessions.flatMap(({ messages }) => userTextsOf(messages))),
  );
  const found: { position: string; text: string; rank: string }[] = [];
  for (const { id, sessions } of questions.filter(isHeldOut)) {
    for (const [session, { messages }] of sessions.entries()) {
      for (const [message, { role, content }] of messages.entries()) {
        if (role !== 'user' || seen.has(content)) continue;
        seen.add(content);
        if (readMessages.has(`${id}/${session}/${message}`)) continue;
        for (const { start, end } of findMemories(content)) {
          const position = `${id}/${session}/${message}/${start}-${end}`;
          const rank = createHash('sha256').update(`${seed} ${position}`).digest('hex');
          found.push({ position, text: content.slice(start, end), rank });
        }
      }
    }
  }
  return found.sort((a, b) => (a.rank < b.rank ? -1 : 1)).slice(0, size);
}
