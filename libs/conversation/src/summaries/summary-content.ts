import { z } from 'zod';

const constraintSchema = z.object({
  /** Verbatim text of a user, system or assistant message. Never text of a tool result. */
  quote: z.string(),
  turn: z.int(),
  /** 1 to 100. Where not all constraints fit, the heaviest stay: hard rules outweigh soft preferences. */
  weight: z.int(),
  /** Named by a repair's `mustInclude`, and so ahead of every other constraint. */
  required: z.literal(true).optional(),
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

/** The sealed part of a summary revision. */
export const summaryContentSchema = z.compile(
  z.object({
    /** Rendered from the fields below, or written freely by a client or an operator. */
    text: z.string(),
    facts: z.array(z.string()),
    decisions: z.array(z.string()),
    /** Sorted by turn, so that a later rule visibly overrides an earlier one. */
    constraints: z.array(constraintSchema),
    openQuestions: z.array(z.string()),
  }),
);

export type Constraint = z.infer<typeof constraintSchema>;
export type SummaryContent = z.infer<typeof summaryContentSchema>;
