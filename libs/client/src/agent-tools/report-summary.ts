import { z } from 'zod';
import { invalidField, TurnlogError, words } from '#contracts';
import type { Item } from '../calls.js';
import { summaryOf } from './expand-summary.js';
import { defineTool, entriesOf, idField, type SummaryReport, type ToolContext, turnField } from './tool.js';

type Repair = Item<'listRepairs'>;

const reportLabel = 'Reported by the assistant: ';
/** Summaries keep a repair's quote ahead of all other constraints. Too many quotes would crowd out the user's rules. */
const maxReportedQuotes = 5;

/**
 * The model can neither write the new summary nor forbid a phrase in it: the summarizer rebuilds it from its sources.
 */
export const reportSummary = defineTool({
  title: 'Report a wrong summary',
  description:
    'Report that a summary is wrong, or lacks something important that the user said, so that it is made again ' +
    'from the original turns. Check its sources first. Where it lacks something, give quote and turn.',
  scope: 'repair',
  input: z.strictObject({
    summaryId: idField,
    reason: words(1000).describe('What is wrong with it.'),
    quote: words(300).optional().describe("The user's exact words, which the summary must keep."),
    turn: turnField.optional().describe('The turn in which the user said the quote.'),
  }),
  async run(args, context) {
    const { backend, options, conversationId, onReport } = context;
    const { summaryId, reason, quote } = args;
    const report = { conversationId, ...args };
    const summary = await summaryOf(context, summaryId);
    await expectSaidByUser(context, report, summary);
    if (onReport) {
      await onReport(report);
      return { status: 'reported' };
    }

    const earlier = await reportsOf(context);
    const same = earlier.findLast((other) => other.summaryId === summaryId && other.mustInclude[0] === quote);
    if (same) return { repairId: same.repairId, status: same.status, alreadyReported: true };
    expectOpenToRepair(summary);
    if (quote !== undefined) await expectRoomForQuote(context, earlier);
    const request = {
      conversationId,
      summaryId,
      reason: reportLabel + reason,
      mustInclude: quote === undefined ? [] : [quote],
      expectedSummaryRevision: summary.summaryRevision,
    };
    const { repairId, status } = await backend.repairSummary(request, options);
    return { repairId, status };
  },
});

/** The quote must be the user's. Otherwise a fetched web page could get its own words into every later summary. */
async function expectSaidByUser(
  { backend, options, conversationId }: ToolContext,
  { quote, turn }: SummaryReport,
  { lastTurn, firstMessageId, lastMessageId }: Item<'listSummaries'>,
): Promise<void> {
  if (quote === undefined) return;
  if (turn === undefined) throw invalidField('turn', 'is required with a quote. Search finds it.');
  if (turn > lastTurn)
    throw invalidField('turn', `is later than this summary, which ends at turn ${lastTurn}.`);
  const range = { from: turn, to: turn, fromMessageId: firstMessageId, toMessageId: lastMessageId };
  const { turns } = await backend.listTurns({ conversationId, ...range, plain: true }, options);
  const passages = turns.flatMap(({ messages }) => messages).flatMap(({ plain }) => plain?.passages ?? []);
  if (passages.some(({ role, text }) => role === 'user' && text.includes(quote))) return;
  if (firstMessageId !== undefined) {
    const remedy = "The turn's request is not among them. Report it without a quote.";
    throw invalidField('quote', `is not the user's, in the messages that this summary covers. ${remedy}`);
  }
  throw invalidField(
    'quote',
    `is not in the user's words of turn ${turn}. Read the turn, and copy them exactly.`,
  );
}

function expectOpenToRepair({ status, summarizerVersion }: Item<'listSummaries'>): void {
  if (status === 'invalid') {
    throw new TurnlogError(
      'revision_conflict',
      'This summary is already invalid, and no prompt will hold it.',
    );
  }
  if (summarizerVersion === 'operator') {
    throw new TurnlogError(
      'forbidden',
      'An operator wrote this summary. Tell the user what is wrong with it.',
    );
  }
}

async function reportsOf({ backend, options, conversationId }: ToolContext): Promise<Repair[]> {
  const reports: Repair[] = [];
  const repairs = entriesOf(
    (cursor) => backend.listRepairs({ conversationId, cursor }, options),
    (page) => page.repairs,
  );
  for await (const repair of repairs) if (repair.reason.startsWith(reportLabel)) reports.push(repair);
  return reports;
}

async function expectRoomForQuote(
  { backend, options, conversationId }: ToolContext,
  reports: readonly Repair[],
): Promise<void> {
  const reported = new Set(reports.map(({ repairId }) => repairId));
  const cases = entriesOf(
    (cursor) => backend.listCases({ conversationId, cursor }, options),
    (page) => page.cases,
  );
  let quotes = 0;
  for await (const { repairId } of cases) if (reported.has(repairId)) quotes += 1;
  if (quotes < maxReportedQuotes) return;
  const detail = `Summaries already keep ${quotes} quotes that you reported, and can keep no more.`;
  throw new TurnlogError('too_large', `${detail} Search for the turn when you need it.`);
}
