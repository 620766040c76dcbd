import type { Finish, Format } from '#contracts';
import type { Entry } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import type { Message } from '../message.js';
import type { TextCache } from '../text-cache.js';
import type { TokenCounter } from '../models/counter.js';
import type { Stub } from './stubs/stub.js';

/** What a prompt is rendered for. */
export interface Target {
  readonly format: Format;
  readonly counter: TokenCounter;
  readonly cache?: TextCache;
}

/** The message id of notes and instructions. A system message with this id is an instruction. */
export const outsideTurns = -1;

export interface TurnMessage {
  readonly message: Message;
  /** Unique in its conversation. New call ids are derived from it. */
  readonly messageId: number;
  readonly finish?: Finish;
  /** What the provider adds to the prompt when it looks this reasoning up by its id. */
  readonly reasoningTokens?: number;
  /** The ids among its calls that an earlier message of the conversation holds too. */
  readonly reusedCalls?: readonly string[];
  readonly stub?: Stub;
  readonly dropReasoning?: boolean;
}

export type AdjustmentKind =
  | 'arguments_mended'
  | 'attachment_moved'
  | 'attachment_replaced'
  | 'blank_mended'
  | 'cache_marks_dropped'
  | 'call_abandoned'
  | 'call_id_replaced'
  | 'closing_added'
  | 'compaction_dropped'
  | 'compaction_moved'
  | 'developer_as_system'
  | 'fields_mended'
  | 'filler_added'
  | 'messages_merged'
  | 'name_mended'
  | 'opening_added'
  | 'orphan_result_dropped'
  | 'part_dropped'
  | 'partial_call_dropped'
  | 'reasoning_dropped'
  | 'repeated_result_dropped'
  | 'result_moved'
  | 'signature_added'
  | 'signature_dropped'
  | 'stubbed'
  | 'surrogate_mended'
  | 'system_as_user'
  | 'system_cleared'
  | 'system_moved'
  | 'tools_as_text';

/** One change to one message. */
export interface Mend {
  readonly kind: AdjustmentKind;
  readonly messageId?: number;
}

export type Report = (kind: AdjustmentKind) => void;

/** What a message of a prompt keeps of the stored one, beside its text. */
export interface Origin extends Pick<Entry, 'isTurnScoped' | 'isInPlace'> {
  readonly messageId?: number;
}

/** A message of a prompt, in the target format. */
export interface SentMessage extends Origin {
  readonly message: Message;
  readonly tokens: number;
  /** How many cache breakpoints it was stored with. */
  readonly cacheMarks: number;
  /** Cached by `placeCacheMarks`: the same message with a breakpoint at its end, and with none. */
  marked?: SentMessage;
  unmarked?: SentMessage;
}

/** One exchange, ready to be sent. */
export interface Rendering {
  /** It names the format and the model that this was rendered for. */
  readonly counterKey: string;
  readonly inputs: readonly TurnMessage[];
  /** The messages that it becomes. */
  readonly pieces: readonly SentMessage[];
  /** Its latest compaction block, which goes to the front of the prompt. */
  readonly compaction?: SentMessage;
  readonly tokens: number;
  readonly callIds: readonly string[];
  readonly mends: readonly Mend[];
  readonly hasReasoning: boolean;
  /** Whether a call was approved or denied, and the AI SDK has yet to act on that. */
  readonly awaitsExecution: boolean;
}

/** Whether the model refuses a call that does not directly follow the user or a result. */
export function callsFollowUser({ format, counter: { rules } }: Target): boolean {
  return rules?.callsFollowUser === true || codecs[format].maker === 'google';
}

export function hasStrictRoles({ format, counter }: Target): boolean {
  return codecs[format].hasStrictRoles?.(counter.vendor) ?? false;
}
