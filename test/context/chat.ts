import {
  assembleIfFits,
  assemblePrompt,
  describeSelection,
  KnownLayouts,
  planPrompt,
  PrefixRenderer,
  PromptCaches,
} from '#context';
import type { PromptContent, PromptContents, PromptInputs, PromptOptions, Recalled } from '#context';
import { defaultSettings, type Format, type Settings } from '#contracts';
import * as conversation from '#conversation';
import type { Proposed, Recorded, Summary, SummaryContent, SummaryTarget } from '#conversation';
import { parseMessage, restoreMessage, type Message } from '#messages';
import { adoptTextTask, createSummarizer, SourceReader, type SummaryTask } from '#summarizer';
import { parsed } from '../../libs/messages/src/testing/index.js';

const extractive = createSummarizer({ kind: 'extractive' });
const unaborted = new AbortController().signal;
const startedAt = Date.UTC(2025, 2, 1);

/** `recall` gives its hits as they are, or as turns, which stand for all their messages. */
export type Request = Partial<PromptOptions> &
  PromptInputs & { budget: number; recall?: Partial<Recalled> & { turns?: readonly number[] } };
export type Built = ReturnType<Chat['prompt']>;

/** A conversation with no store: the real decisions, state and summarizer, and the texts in a map. */
export class Chat {
  readonly state = conversation.initialState();
  readonly contents = new Map<number, PromptContent>();
  readonly settings: Settings;
  caches = new PromptCaches();
  knownLayouts = new KnownLayouts();
  private renderer = new PrefixRenderer();

  constructor(settings: Partial<Settings> = {}) {
    this.settings = { ...defaultSettings, ...settings };
    this.apply([conversation.startConversation({ conversationId: 'chat', tag: 'k3f9a2' })]);
  }

  get tag() {
    return this.state.head.tag;
  }

  apply(events: readonly Proposed[]) {
    for (const { content, ...proposed } of events) {
      const revision = this.state.head.revision + 1;
      const event = { ...proposed, revision, recordedAt: startedAt, actor: 'test' } as Recorded;
      conversation.evolve(this.state, event);
      const own = content === undefined ? undefined : this.contentOf(event, content);
      if (own) this.contents.set(revision, own);
      if (event.type !== 'ContentErased') continue;
      this.renderer = new PrefixRenderer();
      for (const erased of conversation.fromRuns(event.data.revisions)) this.contents.delete(erased);
    }
    return this;
  }

  append(values: readonly unknown[], format: Format = 'openai', sentAt?: number) {
    return this.appendParsed(messagesOf(values, format), sentAt);
  }

  appendParsed(parsedMessages: readonly Message[], sentAt?: number) {
    const messages = parsedMessages.map((message) => ({ message, sentAt, path: [] }));
    return this.apply(conversation.appendMessages(this.state, { messages }));
  }

  say(text: string, reply = 'Understood, I will go on from there.') {
    return this.append([
      { role: 'user', content: text },
      { role: 'assistant', content: reply },
    ]);
  }

  edit(turn: number, values: readonly unknown[]) {
    const messages = messagesOf(values, 'openai').map((message) => ({ message, path: [] }));
    return this.apply(conversation.editTurn(this.state, { turn, messages }, new Map()));
  }

  pin(text: string) {
    return this.apply(conversation.addPin(this.state, { text }));
  }

  redact(...turns: number[]) {
    const redaction = conversation.turnRedaction(this.state, { turns, reason: 'private' }, new Map());
    return this.apply(conversation.erase(this.state, redaction));
  }

  invalidate({ summaryId }: Summary) {
    const id = conversation.publicId(this.state, 'summary', summaryId);
    return this.apply(conversation.invalidateByHand(this.state, { summaryId: id, reason: 'wrong' }));
  }

  /** Does all the summary work that is due. */
  async compact() {
    for (;;) {
      const [target] = conversation.dueSummaries(this.state, this.settings);
      if (!target) return this;
      const { content } = await extractive.summarize(this.taskOf(target), unaborted);
      this.record(target, content, 'summarizer');
    }
  }

  /** A client's own summary. */
  publish(firstTurn: number, lastTurn: number, text: string, inputs: readonly Summary[] = []) {
    const target = { firstTurn, lastTurn, inputIds: inputs.map(({ summaryId }) => summaryId) };
    return this.record(target, adoptTextTask.run({ task: this.taskOf(target), text }), 'client');
  }

