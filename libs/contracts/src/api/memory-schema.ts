import { z } from 'zod';
import { time } from './fields.js';

export const memoryStatuses = ['current', 'superseded'] as const;

export const memorySchema = z
  .object({
    memoryId: z.string(),
    text: z.string().describe("The user's own words, or the text that was asserted."),
    paraphrase: z.string().optional().describe("A model's wording of the quote, which stands alone."),
    status: z.enum(memoryStatuses),
    sentAt: time,
    conversationId: z.string().optional().describe('Where it was last said. Absent for an asserted text.'),
    turn: z.int().optional(),
    messageId: z.string().optional(),
    speaker: z.string().optional().describe('The `name` on that message.'),
    supersededBy: z.string().optional().describe('The `memoryId` of the memory that corrects it.'),
  })
  .meta({ id: 'Memory' });
