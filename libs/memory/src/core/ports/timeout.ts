import type { Clock } from './ports.js';

/** The limit on a wait. It runs on a timer, so setting the clock neither ends it nor draws it out. */
export class Timeout {
  isOver = false;
  readonly cancel: () => void;

  constructor(clock: Clock, ms: number) {
    this.cancel = clock.every(ms, () => (this.isOver = true));
  }
}