  plan(
    { instructions, tools, documents, recall, ...chosen }: Request,
    { stopsEarly = false, caches = this.caches, knownLayouts = undefined as KnownLayouts | undefined } = {},
  ) {
    const { strategy, keepTurns, recallTokens } = this.settings;
    const options = { strategy, keepTurns, recallTokens, format: 'openai' as const, ...chosen };
    const recalled = recall && { messages: this.hitsIn(recall.turns ?? []), ...recall };
    return planPrompt(this.state, options, { instructions, tools, documents }, { recalled }, caches, {
      stopsEarly,
      knownLayouts,
    });
  }

  hitsIn(turns: readonly number[]) {
    return turns.flatMap((turn) =>
      (this.state.transcript.get(turn)?.messages ?? []).map(({ messageId, revision }) => ({
        turn,
        messageId,
        revision,
      })),
    );
  }

  /** Only what was asked for, as a store would give it. */
  fetch(revisions: readonly number[]): PromptContents {
    const fetched = new Map<number, PromptContent>();
    for (const revision of revisions) {
      const content = this.contents.get(revision);
      if (content) fetched.set(revision, content);
    }
    return fetched;
  }

  prompt(request: Request) {
    const { plan, selection, rendered } = this.assemble(request);
    const receipt = describeSelection(selection, this.tag);
    const { messages, system } = parsed(rendered);
    return { plan, selection, rendered, receipt, messages, system, text: textIn([system, messages]) };
  }

  /** With the shortcuts of a server. */
  assemble(request: Request) {
    const aids = { renderer: this.renderer };
    const short = this.plan(request, { stopsEarly: true, knownLayouts: this.knownLayouts });
    const prompt = assembleIfFits(short, this.fetch(short.revisions), aids);
    if (prompt) return { plan: short, ...prompt };
    const plan = this.plan(request);
    return { plan, ...assemblePrompt(plan, this.fetch(plan.revisions), aids) };
  }

  private record(target: SummaryTarget, content: SummaryContent, author: 'summarizer' | 'client') {
    const sources = conversation.sourcesOf(this.state, target);
    this.apply([
      conversation.summaryPublished(target, sources, { content, author, summarizerVersion: 'v1' }),
    ]);
    return this.state.summaries.get(target.summaryId ?? this.state.head.revision)!;
  }

  private taskOf(target: SummaryTarget): SummaryTask {
    const { turns, inputs } = conversation.sourcesOf(this.state, target);
    const reader = new SourceReader(this.state);
    for (const { revision } of turns.flatMap(({ messages }) => messages)) {
      const own = this.contents.get(revision);
      if (own?.kind === 'message') reader.read(own);
    }
    return {
      ...reader.sources,
      inputs: inputs.flatMap(({ current }) => {
        const own = this.contents.get(current.revision);
        return own?.kind === 'summary' ? own : [];
      }),
      sourceTokens: this.state.transcript.tokensIn(target.firstTurn, target.lastTurn),
      summaryTokens: this.settings.summaryTokens,
      proseTokens: this.settings.proseTokens,
      mustInclude: [],
      mustNotInclude: [],
    };
  }

  private contentOf(event: Recorded, json: string): PromptContent | undefined {
    switch (event.type) {
      case 'MessageAppended':
      case 'MessageEdited': {
        const { turn, format, tokens } = event.data;
        const message = restoreMessage(format, json, tokens);
        return { kind: 'message', turn, entry: conversation.entryOf(event), message };
      }
      case 'PinAdded':
        return { kind: 'pin', text: JSON.parse(json).text };
      case 'SummaryPublished': {
        const { summaryId = event.revision, firstTurn, lastTurn, span } = event.data;
        const { summaryRevision } = this.state.summaries.get(summaryId)!.current;
        return {
          kind: 'summary',
          summaryId,
          summaryRevision,
          firstTurn,
          lastTurn,
          span,
          content: JSON.parse(json),
        };
      }
      default:
        return undefined;
    }
  }
}

function messagesOf(values: readonly unknown[], format: Format) {
  return values.map((value) => parseMessage(format, JSON.stringify(value)));
}

/** Every string in a value, a line each. */
function textIn(value: unknown): string {
  if (typeof value === 'string') return value;
  return typeof value === 'object' && value ? Object.values(value).map(textIn).join('\n') : '';
}
