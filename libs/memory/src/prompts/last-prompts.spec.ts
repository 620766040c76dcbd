import { expect, it } from 'vitest';
import { initialState } from '#conversation';
import { LastPrompt } from './last-prompts.js';

const read = (last: LastPrompt, inputs: object) =>
  last.read(initialState(), { revisions: [], inputs } as never, async () => new Map());
const large = 'a'.repeat(400_000);

it('still weighs a large document after a prompt without it, since its buffer stays', async () => {
  const last = new LastPrompt(0);
  await read(last, { documents: [{ id: 'a', text: large }] });
  await read(last, {});
  last.answer(['{}']);
  expect(last.bytes).toBeGreaterThan(2 * large.length);
});

it("weighs text that is not the conversation's own", () => {
  const last = new LastPrompt(0);
  last.answer([JSON.stringify({ role: 'user', content: large })]);
  expect(last.bytes).toBeGreaterThan(2 * large.length);
});
