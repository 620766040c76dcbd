import { mayBeChunk } from '../chunks.js';
import { codecs } from '../formats/codecs.js';
import type { Message } from '../message.js';
import { OpenCalls } from '../content/open-calls.js';

/** Whether two neighbours are pieces of one reply, or the second is an answer to the first that has no call id. */
function continues(previous: Message, next: Message): boolean {
  if (next.role === 'tool') return next.results.length === 0;
  if (previous.role !== 'assistant' || next.role !== 'assistant') return false;
  const last = previous.entries.at(-1)?.parts.at(-1)?.kind;
  if (last === 'reasoning') return true;
  if (previous.format !== next.format || !codecs[next.format].repliesSpanMessages) return false;
  if (mayBeChunk(next)) return true;
  const first = next.entries[0]?.parts[0]?.kind;
  return last !== 'text' || (first !== 'text' && first !== 'reasoning');
}

/**
 * Splits a turn's messages into the units that are sent whole or not at all: a reply with its reasoning,
 * its calls and all their results, or a message on its own. They are ordered by their first message, so a
 * late result is with its call. Any of them, joined in that order, make a valid turn.
 */
export function exchangesOf<T extends { readonly message: Message }>(messages: readonly T[]): T[][] {
  // A union-find structure, in which the root of each exchange is its first message.
  const parents: number[] = [];
  const rootOf = (index: number): number => {
    let at = index;
    while (parents[at] !== at) at = parents[at] = parents[parents[at]!]!;
    return at;
  };
  const join = (a: number, b: number): void => {
    const [first, second] = [rootOf(a), rootOf(b)];
    parents[Math.max(first, second)] = Math.min(first, second);
  };

  let open: OpenCalls<number> | undefined;
  messages.forEach(({ message }, index) => {
    parents.push(index);
    if (index > 0 && continues(messages[index - 1]!.message, message)) join(index - 1, index);
    for (const id of message.results) join(open?.answer(id) ?? index, index);
    for (const id of message.calls) (open ??= new OpenCalls()).open(id, index, index);
  });

  const exchanges: T[][] = [];
  const places: number[] = [];
  messages.forEach((message, index) => {
    const root = rootOf(index);
    places.push(exchanges.length);
    if (root === index) exchanges.push([message]);
    else exchanges[places[root]!]!.push(message);
  });
  return exchanges;
}
