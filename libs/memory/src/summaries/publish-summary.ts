import {
  confirmSources,
  describeJob,
  findSummary,
  publicId,
  summaryPublished,
  versionsOf,
} from '#conversation';
import { adoptTextTask } from '#summarizer';
import { runCounting } from '#threads';
import { Commits, eventOf, HandlesCommand, idempotent, Ports, settingsOf } from '../core/index.js';
import type { Call } from '../core/index.js';
import { taskOf } from './summary-task.js';
import { type SummaryView, summaryView } from './summary-view.js';

/** A client's text is its own: only its sources are checked. `drift` shows what it has lost. */
@HandlesCommand('publishSummary', {
  withoutStoredText: (answer, { text }) => ({
    ...answer,
    text,
    reason: undefined,
    constraints: [],
    facts: [],
  }),
})
export class PublishSummaryHandler {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
  ) {}

  async execute(call: Call<'publishSummary'>): Promise<SummaryView> {
    const { text, summarizerVersion } = call.request;
    const { conversation, events } = await this.commits.change(call, {
      idempotent: idempotent('publishSummary', call.request),
      decide: async (found) => {
        const { target, sources } = confirmSources(found.state, call.request);
        const task = await taskOf(found, describeJob(found.state, target), await settingsOf(found));
        const content = await this.ports.runTask(adoptTextTask, { task, text });
        const authored = { author: 'client', summarizerVersion, content } as const;
        return [await runCounting(() => summaryPublished(target, sources, authored))];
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
