import type { z } from 'zod';
import { textPart } from '../../content/entry.js';
import type { Attachment, Content, Entry, Reasoning, Vendor } from '../../content/entry.js';
import { objectsOf, type JsonObject } from '../../content/json.js';
import type { Setup } from '../../content/setup.js';
import { imageRules } from '../../tokens/image-tokens.js';
import type { ThoughtSignatures } from './thought-signatures.js';

/** What most formats agree on. A codec starts from these, and overrides those that differ. */
export const defaultTraits = {
  longestCallId: 64,
  mostCallsPerMessage: Infinity,
  /** The characters of a tool's name, as the inside of a character class. */
  toolNameCharacters: '\\w-',
  longestToolName: 64,
  /** Whether each message is a typed item with an id of its own. */
  messagesAreItems: false,
  /** Whether one reply can be stored as several messages: its items, or the chunks of its stream. */
  repliesSpanMessages: false,
  /** Whether one reply can hold both a call and its result. `Message.calls` and `results` then list neither. */
  repliesHoldResults: true,
  /** Whether the results of a reply go in one user message, ahead of whatever the user said beside them. */
  resultsInUserMessage: false,
  /** Whether the results of a reply go alone in one message, in the order of their calls, and need no ids. */
  resultsPairByPosition: false,
  resultsHoldAttachments: true,
  resultsNameTheirTool: false,
  /** Whether a call's arguments are a string, which need not hold a JSON object. */
  argumentsAreText: false,
  /** Whether a part with a thought signature must be sent as it came, even if its text is empty. */
  keepsSignedParts: false,
  /** The `type` of a text part in a user message. Undefined where parts have no type. */
  textPartType: 'text' as string | undefined,
  /** Whether a part may have a `kind`, which is a provider's name, a dot and a type. */
  partsHaveKinds: false,
  /** The fields of a response that apps store with its message, and that a request refuses. */
  responseFields: [] as readonly string[],
  /** What an image costs where the model is unknown. */
  imageRule: imageRules.openai,
  /** The tokens that the provider adds to a prompt with tools, where the model is unknown. */
  toolPromptTokens: 0,
};

export type FormatTraits = Readonly<typeof defaultTraits>;

/** How a format marks the breakpoints of its provider's prompt cache. */
export interface CacheMarks {
  /** How many marks the messages may have beside these tool definitions, given as JSON text. */
  allowedBeside(tools: string | undefined): number;
  countIn(messageJson: string): number;
  readonly addTo: (message: JsonObject) => JsonObject;
  readonly removeFrom: (message: JsonObject) => JsonObject;
}

/** How to reach the parts of a message, where apps store each chunk of a streamed reply as one. */
export interface Chunks {
  readonly partsIn: (message: JsonObject) => JsonObject[];
  readonly withParts: (message: JsonObject, parts: readonly JsonObject[]) => JsonObject;
  readonly isThought: (part: JsonObject) => boolean;
}

/** One end of a call that the provider runs itself. */
export interface HostedLink {
  readonly id: string;
  readonly isResult: boolean;
}

/** All that Turnlog knows about one format. Code outside `formats/` asks the codec, and never tests a format's name. */
export interface Codec extends FormatTraits {
  readonly schema: z.ZodType;
  /** Absent where the provider caches without marks. */
  readonly cacheMarks?: CacheMarks;
  readonly chunks?: Chunks;
  /** Absent in Gemini's own format, whose parts are read with their signatures, and where there is no place for them. */
  readonly thoughtSignatures?: ThoughtSignatures;
  /** The provider options that make a model drop thinking whose prefix has changed, and not refuse the request. */
  readonly changedPrefixOptions?: JsonObject;
  /** Reads a message that passed the schema. */
  read(message: JsonObject): Entry[];
  /** Writes an entry whose sources are all of this format, and whose other parts it carries. */
  write(entry: Entry): object[];
  /** Present where instructions go in a `system` field beside the messages. Gives that field's JSON text. */
  writeSystem?(instructions: readonly Entry[]): string | undefined;
  /** Writes an attachment from another format, for a user message or a result. Undefined where it cannot. */
  writeAttachment(attachment: Attachment): object | undefined;
  /** Whether an attachment of this format may stay in a reply. By default none may. */
  keepsInReply?(attachment: Attachment): boolean;
  /** Whether an attachment may stay in a result, although `resultsHoldAttachments` is false, given the model's rule. */
  keepsInResult?(attachment: Attachment, mediaInResults: boolean | undefined): boolean;
  /** Whether a model of that vendor accepts this reasoning. A `source` is of this format. */
  carriesReasoning(reasoning: Reasoning, modelVendor: Vendor | undefined): boolean;
  /** Whether a prompt must start and end with a user message, and have no system message in between. */
  hasStrictRoles?(modelVendor: Vendor | undefined): boolean;
  /** Present where a system message can change the model's tools or effort. Writes one that does only that. */
  writeSetup?(setup: Setup): JsonObject;
  /** Whether a system message of only text also stays among the others, for a Claude model that takes it there. */
  readonly keepsPlainSystemInPlace?: boolean;
  /** The call that an opaque part of a reply makes or answers. */
  hostedLinkOf?(part: JsonObject): HostedLink | undefined;
  /**
   * The message with only the fields that a request allows, or itself when it has no others. `isForMaker` is false for a
   * model of another vendor than the format's, whose server may need fields of its own.
   */
  forRequest?(message: JsonObject, isForMaker: boolean): JsonObject;
  /** A quick test of a message's JSON text. Where it is false, `forRequest` would change nothing. */
  mayHaveRefusedFields?(json: string): boolean;
  /** Whose API this format is, if it is one vendor's. */
  readonly maker?: Vendor;
  /** Whether a stored message has a shape that the codec reads but never writes. */
  isInputOnly?(messageJson: string): boolean;
}

/** Reads content that is either a string or a list of parts. */
export function contentReader(readPart: (part: JsonObject) => Content): (value: unknown) => Content[] {
  return (value) => {
    if (typeof value !== 'string') return objectsOf(value).map(readPart);
    return value === '' ? [] : [textPart(value)];
  };
}

/** Stored JSON goes back to its provider as the provider's own type, with whatever fields it had. */
export function asSent<T>(source: JsonObject): T {
  return source as T;
}
