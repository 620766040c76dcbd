import { existsSync, readFileSync } from 'node:fs';
import { Chat } from './chat.js';

const folder = '../shared/data';

export const hasSharedData = existsSync(folder);

export function records(file: string): any[] {
  const lines = readFileSync(`${folder}/${file}`, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

function turnsOf(messages: any[]): unknown[][] {
  const turns: unknown[][] = [];
  for (const message of messages) {
    if (message.role === 'user') turns.push([]);
    if (message.role !== 'system') turns.at(-1)?.push(message);
  }
  return turns;
}

export const airlineTurns = () => records('tau-bench.jsonl').flatMap((chat) => turnsOf(chat.messages));

export const friendsTurns = () =>
  records('locomo.jsonl').flatMap((chat) => turnsOf(chat.sessions.flatMap((own: any) => own.messages)));

const nouns = 'river,market,garden,engine,letter,bridge,harbor,museum,valley,tower,forest,station,kitchen';
const verbs = 'faces,follows,shades,joins,feeds,hides,borders';

/** Plain sentences of about `tokens` tokens, which differ with the seed and state no rule. */
export function prose(tokens: number, seed = 0): string {
  const pick = (list: string, at: number) => list.split(',').at(at % list.split(',').length);
  return Array.from({ length: Math.max(1, Math.round(tokens / 8)) }, (_, index) => {
    const at = seed * 31 + index * 7;
    return `The ${pick(nouns, at)} ${pick(verbs, at + seed)} ${pick(nouns, at * 5 + index)} number ${at % 997}.`;
  }).join(' ');
}

/** A question and its answer, of about `tokens` tokens together. */
export function plainTurn(seed: number, tokens = 60): unknown[] {
  return [
    { role: 'user', content: prose((tokens - 8) / 3, seed) },
    { role: 'assistant', content: prose(((tokens - 8) * 2) / 3, seed + 500) },
  ];
}

export function plainTurns(count: number, tokens = 60): unknown[][] {
  return Array.from({ length: count }, (_, seed) => plainTurn(seed, tokens));
}

export function said(text: string): unknown[] {
  return [
    { role: 'user', content: text },
    { role: 'assistant', content: 'Understood.' },
  ];
}

/** With every summary that is due. */
export function chatOf(turns: readonly unknown[][], chat = new Chat()): Promise<Chat> {
  for (const turn of turns) chat.append(turn);
  return chat.compact();
}
