import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import {
  confirmSources,
  describeJob,
  findSummary,
  publicId,
  summaryPublished,
  versionsOf,
} from '#conversation';
import { adoptText } from '#summarizer';
import { ApiCommand } from '../api/call.js';
import { countInSteps } from '../api/count-in-steps.js';
import { Commits, eventOf } from '../conversations/commits.js';
import { idempotent } from '../conversations/idempotency.js';
import { TenantSettings } from '../profile/tenant-settings.js';
import { taskOf } from './summary-task.js';
import { summaryView, type SummaryView } from './summary-view.js';

export class PublishSummary extends ApiCommand<'publishSummary'> {}

/** A client's text is its own: only its sources are checked. `drift` shows what it has lost. */
@CommandHandler(PublishSummary)
export class PublishSummaryHandler implements ICommandHandler<PublishSummary> {
  constructor(
    private readonly commits: Commits,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ call }: PublishSummary): Promise<SummaryView> {
    const { text, summarizerVersion } = call.request;
    const { conversation, events } = await this.commits.change(call, {
      idempotent: idempotent('publishSummary', call.request),
      decide: async (found) => {
        const { target, sources } = confirmSources(found.state, call.request);
        const task = await taskOf(found, describeJob(found.state, target), await this.settings.of(found));
        const authored = { author: 'client', summarizerVersion, content: adoptText(task, text) } as const;
        return [await countInSteps(() => summaryPublished(target, sources, authored))];
      },
    });
    const { state } = conversation;
    const summary = findSummary(
      state,
      publicId(state, 'summary', eventOf(events, 'SummaryPublished').revision),
    );
    return summaryView(conversation, summary, versionsOf(summary)[0]);
  }
}
