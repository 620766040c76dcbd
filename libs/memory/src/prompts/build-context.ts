import { EventBus } from '@nestjs/cqrs';
import type { PromptOptions } from '#context';
import { invalidField, JsonText, type RequestOf, type ResponseOf, type Settings } from '#contracts';
import { requestCompaction } from '#conversation';
import { type ModelTable, TokenCounts } from '#messages';
import { Caches, Commits, Conversations, HandlesCommand, Ports, settingsOf } from '../core/index.js';
import type { Call, Committed } from '../core/index.js';
import { ReceiptRecorder } from '../receipts/receipt-recorder.js';
import { promptView, receiptView, unrecordedView } from '../receipts/receipt-view.js';
import { appendedAnswer } from '../turns/answers.js';
import { commitAppend } from '../turns/append-messages.js';
import { type AskedPrompt, expectPromptFits } from './build-prompt.js';
import { PromptBuilder } from './prompt-builder.js';
import { askedIn } from './recorded-request.js';
import { savedTokensOf } from './saved-tokens.js';

/** Published for each prompt, recorded or not. */
export class PromptBuilt {
  constructor(
    readonly tokens: number,
    readonly savedTokens: number,
  ) {}
}

@HandlesCommand('buildContext', { extraScope: ({ append }) => (append === undefined ? undefined : 'write') })
export class BuildContextHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly builder: PromptBuilder,
    private readonly recorder: ReceiptRecorder,
    private readonly events: EventBus,
    private readonly caches: Caches,
  ) {}

  async execute(call: Call<'buildContext'>): Promise<ResponseOf<'buildContext'>> {
    const { request, caller } = call;
    const { instructions, tools, documents, query } = request;
    const inputs = { instructions, tools: tools?.text, documents };
    const asked = { inputs, counts: new TokenCounts(), caches: this.caches.prompts };
    const committed = await this.append(call, asked);
    const conversation = committed?.conversation ?? (await this.conversations.get(call));
    const { state } = conversation;

    const settings = await settingsOf(conversation);
    const options = optionsOf(request, settings, this.ports.models);
    // The first prompt of an imported conversation makes its summaries due. It does not wait for them.
    if (state.head.awaitsUse && settings.autoSummarize)
      await this.commits.commit(conversation, caller.actor, {
        decide: () => requestCompaction(state, settings),
      });
    const use = request.record === false ? 'unrecorded' : 'recorded';
    const built = await this.builder.build(conversation, { ...asked, options, settings, query, use });
    const prompt = { ...built, savedTokens: savedTokensOf(state, built.selection) };
    const ids = prompt.conversationIds;
    const recorded = { ...prompt, asked: askedIn(request) };
    const receipt =
      use === 'unrecorded'
        ? unrecordedView(state, prompt, { recordedAt: this.ports.clock.now(), actor: caller.actor }, ids)
        : receiptView(state, await this.recorder.record(conversation, caller.actor, recorded, inputs), ids);

    const { tokens, providerOptions } = prompt.rendered;
    this.events.publish(new PromptBuilt(tokens, prompt.savedTokens));
    return {
      ...promptView(prompt.rendered, prompt.messages),
      tokens,
      receipt,
      providerOptions: providerOptions && JsonText.of(providerOptions),
      appended: committed && appendedAnswer(committed),
    };
  }

  private append(
    { caller, request }: Call<'buildContext'>,
    asked: Omit<AskedPrompt, 'options'>,
  ): Promise<Committed> | undefined {
    const { conversationId, idempotencyKey, append } = request;
    if (!append) return undefined;
    return commitAppend(
      this.commits,
      { caller, request: { conversationId, idempotencyKey, ...append } },
      {
        base: ['append'],
        validate: async (conversation, events) => {
          const options = optionsOf(request, await settingsOf(conversation), this.ports.models);
          await expectPromptFits(conversation, events, { ...asked, options });
        },
      },
    );
  }
}

export function optionsOf(
  request: Partial<RequestOf<'buildContext'>>,
  settings: Settings,
  models: ModelTable,
): PromptOptions {
  const { budget = settings.budget, strategy = settings.strategy, keepTurns = settings.keepTurns } = request;
  const {
    format = 'openai',
    model = settings.model,
    recallTokens = settings.recallTokens,
    cacheBreakpoints,
  } = request;
  if (budget === undefined) throw invalidField('budget', 'is required, because the settings hold none.');
  return {
    budget,
    strategy,
    keepTurns,
    recallTokens,
    format,
    model,
    tokenizer: settings.tokenizer,
    rules: { ...models.rulesOf(model), ...(request.store === false && { needsEncryptedReasoning: true }) },
    cacheBreakpoints,
  };
}
