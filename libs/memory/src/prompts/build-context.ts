import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { PromptInputs, PromptOptions } from '#context';
import { invalidField, JsonText, type RequestOf, type ResponseOf, type Settings } from '#contracts';
import { TokenCounts } from '#messages';
import { ApiCommand, type Call } from '../api/call.js';
import { Commits, type Committed } from '../conversations/commits.js';
import { Conversations } from '../conversations/conversations.js';
import { noteUse } from '../imports/first-use.js';
import { Ports } from '../ports.js';
import { TenantSettings } from '../profile/tenant-settings.js';
import { Recall } from '../recall/recall.js';
import { ReceiptRecorder } from '../receipts/receipt-recorder.js';
import { promptView, receiptView, unrecordedView } from '../receipts/receipt-view.js';
import { appendedAnswer } from '../turns/answers.js';
import { Appender } from '../turns/append-messages.js';
import { buildPrompt, rehearsePrompt } from './build-prompt.js';

export class BuildContext extends ApiCommand<'buildContext'> {}

@CommandHandler(BuildContext)
export class BuildContextHandler implements ICommandHandler<BuildContext> {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly settings: TenantSettings,
    private readonly appender: Appender,
    private readonly recall: Recall,
    private readonly recorder: ReceiptRecorder,
  ) {}

  async execute({ call }: BuildContext): Promise<ResponseOf<'buildContext'>> {
    const { request, caller } = call;
    const { instructions, tools, documents, query } = request;
    const inputs = { instructions, tools: tools?.text, documents };
    const counts = new TokenCounts();
    const committed = await this.append(call, inputs, counts);
    const conversation = committed?.conversation ?? (await this.conversations.get(call));
    const { state } = conversation;

    const settings = await this.settings.of(conversation);
    const options = optionsOf(request, settings);
    await noteUse(this.commits, conversation, { actor: caller.actor, settings });
    const recalled = query?.trim() ? await this.recall.turnsFor(conversation, query) : undefined;
    const prompt = await buildPrompt(conversation, options, inputs, { recalled, counts });
    const receipt =
      request.record === false
        ? unrecordedView(state, prompt, { recordedAt: this.ports.clock.now(), actor: caller.actor })
        : receiptView(state, await this.recorder.record(conversation, caller.actor, prompt, inputs));

    const { tokens, providerOptions } = prompt.rendered;
    const historyTokens = state.transcript.tokensThrough(state.head.latestTurn);
    this.ports.signals.emit('promptBuilt', { tokens, historyTokens });
    return {
      ...promptView(prompt.rendered),
      tokens,
      receipt,
      providerOptions: providerOptions && JsonText.of(providerOptions),
      appended: committed && appendedAnswer(committed),
    };
  }

  private append(
    { caller, request }: Call<'buildContext'>,
    inputs: PromptInputs,
    counts: TokenCounts,
  ): Promise<Committed> | undefined {
    const { conversationId, idempotencyKey, append } = request;
    if (!append) return undefined;
    return this.appender.append(
      { caller, request: { conversationId, idempotencyKey, ...append } },
      {
        base: ['append'],
        vet: async (conversation, events) => {
          const options = optionsOf(request, await this.settings.of(conversation));
          await rehearsePrompt(conversation, events, { options, inputs, counts });
        },
      },
    );
  }
}

export function optionsOf(request: Partial<RequestOf<'buildContext'>>, settings: Settings): PromptOptions {
  const { budget = settings.budget, strategy = settings.strategy, keepTurns = settings.keepTurns } = request;
  const { format = 'openai', model = settings.model, cacheBreakpoints } = request;
  if (budget === undefined) throw invalidField('budget', 'is required, because the settings hold none.');
  return { budget, strategy, keepTurns, format, model, tokenizer: settings.tokenizer, cacheBreakpoints };
}
