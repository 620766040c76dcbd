import type { OnModuleInit } from '@nestjs/common';
import { JsonText, type ResponseOf } from '#contracts';
import { publicId, requestUpgrade } from '#conversation';
import { type Call, Commits, HandlesCommand, HandlesQuery, Ports, ReportProjector } from '../core/index.js';
import { SummaryWaits } from './summary-waits.js';

const recordKind = 'summarizer';

@HandlesQuery('listSummarizers')
export class ListSummarizersHandler implements OnModuleInit {
  constructor(
    private readonly ports: Ports,
    private readonly reportProjector: ReportProjector,
  ) {}

  /** Stores the current version before any summary names it, so that it stays readable after a change of summarizer. */
  async onModuleInit(): Promise<void> {
    const { store, summarizer } = this.ports;
    await store.records.put(recordKind, summarizer.version, summarizer.definition);
  }

  async execute({ caller, request }: Call<'listSummarizers'>): Promise<ResponseOf<'listSummarizers'>> {
    const inUse = request.countUse
      ? await this.reportProjector.read((reports) => reports.versionsInUse(caller.tenant))
      : [];
    const records = await this.ports.store.records.list(recordKind);
    return {
      current: this.ports.summarizer.version,
      summarizers: records.map(({ id, value }) => ({
        summarizerVersion: id,
        definition: JsonText.of(value),
      })),
      inUse: inUse.sort(
        (a, b) => b.summaries - a.summaries || a.summarizerVersion.localeCompare(b.summarizerVersion),
      ),
    };
  }
}

@HandlesCommand('upgradeSummaries')
export class UpgradeSummariesHandler {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
    private readonly waits: SummaryWaits,
  ) {}

  async execute(call: Call<'upgradeSummaries'>): Promise<ResponseOf<'upgradeSummaries'>> {
    const summarizerVersion = this.ports.summarizer.version;
    const { conversation, events } = await this.commits.change(call, {
      decide: ({ state }) => requestUpgrade(state, summarizerVersion),
    });
    const { state } = conversation;
    const summaryIds = events.flatMap(({ type, data }) =>
      type === 'UpgradeRequested' ? data.summaryIds : [],
    );
    if (call.request.wait && state.head.upgrades.length > 0)
      await this.waits.untilIdle(conversation, call.signal);
    return {
      summarizerVersion,
      summaryIds: summaryIds.map((summaryId) => publicId(state, 'summary', summaryId)),
      done: state.head.upgrades.length === 0,
    };
  }
}
