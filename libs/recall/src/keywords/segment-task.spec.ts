import { expect, it } from 'vitest';
import { runOnThread } from '#threads';
import { Segment } from './segment.js';
import { segmentTask } from './segment-task.js';
import { termOf } from './terms.js';

it('builds the same segment on a worker thread', async () => {
  const texts = ['I moved to Lisbon.', `${'Die Katze ist im Haus. '.repeat(1000)} Lisbon`, 'Thanks!'];
  const messages = texts.map((text, index) => ({
    revision: index + 2,
    holder: index + 2,
    turn: index + 1,
    sentAt: 0,
    message: {
      cleanPassages: [{ role: 'user', text }],
      isTurnScoped: false,
      role: 'user',
      speaker: 'Ana',
    } as const,
  }));
  const bytes = await runOnThread(segmentTask, messages);
  expect(bytes).toEqual(segmentTask.run(messages));
  expect(new Segment(bytes).messagesWith(termOf('lisbon'))).toBe(2);
});
