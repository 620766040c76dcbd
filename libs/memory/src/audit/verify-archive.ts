import { z } from 'zod';
import { hasErrorCode, invalidField } from '#contracts';
import type { NewEvent } from '#store';
import { parsedLines, type textSchemas, writtenByNewerRelease } from '../core/index.js';
import { archiveVersion, closingSchema, eventFrom, eventLineSchema, openingSchema } from './archive-lines.js';
import { type EarlierHeads, LogCheck, type StreamName, type Verdict } from './log-check.js';

const lineSchema = z.union([eventLineSchema, openingSchema, closingSchema], {
  error: 'is not a line of a Turnlog archive.',
});

export interface ReadArchive {
  readonly conversationId: string;
  readonly verdict: Verdict;
}

/** Needs no server and no store. Throws `invalid_request` for what is no archive at all. */
export async function verifyArchive(
  lines: AsyncIterable<string>,
  heads: EarlierHeads = {},
): Promise<Verdict> {
  return (await readArchive(lines, heads)).verdict;
}

export async function readArchive(
  lines: AsyncIterable<string> | undefined,
  heads: EarlierHeads,
  onEvent?: (stream: StreamName, event: NewEvent) => void,
): Promise<ReadArchive> {
  const check = new LogCheck(heads);
  let conversationId: string | undefined;
  let closing: z.infer<typeof closingSchema> | undefined;
  let stream: StreamName = 'events';
  try {
    for await (const line of parsedLines(lines, lineSchema)) {
      if (conversationId === undefined) {
        if (!('archive' in line)) break;
        if (line.version > archiveVersion)
          throw invalidField(
            'archive',
            writtenByNewerRelease('archive version', line.version, archiveVersion),
          );
        ({ conversationId } = line);
      } else if (closing || 'archive' in line) {
        check.fail(stream, 'The archive goes on past its end.');
      } else if ('end' in line) {
        closing = line;
      } else {
        ({ stream } = line);
        if (line.type === 'ConversationStarted' && !starts(conversationId, line.opened?.content)) {
          check.fail(stream, 'It starts another conversation than the first line names.');
        }
        const event = eventFrom(line);
        if (check.add(stream, event, event.key !== undefined)) onEvent?.(stream, event);
      }
    }
  } catch (error) {
    if (conversationId === undefined || !hasErrorCode(error, 'invalid_request')) throw error;
    check.fail(stream, error.message);
  }
  if (conversationId === undefined)
    throw invalidField('line 1', 'is not the opening line of a Turnlog archive.');

  const { headHash, receiptsHeadHash, ok } = check.verdict();
  if (ok && closing?.headHash !== headHash) check.fail('events', 'The archive is cut short.');
  if (ok && closing?.receiptsHeadHash !== receiptsHeadHash)
    check.fail('receipts', 'The archive is cut short.');
  return { conversationId, verdict: check.verdict() };
}

function starts(conversationId: string, content: string | undefined): boolean {
  const started: z.infer<typeof textSchemas.started> = { conversationId };
  return content === JSON.stringify(started);
}
