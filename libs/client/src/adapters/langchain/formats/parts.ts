import type { Block } from './chat.js';

// Chat Completions has no place for signed thinking, item ids or LangChain's own blocks, and a field made up for them
// would reach providers. Messages that have them are stored in the `ai-sdk` format, whose `providerOptions` Turnlog
// understands, and leaves behind when it converts.

interface Options {
  readonly anthropic?: { readonly signature?: unknown; readonly redactedData?: unknown };
  readonly google?: { readonly thoughtSignature?: unknown };
  readonly openai?: {
    readonly itemId?: string | undefined;
    readonly reasoningEncryptedContent?: unknown;
    readonly phase?: unknown;
    readonly imageDetail?: unknown;
  };
  readonly langchain?: {
    /** Of a reply: the `model_provider` of the package that wrote it. */
    readonly provider?: string | undefined;
    readonly name?: string | undefined;
    /** Of a text: the block's other fields. Of a result: its `additional_kwargs`. */
    readonly fields?: Record<string, unknown>;
    /** Of a `custom` part: a block that only LangChain knows, or an item of the Responses API. */
    readonly block?: Block;
    readonly item?: Block;
    /** Of a call: the type of its Responses item, where that is no function call. */
    readonly itemType?: string;
  };
}

export type Part = { readonly type: string; readonly providerOptions?: Options | undefined } & Record<
  string,
  unknown
>;

export interface PartsMessage {
  readonly role: string;
  readonly content: string | readonly Part[];
  readonly providerOptions?: Options | undefined;
}

export function customPart(held: { block: Block } | { item: Block }): Part {
  return { type: 'custom', kind: 'langchain.block', providerOptions: { langchain: held } };
}
