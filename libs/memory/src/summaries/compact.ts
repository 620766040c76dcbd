import type { ResponseOf } from '#contracts';
import { nextSummary, requestCompaction } from '#conversation';
import { type Call, Commits, HandlesCommand, Projector, settingsOf, Waits } from '../core/index.js';
import { summaryPage } from './read-summaries.js';
import { SummaryWaits } from './summary-waits.js';

@HandlesCommand('compact', { withoutStoredText: ({ done }) => ({ summaries: [], failures: [], done }) })
export class CompactHandler {
  constructor(
    private readonly commits: Commits,
    private readonly waits: Waits,
    private readonly summaryWaits: SummaryWaits,
    private readonly projector: Projector,
  ) {}

  async execute(call: Call<'compact'>): Promise<ResponseOf<'compact'>> {
    const { conversation } = await this.commits.change(call, {
      decide: async (found) => requestCompaction(found.state, await settingsOf(found)),
    });
    const { state } = conversation;
    if (!call.request.wait) this.waits.startSoon(conversation.streams);
    const isIdle = call.request.wait
      ? await this.summaryWaits.untilIdle(conversation, call.signal)
      : undefined;
    const settings = await settingsOf(conversation);
    // The user's other conversations learn of this one from the catalog.
    if (call.request.wait && settings.userMemory) await this.projector.catchUp();
    const done = isIdle ?? nextSummary(state, settings) === undefined;
    return { ...(await summaryPage(conversation, settings, state.summaries.all())), done };
  }
}
