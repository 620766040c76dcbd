import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import type { Role } from '#messages';
import type { Turn } from './tasks.js';

const folder = '../shared/data';

function records(file: string): any[] {
  const bytes = readFileSync(`${folder}/${file}`);
  return (file.endsWith('.gz') ? gunzipSync(bytes) : bytes)
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

function turnsOf(messages: { role: Role; content: string | null; tool_calls?: unknown }[]): Turn[] {
  const turns: Turn[number][][] = [];
  for (const { role, content, tool_calls: calls } of messages) {
    if (role === 'user') turns.push([]);
    if (role !== 'system') turns.at(-1)?.push({ role, text: content ?? '', calls: Boolean(calls) });
  }
  return turns;
}

export function airlineTurns(): Turn[] {
  return records('tau-bench.jsonl').flatMap((chat) => turnsOf(chat.messages));
}

/** The airline agent's system prompt: 6,000 characters of rules. */
export function airlinePolicy(): string {
  return records('tau-bench.jsonl')[0].messages[0].content;
}

export function friendsTurns(): Turn[] {
  return records('locomo.jsonl').flatMap((chat) =>
    turnsOf(chat.sessions.flatMap((session: any) => session.messages)),
  );
}

export function preferences(): { topic: string; preference: string }[] {
  return records('preferences.jsonl');
}

export type ChatMessages = { role: Role; content: string }[];

export function passingPreferences(): { said: string; messages: ChatMessages }[] {
  return records('passing-preferences.jsonl');
}

export function longMemEval(): {
  id: string;
  type: string;
  sessions: { sentAt: string; messages: ChatMessages; evidence: number[] }[];
}[] {
  return records('longmemeval.jsonl.gz');
}

/** Real documents and code: the start of each installed package's README, entry point and licence. */
export function pastedFiles(): string[] {
  return readdirSync('node_modules')
    .flatMap((name) => ['README.md', 'index.js', 'LICENSE'].map((file) => `node_modules/${name}/${file}`))
    .filter((path) => existsSync(path))
    .map((path) => readFileSync(path, 'utf8').slice(0, 4000));
}
