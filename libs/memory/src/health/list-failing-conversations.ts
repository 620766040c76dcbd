import { EventBus } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { giveWay } from '#pacing';
import type { ConversationStreams } from '#store';
import {
  BackgroundFailed,
  conversationIdOf,
  Conversations,
  HandlesQuery,
  ignoreDamage,
  Ports,
  type Call,
  pageSize,
  pageStart,
  ReportProjector,
  settingsOf,
  unlessDeleted,
} from '../core/index.js';
import { failureViews } from '../summaries/summary-view.js';

type Answer = ResponseOf<'listFailingConversations'>;
type Failing = Answer['conversations'][number];

const rowsPerRead = 100;

/**
 * The read model drops a failure when its summary is made. Only a conversation's state and settings tell whether the
 * summary is still wanted, so that is checked here, and one that is not is dropped, to be read only once.
 */
@HandlesQuery('listFailingConversations')
export class ListFailingConversationsHandler {
  constructor(
    private readonly ports: Ports,
    private readonly projector: ReportProjector,
    private readonly conversations: Conversations,
    private readonly events: EventBus,
  ) {}

  async execute({ caller, request }: Call<'listFailingConversations'>): Promise<Answer> {
    const conversations: Failing[] = [];
    for await (const streams of this.candidates(caller.tenant, pageStart(request))) {
      const failing = await this.failingAt(streams).catch(ignoreDamage);
      if (failing && conversations.length === pageSize(request))
        return { conversations, nextCursor: String(streams.events.id) };
      if (failing) conversations.push(failing);
      await giveWay();
    }
    return { conversations };
  }

  private async *candidates(
    tenant: string,
    start = Number.MAX_SAFE_INTEGER,
  ): AsyncGenerator<ConversationStreams> {
    let lastStreamId: number | undefined = start;
    while (lastStreamId !== undefined) {
      const query = { tenant, lastStreamId, limit: rowsPerRead + 1 };
      const page: ConversationStreams[] = await this.projector.read((reports) =>
        reports.withFailedSummaries(query),
      );
      yield* page.slice(0, rowsPerRead);
      lastStreamId = page[rowsPerRead]?.events.id;
    }
  }

  private async failingAt(streams: ConversationStreams): Promise<Failing | undefined> {
    const conversation = await this.conversations.at(streams);
    if (!conversation.exists) return undefined;
    const { revision } = conversation.state.head;
    const failing = await unlessDeleted(conversation, async () => ({
      conversationId: await conversationIdOf(conversation),
      stream: streams.events.name,
      failures: await failureViews(conversation, await settingsOf(conversation)),
    }));
    if (failing?.failures.length) return failing;
    // The list must answer even where the store takes no writes.
    await this.ports.store.reports
      .dropFailures({ streamId: streams.events.id, revision })
      .catch((error: unknown) => this.events.publish(new BackgroundFailed('projecting', error, streams)));
    return undefined;
  }
}
