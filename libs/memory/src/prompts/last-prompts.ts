import { Injectable } from '@nestjs/common';
import { inputTextLength, KnownLayouts, PrefixRenderer, type PromptContent, type PromptPlan } from '#context';
import { RepeatedJson } from '#contracts';
import type { ConversationState } from '#conversation';
import {
  type BoundedCache,
  Caches,
  type Content,
  type Contents,
  type Conversation,
  contentBytesOf,
} from '../core/index.js';
import { DigestInput } from '../receipts/prompt-digest.js';
import { promptContents } from './prompt-contents.js';

/** Beside its content, a text is held as the digest's bytes, with room to grow, and as the answer's parsed value. */
const copies = 3;
const emptyBytes = 10_000;
/** Once it holds this many times the texts that a plan names, the others are dropped. */
const surplus = 1.25;

/** The text of some events, as it is stored and as assembly takes it. */
class Texts {
  readonly stored = new Map<number, Content>();
  readonly converted = new Map<number, PromptContent>();
  bytes = 0;

  add(state: ConversationState, contents: Contents): void {
    for (const [revision, converted] of promptContents(state, contents)) {
      if (this.stored.has(revision)) continue;
      const content = contents.get(revision)!;
      this.stored.set(revision, content);
      this.converted.set(revision, converted);
      this.bytes += contentBytesOf(content) + copies * content.json.length;
    }
  }
}

/** What each stage made of a conversation's last prompt, so that the next one pays only for what is new. */
export class LastPrompt {
  readonly renderer = new PrefixRenderer();
  readonly digestInput = new DigestInput();
  /** Whether it may hold text of another conversation. */
  borrows = false;
  /** The most that it has held, since the digest's buffers never shrink. */
  bytes = emptyBytes;
  private texts = new Texts();
  private answered: readonly RepeatedJson[] = [];

  /** It is valid until earlier history changes: until then, the text at each revision stays the same. */
  constructor(readonly amendedRevision: number) {}

  /** At least the text that the plan names. Only what the last prompt lacked is read. */
  async read(
    state: ConversationState,
    { revisions, inputs }: PromptPlan,
    read: (revisions: readonly number[]) => Promise<Contents>,
  ): Promise<Texts> {
    if (this.texts.stored.size > surplus * revisions.length) this.keepOnly(state, revisions);
    // A concurrent prompt may replace `this.texts`.
    const { texts } = this;
    texts.add(state, await read(revisions.filter((revision) => !texts.stored.has(revision))));
    this.grewTo(texts.bytes + (2 + copies) * inputTextLength(inputs));
    return texts;
  }

  /** The messages for an answer. One that has kept its place keeps its object, and so is not parsed again. */
  answer(messages: readonly string[]): readonly RepeatedJson[] {
    // This also covers the text that is borrowed from other conversations.
    this.grewTo((2 + copies) * messages.reduce((length, json) => length + json.length, 0));
    return (this.answered = messages.map((json, index) => {
      const known = this.answered[index];
      return known?.text === json ? known : new RepeatedJson(json);
    }));
  }

  private grewTo(bytes: number): void {
    this.bytes = Math.max(this.bytes, emptyBytes + bytes);
  }

  private keepOnly(state: ConversationState, revisions: readonly number[]): void {
    const needed = new Set(revisions);
    const contents = new Map([...this.texts.stored].filter(([revision]) => needed.has(revision)));
    this.texts = new Texts();
    this.texts.add(state, contents);
  }
}

/** The last prompt of each active conversation. */
@Injectable()
export class LastPrompts {
  private readonly byStream: BoundedCache<number, LastPrompt>;
  private readonly knownLayouts: BoundedCache<number, KnownLayouts>;

  constructor(caches: Caches) {
    this.knownLayouts = caches.withoutText({ share: 1 / 16, bytesOf: ({ bytes }) => bytes });
    this.byStream = caches.withPlainText({ share: 3 / 4, bytesOf: ({ bytes }) => bytes });
    caches.onErasure(() => {
      const borrowers = [...this.byStream.keys()].filter((streamId) => this.byStream.peek(streamId)?.borrows);
      for (const streamId of borrowers) this.byStream.delete(streamId);
    });
  }

  /** An empty one is cached at once, so that an erasure during the prompt drops what the prompt adds to it. */
  of({ streams, state: { head } }: Conversation): LastPrompt {
    let last = this.byStream.get(streams.events.id);
    if (last?.amendedRevision !== head.amendedRevision)
      this.byStream.set(streams.events.id, (last = new LastPrompt(head.amendedRevision)));
    return last;
  }

  knownLayoutsOf({ streams }: Conversation): KnownLayouts {
    return this.knownLayouts.get(streams.events.id) ?? new KnownLayouts();
  }

  /** Call it after assembly, which adds to them. */
  keepKnownLayouts({ streams }: Conversation, knownLayouts: KnownLayouts): void {
    this.knownLayouts.set(streams.events.id, knownLayouts);
  }

  weighAgain({ streams }: Conversation, last: LastPrompt): void {
    this.byStream.weighAgain(streams.events.id, last);
  }
}
