import fc from 'fast-check';
import { formats, strategies, TurnlogError } from '#contracts';
import { isValid, rewind } from '#conversation';
import { restoreMessage } from '#messages';
import { messagesIn } from '../../libs/messages/src/testing/arbitraries.js';
import { chatCalls, chatResult, user } from '../../libs/messages/src/testing/samples.js';
import type { Chat, Request } from './chat.js';
import { plainTurn, prose, said } from './chatter.js';

type Step = (chat: Chat) => unknown;

export const upTo = (max: number) => fc.nat({ max });
const maybe = <Value>(value: fc.Arbitrary<Value>) => fc.option(value, { nil: undefined, freq: 2 });
const turnAt = (chat: Chat, seed: number) => 1 + (seed % Math.max(1, chat.state.head.latestTurn));

export function step<Values extends unknown[]>(
  name: string,
  values: { [Place in keyof Values]: fc.Arbitrary<Values[Place]> },
  act: (chat: Chat, ...values: Values) => unknown,
): fc.Arbitrary<Step> {
  return fc.tuple<Values>(...values).map((own) =>
    Object.assign((chat: Chat) => act(chat, ...own), {
      [fc.toStringMethod]: () => `${name} ${fc.stringify(own)}`,
    }),
  );
}

export const steps = fc.oneof(
  step('talk', [upTo(25), upTo(200)], (chat, turns, tokens) => {
    for (let seed = 0; seed <= turns; seed++) chat.append(plainTurn(seed, tokens));
  }),
  step('untidy', [fc.array(messagesIn('mixed'), { maxLength: 6 })], (chat, messages) => {
    for (const message of messages) unlessRefused(() => chat.appendParsed([message]));
  }),
  step('calls', [upTo(25), upTo(600)], (chat, calls, tokens) => {
    for (let n = 0; n <= calls; n++)
      chat.append([chatCalls(`c${n % 7}`), chatResult(`c${n % 7}`, prose(tokens, n))]);
  }),
  step('ask', [upTo(400)], (chat, tokens) => chat.append([user(prose(tokens, 77))])),
  step('rule', [upTo(99)], (chat, n) => chat.append(said(`Never spend over $${n}.`))),
  step('compact', [], (chat) => chat.compact()),
  step('pin', [upTo(60)], (chat, tokens) => chat.pin(prose(tokens, 5))),
  step('edit', [upTo(99)], (chat, at) => chat.edit(turnAt(chat, at), plainTurn(at))),
  step('rewind', [upTo(99)], (chat, at) => chat.apply(rewind(chat.state, { toTurn: turnAt(chat, at) }))),
  step('redact', [upTo(99)], (chat, at) => chat.redact(turnAt(chat, at))),
  step('publish', [upTo(99), upTo(99), upTo(300), upTo(7)], (chat, a, b, tokens, bits) => {
    const [first, last] = [turnAt(chat, a), turnAt(chat, b)].sort((x, y) => x - y);
    const inputs = chat.state.summaries
      .all()
      .filter((own, index) => isValid(own) && (bits >> (index % 5)) & 1);
    if (chat.state.transcript.hasReadable(first!, last!))
      chat.publish(first!, last!, prose(tokens, a), inputs);
  }),
  step('invalidate', [upTo(99)], (chat, at) => {
    const all = chat.state.summaries.all();
    if (all.length > 0) chat.invalidate(all[at % all.length]!);
  }),
);

export const requests: fc.Arbitrary<Request> = fc.record({
  budget: fc.oneof(fc.integer({ min: 1, max: 400 }), fc.integer({ min: 400, max: 6000 })),
  strategy: fc.constantFrom(...strategies, 'hybrid'),
  keepTurns: fc.integer({ min: 1, max: 12 }),
  format: fc.constantFrom(...formats),
  model: maybe(fc.constantFrom('gpt-4o', 'claude-sonnet-4-5', 'claude-fable-5-1', 'llama-3')),
  cacheBreakpoints: fc.boolean(),
  instructions: maybe(fc.constantFrom('', 'Quote prices in euros.')),
  tools: maybe(fc.constant('[{"name":"lookup"}]')),
  documents: maybe(
    fc.array(
      upTo(200).map((tokens) => ({ id: 'doc', text: prose(tokens) })),
      { maxLength: 2 },
    ),
  ),
  recall: maybe(fc.record({ turns: fc.array(upTo(60), { maxLength: 30 }) })),
});

export function unlessRefused(act: () => unknown) {
  try {
    return act();
  } catch (error) {
    if (error instanceof TurnlogError) return undefined;
    throw error;
  }
}

/** As another process would read them, so that nothing memoized can answer. */
export function readAnew(chat: Chat, revisions: number[]) {
  return new Map(
    Array.from(chat.fetch(revisions), ([revision, own]) => [
      revision,
      own.kind === 'message'
        ? { ...own, message: restoreMessage(own.message.format, own.message.json) }
        : structuredClone(own),
    ]),
  );
}
