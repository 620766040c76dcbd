import { LRUCache } from 'lru-cache';
import type { Message } from './message.js';

/** A text is held as the key, as JSON, and as both again in a rendering, beside the objects around them. */
const copies = 4;
const overheadBytes = 1400;

/** What was derived from one text: the message that it makes in each role, or its count as tools in each encoding. */
interface Derived {
  system?: Message;
  user?: Message;
  toolTokens?: Record<string, number>;
}

/** The same instructions, notes and tool definitions come back in prompt after prompt. */
export class TextCache extends LRUCache<string, Derived> {
  constructor(maxBytes: number) {
    super({
      maxSize: Math.max(1, maxBytes),
      sizeCalculation: (_, text) => overheadBytes + copies * text.length,
    });
  }

  derivedFrom(text: string): Derived {
    let derived = this.get(text);
    if (!derived) this.set(text, (derived = {}));
    return derived;
  }
}
