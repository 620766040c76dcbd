import type { ResponseOf } from '#contracts';
import {
  type ConversationState,
  type Finding,
  fromRuns,
  publicId,
  repairOfSweep,
  type SummaryInput,
  versionsOf,
} from '#conversation';
import { giveWay } from '#pacing';
import {
  type Call,
  type Conversation,
  conversationIdOf,
  Conversations,
  decodeEvent,
  HandlesQuery,
  ignoreDamage,
  pageSize,
  pagesOf,
  pageStart,
  unlessDeleted,
} from '../core/index.js';
import { receiptsNewestFirst, SummaryUses } from '../receipts/receipt-log.js';
import { findSweepLog } from './sweep-log.js';

type FindingView = ResponseOf<'listFindings'>['findings'][number];

const maxReceiptIds = 100;
/** A page ends early once it lists this many summaries. */
const maxPageSummaries = 20_000;
/** A cursor is the revision of a `SweepAdvanced` times this, plus the finding's place in that event. */
const placesPerEvent = 1000;

@HandlesQuery('listFindings')
export class ListFindingsHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly summaryUses: SummaryUses,
  ) {}

  async execute(call: Call<'listFindings'>): Promise<ResponseOf<'listFindings'>> {
    const { request } = call;
    const log = await findSweepLog(this.conversations, call);
    const findings: FindingView[] = [];
    let summaries = 0;
    for await (const { finding, cursor } of findingsFrom(log, pageStart(request) ?? 0)) {
      if (findings.length === pageSize(request) || summaries >= maxPageSummaries)
        return { findings, nextCursor: String(cursor) };
      await giveWay();
      findings.push(await this.view(log, request.sweepId, finding));
      summaries += finding.summaries.length + finding.dependents.length;
    }
    return { findings };
  }

  private async view({ store }: Conversation, sweepId: string, finding: Finding): Promise<FindingView> {
    const { streamId, affectedPrompts, problem } = finding;
    const streams = await store.directory.ofStream(streamId);
    const conversation = streams && (await this.conversations.at(streams).catch(ignoreDamage));
    const details = conversation?.exists
      ? await unlessDeleted(conversation, () => this.details(conversation, sweepId, finding)).catch(
          ignoreDamage,
        )
      : undefined;
    const noDetails = { summaries: [], dependents: [], receiptIds: [] };
    return { ...(details ?? noDetails), stream: streams?.events.name ?? '', affectedPrompts, problem };
  }

  private async details(
    conversation: Conversation,
    sweepId: string,
    finding: Finding,
  ): Promise<Omit<FindingView, 'stream' | 'affectedPrompts'>> {
    const { state } = conversation;
    const repair = repairOfSweep(state, sweepId);
    const receiptIds = await this.receiptIds(conversation, finding);
    return {
      conversationId: await conversationIdOf(conversation),
      summaries: finding.summaries.flatMap((found) => sweptView(state, found)),
      dependents: finding.dependents.flatMap((found) => sweptView(state, found)),
      receiptIds,
      repairId: repair && publicId(state, 'repair', repair.repairId),
    };
  }

  private async receiptIds(
    conversation: Conversation,
    { published, lastReceipt }: Finding,
  ): Promise<string[]> {
    if (lastReceipt === undefined) return [];
    const ids: string[] = [];
    const runs = await this.summaryUses.receipts(conversation, fromRuns(published));
    for (const { first, last } of runs.toReversed()) {
      for await (const { revision } of receiptsNewestFirst(conversation, {
        first,
        last: Math.min(last, lastReceipt),
      }))
        if (ids.push(publicId(conversation.state, 'receipt', revision)) === maxReceiptIds) return ids;
    }
    return ids;
  }
}

async function* findingsFrom(
  { store, streams }: Conversation,
  start: number,
): AsyncGenerator<{ finding: Finding; cursor: number }> {
  const from = Math.max(1, Math.floor(start / placesPerEvent));
  for await (const page of pagesOf(store.log, streams.events, { from })) {
    for (const { type, data, revision } of page.map(decodeEvent)) {
      if (type !== 'SweepAdvanced') continue;
      for (const [place, finding] of data.findings.entries()) {
        const cursor = revision * placesPerEvent + place;
        if (cursor >= start) yield { finding, cursor };
      }
    }
  }
}

/** Empty for a revision that a restore has lost. */
function sweptView(
  state: ConversationState,
  { summaryId, summaryRevision }: SummaryInput,
): FindingView['summaries'] {
  const summary = state.summaries.get(summaryId);
  const version = summary && versionsOf(summary)[summaryRevision - 1];
  if (!version) return [];
  const validity = version.invalidation ? 'invalid' : 'valid';
  return [
    {
      summaryId: publicId(state, 'summary', summaryId),
      summaryRevision,
      summarizerVersion: version.summarizerVersion,
      firstTurn: summary.firstTurn,
      lastTurn: summary.lastTurn,
      status: version === summary.current ? validity : 'replaced',
    },
  ];
}
