import type { z } from 'zod';
import type { PromptContent } from '#context';
import { entryOf, type Recorded } from '#conversation';
import { type Message, restoreMessage } from '#messages';

export type MessageEvent = Recorded<'MessageAppended' | 'MessageEdited'>;

export function isMessageEvent(event: Recorded): event is MessageEvent {
  return event.type === 'MessageAppended' || event.type === 'MessageEdited';
}

/** An event whose content is a message in some format, which an erasure must mask as one. */
export type MessageHolder = MessageEvent | Recorded<'UiCopySaved'>;

export function holdsMessage(event: Recorded): event is MessageHolder {
  return isMessageEvent(event) || event.type === 'UiCopySaved';
}

/** The plain text of one event, or of the masked copy that stands in for it. */
export class Content {
  /** A pin or a summary as prompts take it. The caches of prompts are keyed by this object, so it is made once. */
  asNote?: PromptContent;
  /** For `ContentCache` only. */
  lastUse = 0;
  private parsed?: { readonly schema: z.ZodType; readonly value: unknown };
  private restored?: Extract<PromptContent, { kind: 'message' }>;
  private uiCopy?: Message;

  constructor(
    readonly event: Recorded,
    readonly json: string,
    /** The key that sealed it, as latin1 text, which is smaller to keep than a buffer. */
    readonly key: string,
    /** The event that stores this text: `event` itself, or the `ContentMasked` that replaced its text. */
    readonly holder: Recorded = event,
  ) {}

  get isMasked(): boolean {
    return this.holder.revision !== this.event.revision;
  }

  get asMessage(): NonNullable<Content['restored']> {
    if (this.restored) return this.restored;
    const { event, holder } = this;
    if (!isMessageEvent(event)) throw new TypeError(`Event ${event.revision} is no message.`);
    const tokens = holder.type === 'ContentMasked' ? holder.data.tokens : undefined;
    const entry = tokens === undefined ? entryOf(event) : { ...entryOf(event), tokens };
    const message = restoreMessage(entry.format, this.json, entry.tokens);
    return (this.restored = { kind: 'message', turn: event.data.turn, entry, message });
  }

  /** The message of any event that `holdsMessage`. */
  get message(): Message {
    const { event } = this;
    if (event.type !== 'UiCopySaved') return this.asMessage.message;
    return (this.uiCopy ??= restoreMessage(event.data.format, this.json));
  }

  as<Value>(schema: z.ZodType<Value>): Value {
    if (this.parsed?.schema !== schema) this.parsed = { schema, value: schema.parse(JSON.parse(this.json)) };
    return this.parsed.value as Value;
  }
}

export type Contents = ReadonlyMap<number, Content>;
