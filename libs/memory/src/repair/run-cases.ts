import type { ResponseOf, Settings } from '#contracts';
import { casesOf, describeJob, describeRange, namedBy, type Repair, type Summary } from '#conversation';
import { checkSummary, SummarizerFailure } from '#summarizer';
import { Conversations, HandlesCommand, Ports, settingsOf } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { readCheckWords, taskOf } from '../summaries/summary-task.js';
import { MeteredSummarizer } from '../usage/metered-summarizer.js';
import { caseView, hasChecks } from './cases.js';

/** The summarizer is not told the checks: with them in hand it could not fail, and the run would show nothing. */
@HandlesCommand('runCases', {
  withoutStoredText: (answer) => ({
    ...answer,
    results: answer.results.map((result) => ({
      ...result,
      mustInclude: [],
      mustNotInclude: [],
      problems: [],
    })),
  }),
})
export class RunCasesHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly summarizer: MeteredSummarizer,
  ) {}

  async execute(call: Call<'runCases'>): Promise<ResponseOf<'runCases'>> {
    const conversation = await this.conversations.get(call);
    const settings = await settingsOf(conversation);
    const { signal = this.ports.stopping.signal } = call;
    const results: ResponseOf<'runCases'>['results'] = [];
    for (const repair of casesOf(conversation.state)) {
      const view = await caseView(conversation, repair);
      if (!hasChecks(view)) continue;
      const problems: string[] = [];
      for (const origin of conversation.state.summaries.getAll(
        new Set([...namedBy(repair), ...repair.origins]),
      )) {
        const problem = await this.problemWith(conversation, { repair, origin, settings, signal });
        if (problem !== undefined)
          problems.push(`${capitalized(describeRange(conversation.state, origin))}: ${problem}`);
      }
      results.push({ ...view, passed: problems.length === 0, problems });
    }
    return {
      ok: results.every(({ passed }) => passed),
      summarizerVersion: this.ports.summarizer.version,
      results,
    };
  }

  private async problemWith(
    conversation: Conversation,
    {
      repair,
      origin,
      settings,
      signal,
    }: { repair: Repair; origin: Summary; settings: Settings; signal: AbortSignal },
  ): Promise<string | undefined> {
    const job = describeJob(conversation.state, origin);
    const checks = job.checks.filter(({ repairId }) => repairId === repair.repairId);
    const task = {
      ...(await taskOf(conversation, { ...job, checks: [] }, settings)),
      lastRefusal: undefined,
    };
    if (checks.length === 0 || task.passages.length + task.inputs.length === 0) return undefined;
    try {
      const content = await this.summarizer.summarize(conversation.streams, task, signal);
      checkSummary({ ...task, ...(await readCheckWords(conversation, checks)) }, content);
      return undefined;
    } catch (error) {
      if (error instanceof SummarizerFailure) return error.message;
      throw error;
    }
  }
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
