import { createHash } from 'node:crypto';
import { fitLines, renderLines, type SummaryContent, type SummaryLine } from '#conversation';
import { countTokens } from '#messages';
import type { RunTask } from '#threads';
import { contentOrThrow } from '../content/compose-task.js';
import { proseVersion } from '../content/find-prose.js';
import {
  type CallMeter,
  type Summarizer,
  SummarizerFailure,
  type SummarizerUsage,
  type SummaryTask,
} from '../ports/summarizer.js';
import { rulesVersion } from '../rules/find-constraints.js';
import { mergeAnswerTask, type ModelFindings } from './merge-answer.js';
import { ModelClient } from './model-client.js';
import type { ModelSettings } from './model-settings.js';
import { asksForMemories } from './noted-memories.js';
import { checkNotes, notesOf } from './notes.js';
import { type Brief, briefs, requestText, requestWording } from './prompt.js';
import { type Answer, type ClaimedMemory, type ClaimedQuote, readAnswer } from './read-answer.js';
import { type Batch, batchesOf, type Source } from './source-batches.js';

/** Other tokenizers count up to this many times what o200k does. */
const tokenizerMargin = 1.55;
const smallestBatchTokens = 240;
/** Notes on the parts of a split source are kept small enough that each round of merging has fewer parts. */
const notesPerBatch = 4;
/** For a note's mark and date. */
const noteFrameTokens = 4;
const maxRounds = 12;

/** A model adds notes and quotes to the constraints, statements and work log that code finds. */
export class ModelSummarizer implements Summarizer {
  readonly version: string;
  readonly definition: Readonly<Record<string, unknown>>;
  private readonly client: ModelClient;

  constructor(
    private readonly settings: ModelSettings,
    private readonly runTask: RunTask,
  ) {
    const { kind, model, windowTokens, outputTokens } = settings;
    this.definition = {
      kind,
      model,
      windowTokens,
      outputTokens,
      rules: rulesVersion,
      selection: proseVersion,
      instructions: briefs.plain.instructions,
      requestWording,
      answerSchema: briefs.plain.answerSchema,
      withMemories: briefs.withMemories,
    };
    const digest = createHash('sha256').update(JSON.stringify(this.definition)).digest('hex');
    this.version = `${kind}-${model.replace(/[^\w.-]+/g, '-').slice(-60)}-${digest.slice(0, 8)}`;
    this.client = new ModelClient(settings);
  }

  async summarize(
    task: SummaryTask,
    signal: AbortSignal,
    meter?: CallMeter,
  ): Promise<{ content: SummaryContent; usage: SummarizerUsage }> {
    const usage = { inputTokens: 0, outputTokens: 0 };
    try {
      const findings = await this.takeNotes(task, async (batch, brief) => {
        const completion = await this.client.complete(brief, requestText(task, batch.lines), signal, meter);
        usage.inputTokens += completion.usage.inputTokens;
        usage.outputTokens += completion.usage.outputTokens;
        if (completion.failure) throw completion.failure;
        return readAnswer(completion.text);
      });
      const content = contentOrThrow(await this.runTask(mergeAnswerTask, { task, ...findings }, signal));
      return { content, usage };
    } catch (error) {
      // A refused answer was paid for too.
      if (!(error instanceof SummarizerFailure) || usage.inputTokens + usage.outputTokens === 0) throw error;
      throw new SummarizerFailure(error.code, error.message, { ...error.facts, usage });
    }
  }

  /** One call where the sources fit the window. Otherwise one for each part, and then calls that merge the notes. */
  private async takeNotes(
    task: SummaryTask,
    ask: (batch: Batch, brief: Brief) => Promise<Answer>,
  ): Promise<ModelFindings> {
    const { windowTokens, outputTokens } = this.settings;
    const firstBrief = asksForMemories(task) ? briefs.withMemories : briefs.plain;
    const fixedTokens = countTokens(firstBrief.instructions) + countTokens(requestText(task, []));
    const batchTokens = Math.max(
      smallestBatchTokens,
      Math.floor((windowTokens - outputTokens) / tokenizerMargin) - fixedTokens,
    );
    const quotes: ClaimedQuote[] = [];
    const memories: ClaimedMemory[] = [];
    let sources = sourcesOf(task);
    for (let round = 0; round < maxRounds; round++) {
      const parts: SummaryLine[][] = [];
      const brief = round === 0 ? firstBrief : briefs.plain;
      for (const batch of batchesOf(sources, batchTokens)) {
        const answer = await ask(batch, brief);
        const notes = notesOf(task, answer);
        checkNotes(task, notes, batch);
        parts.push(notes);
        // Notes are the model's own words, so a quote from them proves nothing.
        if (round === 0) quotes.push(...answer.quotes);
        if (brief === briefs.withMemories) memories.push(...answer.memories);
      }
      if (parts.length <= 1) return { notes: parts[0] ?? [], quotes, memories };
      sources = parts.map((notes, index) => ({
        notesOnTurns: `part ${index + 1} of ${parts.length}`,
        text: renderLines(
          fitLines(notes, batchTokens / notesPerBatch, ({ quote }) => countTokens(quote) + noteFrameTokens),
        ),
      }));
    }
    throw new SummarizerFailure(
      'not_smaller',
      'The notes on the parts of a long source did not get any shorter.',
    );
  }
}

function sourcesOf({ inputs, passages }: SummaryTask): Source[] {
  return [
    ...inputs.map(({ firstTurn, lastTurn, content }) => ({
      notesOnTurns: `${firstTurn}-${lastTurn}`,
      text: content.text,
    })),
    ...passages.map(({ turn, date, role, speaker, text }) => ({ turn, date, role, name: speaker, text })),
  ].filter(({ text }) => /\S/.test(text));
}
