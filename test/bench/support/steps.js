import { timed } from './timing.js';

/**
 * Times one chat step for each of `turns`, which are `{ id, question, answer }`. Every other step sends the question
 * with the request for the context, and so takes two calls rather than three.
 *
 * A `system` has `append(id, messages)` and `context(id, { budget, query, messages })`, which gives a prompt's messages.
 */
export async function timeSteps(system, turns, { recall = false, ...request }) {
  const times = { append: [], context: [], threeCalls: [], twoCalls: [] };
  const promptLengths = [];
  let prompt, texts;
  for (const [index, { id, question, answer }] of turns.entries()) {
    const query = recall ? question.content : undefined;
    const append = (message) => timed(() => system.append(id, [message]));
    const context = (messages) =>
      timed(async () => (prompt = await system.context(id, { ...request, query, messages })));
    if (index % 2 === 0) {
      const [questionMs, contextMs, answerMs] = [
        await append(question),
        await context(),
        await append(answer),
      ];
      times.append.push(questionMs, answerMs);
      times.context.push(contextMs);
      times.threeCalls.push(questionMs + contextMs + answerMs);
    } else {
      times.twoCalls.push((await context([question])) + (await append(answer)));
    }
    texts = prompt.map(textOf);
    if (!texts.at(-1).endsWith(question.content)) throw new Error('A prompt does not end with the question.');
    promptLengths.push(texts.reduce((length, text) => length + text.length, 0));
  }
  return { times, promptLengths, lastPrompt: texts };
}

const textOf = ({ content }) =>
  typeof content === 'string' ? content : content.map(({ text }) => text).join('');

/** The next turns of a chat, as `timeSteps` takes them. */
export const nextTurns = (id, text, count) =>
  Array.from({ length: count }, () => ({ id, question: text.question(), answer: text.answer() }));
