import { z } from 'zod';

/** Who said a line, and when. Summaries of the first summarizers have none of it, and a model's note has no role. */
const attribution = {
  role: z.enum(['system', 'user', 'assistant', 'tool']).optional(),
  /** The message's `name`. */
  speaker: z.string().optional(),
  /** The day on which it was sent, in UTC: `2026-03-01`. */
  date: z.string().optional(),
};

/** Named by a repair's `mustInclude`, and so ahead of every other line. */
const required = z.literal(true).optional();

const constraintSchema = z.object({
  /** Verbatim text of a user, system or assistant message. Never text of a tool result. */
  quote: z.string(),
  turn: z.int(),
  ...attribution,
  /** 1 to 100: how surely it is a rule, and how hard a one. */
  weight: z.int(),
  /** Its rank among all lines, where that differs from its weight. See `SummaryLine`. */
  worth: z.int().optional(),
  required,
  /** What the quote is about, so that repeats and corrections are found without reading any language. */
  subject: z
    .object({
      /** Word stems, and kinds such as `#money` or `#deadline`. */
      terms: z.array(z.string()),
      /** Worded as a correction or a waiver of something said earlier. */
      amends: z.literal(true).optional(),
    })
    .optional(),
});

const proseDetailsSchema = z.object({
  turn: z.int(),
  ...attribution,
  worth: z.int(),
  required,
  /** In a work log: what the line is about, such as one file or one command. A later line replaces it. */
  topic: z.string().optional(),
  /** In a work log: the goal that the line reached. It retires earlier lines with that `settledBy` or `topic`. */
  settles: z.string().optional(),
  /** In a work log: the goal that the line missed, as a failed command does. */
  settledBy: z.string().optional(),
});

/** What a model noted of a lasting statement of the user's. Code has verified the quote. */
const notedMemorySchema = z.object({
  quote: z.string(),
  turn: z.int(),
  paraphrase: z.string().optional(),
  /** The attribute of the user that it gives a value, such as `employer`. */
  attribute: z.string().optional(),
  /** It replaces earlier values of that attribute. */
  replaces: z.literal(true).optional(),
});

/** The sealed part of a summary revision. `linesOf` reads it as one list. */
export const summaryContentSchema = z.compile(
  z.object({
    /** Rendered from the fields below, or written freely by a client or an operator. */
    text: z.string(),
    facts: z.array(z.string()),
    decisions: z.array(z.string()),
    /** Sorted by turn, so that a later rule visibly overrides an earlier one. */
    constraints: z.array(constraintSchema),
    openQuestions: z.array(z.string()),
    /** One for each fact, decision and open question, in that order. Version 1 of the events has none. */
    proseDetails: z.array(proseDetailsSchema).optional(),
    isFreeText: z.literal(true).optional(),
    /** For the user's other conversations. They are not in `text`. */
    memories: z.array(notedMemorySchema).optional(),
  }),
);

export type Constraint = z.infer<typeof constraintSchema>;
export type NotedMemory = z.infer<typeof notedMemorySchema>;
export type Attribution = Pick<Constraint, keyof typeof attribution>;
export type SummaryContent = z.infer<typeof summaryContentSchema>;

export const dayMs = 86_400_000;

/** The day of a time, as summaries and prompts give it. */
export function dateOf(time: number): string {
  return new Date(time).toISOString().split('T')[0]!;
}

/** Equal for two times that have the same date, and far cheaper to compare. */
export function dayOf(time: number): number {
  return Math.floor(time / dayMs);
}
