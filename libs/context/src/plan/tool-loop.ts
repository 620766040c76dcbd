import { isPrefixFrozen, type Pin } from '#conversation';
import type { PromptSource } from '../request.js';
import type { LongTurn } from './recent-turns.js';

/** What a model that binds its thinking to the prefix has already seen of the latest turn. */
export interface ToolLoop {
  readonly deferredPins: number;
  /** Of the turn's first message. A prompt with a later summary may have a new prefix. */
  readonly beganAt: number;
  /** Whether the prefix may differ from that of the turn's first prompt, even if nothing has overflowed. */
  readonly mayHaveNewPrefix: boolean;
}

/** The summaries and pins that a prompt may see. */
export interface SourceView {
  readonly asOfRevision: number;
  readonly pins: readonly Pin[];
  readonly loop?: ToolLoop;
}

export function currentView({ head }: PromptSource): SourceView {
  return { asOfRevision: Infinity, pins: head.pins };
}

/**
 * A model that binds its thinking needs the same prefix in every prompt of a turn. So each sees the summaries as of
 * the user's message, and the pins as of the first reply.
 */
export function viewAtLoopStart(source: PromptSource, { entries, turn }: LongTurn): SourceView {
  const { head } = source;
  const began = entries[0]!.revision;
  const replied = turn.messages.find(({ role, erased }) => role === 'assistant' && !erased)?.revision;
  if (!isPrefixFrozen(head, entries)) {
    return {
      ...currentView(source),
      loop: replied ? { deferredPins: 0, beganAt: began, mayHaveNewPrefix: true } : undefined,
    };
  }
  if (!replied) return { asOfRevision: began, pins: head.pins };
  const pins = head.pins.filter(({ pinId }) => pinId < replied);
  // A pin made between the message and the first reply may have come too late for the first prompt.
  const mayHaveNewPrefix = pins.some(({ pinId }) => pinId > began);
  return {
    asOfRevision: began,
    pins,
    loop: { beganAt: began, deferredPins: head.pins.length - pins.length, mayHaveNewPrefix },
  };
}
