import { Injectable } from '@nestjs/common';
import { hasErrorCode, type RequestOf, type ResponseOf, type Settings } from '#contracts';
import { publicId } from '#conversation';
import { TokenCounts } from '#messages';
import { Caches, Conversations, HandlesQuery, Ports, settingsOf } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import type { Receipt } from '../receipts/receipt-events.js';
import { lastReceipt } from '../receipts/receipt-log.js';
import { promptView, unrecordedView } from '../receipts/receipt-view.js';
import { optionsOf } from './build-context.js';
import { type NextPrompt, PromptBuilder } from './prompt-builder.js';
import { type PreviewBasis, type RecordedRequest, recordedRequest } from './recorded-request.js';

/** For a conversation with no recorded prompt and no budget in its settings. */
const assumedBudget = 4000;
const noRequest: RecordedRequest = { fields: {}, inputs: {}, notReproduced: [] };

interface Wanted extends Omit<RequestOf<'previewPrompt'>, 'conversationId'> {
  readonly settings: Settings;
  /** The recorded prompt whose request to repeat. */
  readonly last: Receipt | undefined;
}

/** Builds the prompt that the app would get if it sent its last request again. */
@Injectable()
export class Previewer {
  constructor(
    private readonly ports: Ports,
    private readonly caches: Caches,
    private readonly builder: PromptBuilder,
  ) {}

  /** There is no `prompt` where none fits the budget. */
  async preview(
    conversation: Conversation,
    wanted: Wanted,
  ): Promise<{ basis: PreviewBasis; prompt?: NextPrompt }> {
    const { settings, last, pin } = wanted;
    const { lastErasure } = conversation;
    const { fields, inputs, notReproduced } = last ? await recordedRequest(conversation, last) : noRequest;
    const budget = wanted.budget ?? fields.budget ?? settings.budget ?? assumedBudget;
    const options = optionsOf(
      { ...fields, budget, strategy: wanted.strategy ?? fields.strategy },
      settings,
      this.ports.models,
    );
    const recalls =
      notReproduced.includes('query') && options.strategy === 'hybrid' && options.recallTokens > 0;
    const basis = {
      receiptId: last && publicId(conversation.state, 'receipt', last.revision),
      budget,
      strategy: options.strategy,
      notReproduced: notReproduced.filter((gap) => gap !== 'query' || recalls),
    };
    try {
      const prompt = await this.builder.build(conversation, {
        options,
        inputs,
        settings,
        extraPin: pin,
        hasUnknownQuery: recalls,
        counts: new TokenCounts(),
        caches: this.caches.prompts,
        use: 'preview',
      });
      // An erasure meanwhile may have taken the inputs.
      return conversation.lastErasure === lastErasure
        ? { basis, prompt }
        : await this.preview(conversation, wanted);
    } catch (error) {
      if (!hasErrorCode(error, 'budget_too_small')) throw error;
      return { basis: { ...basis, requiredTokens: error.facts.requiredTokens } };
    }
  }
}

@HandlesQuery('previewPrompt')
export class PreviewPromptHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly previewer: Previewer,
  ) {}

  async execute(call: Call<'previewPrompt'>): Promise<ResponseOf<'previewPrompt'>> {
    const { caller, request } = call;
    const conversation = await this.conversations.get(call);
    const recorded = await lastReceipt(conversation);
    // What came with a recorded prompt is for those who may replay it.
    const last = caller.scopes.includes('audit') ? recorded : undefined;
    const settings = await settingsOf(conversation);
    const { basis, prompt } = await this.previewer.preview(conversation, { ...request, settings, last });
    const made = { recordedAt: this.ports.clock.now(), actor: caller.actor };
    return {
      basis: last === recorded ? basis : { ...basis, notReproduced: ['request'] },
      prompt: prompt && {
        ...promptView(prompt.rendered),
        receipt: unrecordedView(conversation.state, prompt, made, prompt.conversationIds),
      },
    };
  }
}
