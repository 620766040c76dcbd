import type { Task } from '#threads';
import type { Indexed } from '../ranking/match.js';
import type { SearchedMessage } from '../text.js';
import { Segment } from './segment.js';
import { termsOf } from './terms.js';

export interface MessageToIndex extends Indexed {
  readonly message: SearchedMessage;
  readonly sentAt: number;
}

/** Gives the bytes of the segment that holds the messages. */
export const segmentTask: Task<readonly MessageToIndex[], Uint8Array> = {
  name: 'segment',
  pool: 'requests',
  run: (messages) =>
    Segment.of(
      messages.map(({ message, sentAt, ...indexed }) => ({ ...indexed, ...termsOf(message, sentAt) })),
    ).bytes,
};
