import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { nextSummary, requestCompaction } from '#conversation';
import { ApiCommand } from '../api/call.js';
import { Waits } from '../background/waits.js';
import { Commits } from '../conversations/commits.js';
import { TenantSettings } from '../profile/tenant-settings.js';
import { summaryPage } from './read-summaries.js';

export class Compact extends ApiCommand<'compact'> {}

@CommandHandler(Compact)
export class CompactHandler implements ICommandHandler<Compact> {
  constructor(
    private readonly commits: Commits,
    private readonly settings: TenantSettings,
    private readonly waits: Waits,
  ) {}

  async execute({ call }: Compact): Promise<ResponseOf<'compact'>> {
    const { conversation } = await this.commits.change(call, {
      decide: async (found) => requestCompaction(found.state, await this.settings.of(found)),
    });
    const { state } = conversation;
    if (!call.request.wait) this.waits.hurry(conversation);
    const isIdle = call.request.wait ? await this.waits.forAll(conversation, call.signal) : undefined;
    const settings = await this.settings.of(conversation);
    const done = isIdle ?? nextSummary(state, settings) === undefined;
    return { ...(await summaryPage(conversation, settings, state.summaries.all())), done };
  }
}
