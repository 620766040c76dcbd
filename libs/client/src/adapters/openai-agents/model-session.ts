import type { AgentInputItem, Model, ModelProvider, ModelRequest } from '@openai/agents';
import { invalidField } from '#contracts';
import type { ForkRequest, ReplyDetails } from '../conversation-sync.js';
import { isCompaction, withCompactionFirst } from './compaction.js';
import { agentItems, fingerprintOf, finishOf, storedItem, type StoredItem } from './convert.js';
import { isCall, RunProgress } from './run-progress.js';
import { TurnlogSession } from './session.js';
import { toolsOf } from './tools.js';
import { type PreparedCall, wrapModel } from './wrap-model.js';

/**
 * A session whose models, wrapped by `wrapProvider` or `wrapModel`, fit every call of a run to the budget. It wraps
 * models since `callModelInputFilter` sees no tools and no replies, and the runner saves what it returns as new input.
 */
export class TurnlogModelSession extends TurnlogSession {
  /** Undefined until a run begins, or one that another session began is resumed. */
  #run: RunProgress | undefined;
  /** From the runner's read of the history until the run's first model call. */
  #isStarting = false;
  /** A reply with no call waits until the runner goes on from it or saves it, since a guardrail may still reject it. */
  #reply: (ReplyDetails & { messages: StoredItem[] }) | undefined;

  /** For a `Runner`'s `modelProvider`, which serves the agents that give their model by name. */
  wrapProvider(provider: ModelProvider): ModelProvider {
    return { getModel: async (name) => this.wrapModel(await provider.getModel(name), name) };
  }

  /** For an agent that has a `Model` object. `name` selects the token counter, unless the options have a `model`. */
  wrapModel(model: Model, name?: string): Model {
    return wrapModel(model, (request) => this.#prepare(request, name || undefined));
  }

  /** Without a limit there are none, since the wrapped models add the history to each call. */
  override async getItems(limit?: number): Promise<AgentInputItem[]> {
    if (limit !== undefined) return super.getItems(limit);
    this.#isStarting = true;
    return [];
  }

  override async addItems(items: AgentInputItem[]): Promise<void> {
    const stored = items.map(storedItem);
    const lastRole = stored.map(fingerprintOf).at(-1)?.role;
    // The runner also reads the history before it saves the results of a resumed run.
    if (lastRole === 'tool') this.#isStarting = false;
    if (!this.#isStarting) return this.#save(stored);
    await this.store(stored);
    if (lastRole === 'assistant')
      throw invalidField(
        'model',
        'it got no history, since it is not from wrapProvider or wrapModel of this session.',
      );
  }

  override replaceHistoryWithCompaction(items: AgentInputItem[]): Promise<void> {
    this.#isStarting = false;
    return this.#save(items.map(storedItem));
  }

  override compactedBy(): never {
    throw invalidField(
      'session',
      'a TurnlogModelSession has no history to compact. Use it alone, or a TurnlogSession.',
    );
  }

  override async fork(request: ForkRequest): Promise<TurnlogModelSession> {
    return new TurnlogModelSession(await this.sync.fork(request));
  }

  async #save(items: readonly StoredItem[]): Promise<void> {
    // Once a run has ended and been saved, these are the app's own items, and the same words are new ones.
    if ((await this.#progress()).hasEnded && !this.#reply) this.#run = new RunProgress();
    const run = await this.#progress();
    const reply = new RunProgress();
    reply.note(this.#reply?.messages ?? []);
    if (reply.isContinuedBy(items)) await this.#storeReply();
    await this.#storeNew(run, items);
  }

  async #prepare(request: ModelRequest, model: string | undefined): Promise<PreparedCall> {
    if (request.previousResponseId ?? request.conversationId)
      throw invalidField(
        'previousResponseId',
        "OpenAI's server must not keep the history too. Leave it and the run's conversationId out.",
      );
    const { input, systemInstructions, signal } = request;
    const items = typeof input === 'string' ? [{ role: 'user', content: input }] : input.map(storedItem);
    const run = await this.#record(items);
    if (!run) return { request };

    const tools = toolsOf(request);
    const { messages, receipt } = await this.sync.prompt(
      { instructions: systemInstructions || undefined, tools: tools.length > 0 ? tools : undefined, model },
      { signal },
      () => items.filter((item) => !isCompaction(item)),
    );
    const prompt = [...messages] as unknown as StoredItem[];
    const opening = prompt[0] && fingerprintOf(prompt[0]);
    const hasInstructions = opening?.role === 'system' && opening.text === systemInstructions;
    return {
      request: {
        ...request,
        systemInstructions: hasInstructions ? systemInstructions : undefined,
        input: agentItems(withCompactionFirst(prompt.slice(Number(hasInstructions)))),
      },
      onReply: async (output) => {
        const reply = output.filter((item) => !isCompaction(item)).map(storedReplyItem);
        const append = { messages: reply, receiptId: receipt.receiptId, model, finish: finishOf(reply) };
        // A call is stored before its tool runs, so that a crash cannot lose it and a redaction meanwhile reaches it.
        if (reply.some(isCall)) await this.sync.append(append);
        else this.#reply = append;
        run.noteReply(
          reply,
          request.handoffs.map(({ toolName }) => toolName),
        );
      },
    };
  }

  /** Stores what is new in a call's input. Returns undefined for a call that is not the run's own. */
  async #record(items: readonly StoredItem[]): Promise<RunProgress | undefined> {
    if (this.#isStarting) {
      await this.store(items);
      [this.#isStarting, this.#reply, this.#run] = [false, undefined, new RunProgress()];
      this.#run.note(items);
      return this.#run;
    }
    const run = await this.#progress();
    if (!run.isContinuedBy(items)) {
      // An agent that runs as a tool inherits the runner's provider, but its messages are no part of the chat.
      if (run.awaitsTools) return undefined;
      if (run.hasEnded)
        throw invalidField('session', 'a wrapped model serves only runs that have its session.');
    }
    await this.#storeReply();
    await this.#storeNew(run, items);
    return run;
  }

  async #progress(): Promise<RunProgress> {
    if (this.#run) return this.#run;
    const turns = (await this.sync.lastTurnAsStored())?.turns;
    const run = new RunProgress();
    run.hasEnded = turns?.length === 0;
    run.note(turns?.[0]?.messages.map(({ message }) => message) ?? []);
    return (this.#run = run);
  }

  async #storeReply(): Promise<void> {
    if (this.#reply?.messages.length) await this.sync.append(this.#reply);
    this.#reply = undefined;
  }

  /** The server's compaction items are left out. Turnlog has all that they stand for, in a form that can be redacted. */
  async #storeNew(run: RunProgress, items: readonly StoredItem[]): Promise<void> {
    const added = run.newIn(items).filter((item) => !isCompaction(item));
    await this.store(added);
    run.note(added);
  }
}

/** Over Chat Completions the SDK gives a call the id of its response, which the Responses API would refuse. */
function storedReplyItem(item: AgentInputItem): StoredItem {
  const stored = storedItem(item);
  return item.type === 'function_call' && !item.id?.startsWith('fc') ? { ...stored, id: undefined } : stored;
}
