import type { ConversationState } from '../state/state.js';
import { instructionsTurn, type Turn } from '../state/transcript.js';

/** What came with the request for a prompt. It is stored once for all consecutive prompts that came with it. */
export interface PromptInput {
  /** In the stream of receipts. */
  readonly revision: number;
  readonly kind: 'instructions' | 'tools' | 'documents';
  /** The latest turn of each of those prompts. */
  readonly turns: ReadonlySet<number>;
}

/**
 * The inputs that go when these turns are redacted. Documents were fetched for a turn, so they go with it. Most
 * apps send the same instructions and tools for every turn, so those stay while a turn that they served does.
 */
export function inputsOfTurns(
  state: ConversationState,
  inputs: readonly PromptInput[],
  redacted: ReadonlySet<number>,
  holdsText: (turn: Turn) => boolean,
): number[] {
  const stays = (number: number): boolean => {
    const turn = state.transcript.get(number);
    return number !== instructionsTurn && !redacted.has(number) && turn !== undefined && holdsText(turn);
  };
  const goes = ({ kind, turns }: PromptInput): boolean => {
    if (kind === 'instructions' && redacted.has(instructionsTurn)) return true;
    const served = [...turns];
    return served.some((turn) => redacted.has(turn)) && (kind === 'documents' || !served.some(stays));
  };
  return inputs
    .filter((input) => !state.inputErasures.isErasedOrMasked(input.revision) && goes(input))
    .map(({ revision }) => revision);
}
