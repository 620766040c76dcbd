import type { JsonObject } from './json.js';
import type { Setup } from './setup.js';

export type Role = 'system' | 'user' | 'assistant' | 'tool';

/** Whose signatures and file ids these are. No other vendor accepts them. */
export type Vendor = (typeof vendors)[number];
export const vendors = ['openai', 'anthropic', 'google', 'other'] as const;

interface Sourced {
  /** The JSON that this was read from. It is written back in place of anything built anew. */
  readonly source?: JsonObject;
  /** The fields of `source` that Turnlog does not know. They are passed on, so they are counted. */
  readonly extra?: JsonObject;
  /** Gemini's encrypted thinking, which it attaches to any part of a reply and wants back on that part. */
  readonly thoughtSignature?: string;
}

interface Paired {
  /** A call's own id, or its tool's name where it has none. */
  readonly id: string;
  /** The tool's name as it was stored, in a format that pairs a result with its call by name and order. */
  readonly pairsBy?: string;
}

interface Linked extends Sourced {
  /** The id of an OpenAI Responses item, which ties it to the reasoning before it. */
  readonly itemId?: string;
}

export interface Text extends Linked {
  readonly kind: 'text';
  readonly text: string;
}

export interface Attachment extends Sourced {
  readonly kind: 'attachment';
  readonly medium: 'image' | 'audio' | 'file';
  readonly mediaType?: string;
  readonly name?: string;
  readonly base64?: string;
  readonly url?: string;
  readonly file?: { readonly vendor: Vendor; readonly id: string };
  /** The content of a plain-text document. */
  readonly text?: string;
  readonly detail?: string;
}

export interface Reasoning extends Linked {
  readonly kind: 'reasoning';
  readonly text: string;
  readonly vendor?: Vendor;
  readonly signature?: string;
  readonly encrypted?: string;
}

export interface Call extends Linked, Paired {
  readonly kind: 'call';
  readonly name: string;
  /** JSON text, unless the model wrote it badly. */
  readonly arguments: string;
  /** The provider's type for a call that is no ordinary function call. Its result must have the same dialect. */
  readonly dialect?: string;
}

export interface Result extends Sourced, Paired {
  readonly kind: 'result';
  readonly name?: string;
  readonly content: readonly Content[];
  readonly isError?: boolean;
  readonly dialect?: string;
}

/** An AI SDK request to approve a call, or the answer to one, which has no `callId`. */
export interface Approval extends Sourced {
  readonly kind: 'approval';
  readonly approvalId: string;
  readonly callId?: string;
  readonly source: JsonObject;
}

/** What only its own format understands: a hosted tool, a part of an unknown type, Anthropic's compaction. */
export interface Opaque extends Sourced {
  readonly kind: 'opaque' | 'compaction';
  readonly source: JsonObject;
}

export type Content = Text | Attachment | Opaque;
export type Part = Content | Reasoning | Call | Result | Approval;

/** One message in no particular format. A stored message is one entry, or several if it is a UIMessage. */
export interface Entry extends Sourced {
  readonly role: Role;
  readonly parts: readonly Part[];
  readonly name?: string;
  /** Whether the stored JSON holds exactly this entry, and so may be sent unchanged. */
  readonly verbatim?: boolean;
  /** Whether the stored JSON has fields that its provider refuses. */
  readonly faulty?: boolean;
  /** Whether it is a system message that holds only until the next user message. */
  readonly isTurnScoped?: boolean;
  readonly setup?: Setup;
  /** Set by rendering, for a system message that stands among the others although its provider has strict roles. */
  readonly isInPlace?: boolean;
}

/** The dialect of Chat's old `function_call`, which has a name and no id. */
export const namedCall = 'function_call';

/** What a call and its result have in common. */
export function pairingKeyOf({ id, pairsBy }: Call | Result): string {
  return pairsBy ?? id;
}

/** The id of a call or result, unless that is only its tool's name. */
export function ownIdOf({ id, pairsBy }: Call | Result): string | undefined {
  return id === pairsBy ? undefined : id;
}

export function textPart(text: string): Text {
  return { kind: 'text', text };
}

/** All calls of a message, also those that it answers itself. */
export function callsIn({ entries }: { readonly entries: readonly Entry[] }): Call[] {
  return entries.flatMap(({ parts }) => parts.filter((part) => part.kind === 'call'));
}

export function hasDirectives({ isTurnScoped, setup }: Entry): boolean {
  return isTurnScoped === true || setup !== undefined;
}

export function isBlank(part: Part): boolean {
  return part.kind === 'text' && !/[^\s\u0085]/.test(part.text);
}

export function textOf(parts: readonly Part[], separator: string): string {
  return parts.flatMap((part) => (part.kind === 'text' ? [part.text] : [])).join(separator);
}

/** A reply's text blocks are pieces of one text, cut at citations. Those of other roles are paragraphs. */
export function separatorOf(role: Role): string {
  return role === 'assistant' ? '' : '\n';
}

export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}

/** The entry itself when nothing changed, so that it stays verbatim. */
export function withParts(entry: Entry, parts: readonly Part[]): Entry {
  return sameItems(entry.parts, parts) ? entry : { ...entry, parts, verbatim: false };
}

/** The result itself when nothing changed. Otherwise its source no longer describes it. */
export function withContent(result: Result, content: readonly Content[]): Result {
  if (sameItems(result.content, content)) return result;
  const { id, pairsBy, name, isError } = result;
  return { kind: 'result', id, pairsBy, name, isError, content };
}
