import type { OnModuleInit } from '@nestjs/common';
import { CommandHandler, type ICommandHandler, type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { JsonText, type ResponseOf } from '#contracts';
import { publicId, requestUpgrade } from '#conversation';
import { ApiCommand, ApiQuery } from '../api/call.js';
import { Waits } from '../background/waits.js';
import { Commits } from '../conversations/commits.js';
import { Ports } from '../ports.js';

const recordKind = 'summarizer';

export class ListSummarizers extends ApiQuery<'listSummarizers'> {}

@QueryHandler(ListSummarizers)
export class ListSummarizersHandler implements IQueryHandler<ListSummarizers>, OnModuleInit {
  constructor(private readonly ports: Ports) {}

  /** Before any summary can name it, so that a version stays readable after the configuration has moved on. */
  async onModuleInit(): Promise<void> {
    const { store, summarizer } = this.ports;
    await store.records.put(recordKind, summarizer.version, summarizer.definition);
  }

  async execute(): Promise<ResponseOf<'listSummarizers'>> {
    const records = await this.ports.store.records.list(recordKind);
    return {
      current: this.ports.summarizer.version,
      summarizers: records.map(({ id, value }) => ({
        summarizerVersion: id,
        definition: JsonText.of(value),
      })),
    };
  }
}

export class UpgradeSummaries extends ApiCommand<'upgradeSummaries'> {}

@CommandHandler(UpgradeSummaries)
export class UpgradeSummariesHandler implements ICommandHandler<UpgradeSummaries> {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
    private readonly waits: Waits,
  ) {}

  async execute({ call }: UpgradeSummaries): Promise<ResponseOf<'upgradeSummaries'>> {
    const summarizerVersion = this.ports.summarizer.version;
    const { conversation, events } = await this.commits.change(call, {
      decide: ({ state }) => requestUpgrade(state, summarizerVersion),
    });
    const { state } = conversation;
    const summaryIds = events.flatMap(({ type, data }) =>
      type === 'UpgradeRequested' ? data.summaryIds : [],
    );
    if (call.request.wait && state.head.upgrades.length > 0)
      await this.waits.forAll(conversation, call.signal);
    return {
      summarizerVersion,
      summaryIds: summaryIds.map((summaryId) => publicId(state, 'summary', summaryId)),
      done: state.head.upgrades.length === 0,
    };
  }
}
