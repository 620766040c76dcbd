import type { JsonObject } from '#contracts';
import type { Prompt } from '../calls.js';
import { copyOf, roleOf, textOf } from '../message-shape.js';

/**
 * The kind of a prompt's message that Turnlog wrote, and the conversation did not. An `opening` is the first question,
 * with the notes before it merged in.
 */
export type Note = 'pin' | 'summary' | 'document' | 'recalled' | 'attachment' | 'opening';

export interface Entry {
  readonly message: JsonObject;
  readonly note?: Note | undefined;
}

/** Turnlog sends its notes as user messages, each under a heading. */
const headings: readonly (readonly [Note, RegExp])[] = [
  ['pin', /^\[Pinned\]\n/],
  ['summary', /^\[(?:History: summary of |Memory: what is known |Left out: \d|Later corrections\])/],
  ['document', /^\[Document(?: [^\n]*)?\]\n/],
  ['recalled', /^\[Recalled from (?:earlier turns|the user's other conversations), by date/],
  ['attachment', /^\[From the tool result above:\]/],
];

export type BuiltPrompt = Pick<Prompt, 'providerOptions' | 'receipt'> & {
  readonly messages: readonly object[];
};

/** What a prompt tells of the next one for the same model. */
export interface PromptTraits {
  readonly budget: number;
  readonly providerOptions: Prompt['providerOptions'];
  /** It has two user messages in a row, so the model does not insist on alternating roles. */
  readonly repeatsUser: boolean;
  /** The model has no system role, and its first user message holds the instructions. */
  readonly hasInstructionsInOpening: boolean;
}

export interface PromptUse {
  /** The opening system message came with the request, and holds for that call alone. */
  readonly hasOwnInstructions: boolean;
  /** The SDK puts the user's input after it. */
  readonly isHistory: boolean;
}

export function readPrompt(
  { messages: built, receipt, providerOptions }: BuiltPrompt,
  { hasOwnInstructions, isHistory }: PromptUse,
): { entries: Entry[]; traits: PromptTraits } {
  const messages = copyOf(built) as JsonObject[];
  const roles = messages.map(roleOf);
  const sentRoles = isHistory ? [...roles, 'user'] : roles;
  const repeatsUser = roles.some((role, index) => role === 'user' && sentRoles[index + 1] === 'user');
  const hasInstructionsInOpening =
    roles[0] === 'user' && receipt.parts.some(({ kind }) => kind === 'instructions');
  // Merged notes cannot be told from the user's words again, so each stays with its question.
  const isMerged = !repeatsUser && receipt.adjustments.some(({ kind }) => kind === 'messages_merged');
  const entries = messages.map((message, index): Entry => {
    const note = noteOf(message);
    if (!isMerged) return { message, note };
    const holdsRules = note === 'pin' || note === 'summary' || hasInstructionsInOpening;
    return { message, note: holdsRules && index === roles.indexOf('user') ? 'opening' : undefined };
  });
  return {
    entries: entries
      .slice(hasOwnInstructions && roles[0] === 'system' ? 1 : 0)
      // What was recalled, and the documents, were chosen for an earlier question.
      .filter(({ note }) => note !== 'recalled' && note !== 'document'),
    traits: { budget: receipt.budget, providerOptions, repeatsUser, hasInstructionsInOpening },
  };
}

function noteOf(message: JsonObject): Note | undefined {
  if (roleOf(message) !== 'user') return undefined;
  const text = textOf(message);
  return headings.find(([, heading]) => heading.test(text))?.[0];
}
