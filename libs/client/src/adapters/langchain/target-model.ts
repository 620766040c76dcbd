import type { Prompt } from '../../calls.js';
import { derived, speaksChatCompletions, withReasoning } from './with-reasoning.js';

interface ChatModel {
  readonly model?: unknown;
  readonly useResponsesApi?: boolean;
  readonly thinking?: { readonly type?: string };
  readonly betas?: readonly string[];
  /** Of a model with a configuration bound to it. */
  readonly bound?: ChatModel;
  _llmType?(): string;
  /** Of a model that was given by its name. */
  _getModelInstance?(): Promise<ChatModel>;
}

/** The model that an agent is about to call. */
export interface TargetModel {
  readonly name: string | undefined;
  /** The `model_provider` of its package, for those whose shapes are known. */
  readonly provider: string | undefined;
  /** Whether its replies will not fit Chat Completions. */
  readonly prefersParts: boolean;
  /** The model to call with this prompt. */
  readonly modelFor: (providerOptions: Prompt['providerOptions']) => object;
}

/** By `_llmType`. */
const providers: Partial<Record<string, string>> = {
  anthropic: 'anthropic',
  deepseek: 'deepseek',
  google: 'google',
  googlegenerativeai: 'google-genai',
  openai: 'openai',
};
/** Other servers may refuse the fields that these need. */
const needsReasoningBack = /deepseek|gemini/i;
const bindingBeta = 'thinking-binding-controls-2026-08-01';

export async function targetModelOf(given: ChatModel): Promise<TargetModel> {
  const outer = (await given._getModelInstance?.()) ?? given;
  const model = outer.bound ?? outer;
  const name = typeof model.model === 'string' && model.model ? model.model : undefined;
  const provider = providers[model._llmType?.() ?? ''];
  const isChat = speaksChatCompletions(model);
  const inPlace = (changed: ChatModel): object =>
    outer.bound ? derived(outer, { bound: changed }) : changed;
  return {
    name,
    provider,
    prefersParts: isChat ? model.useResponsesApi === true : provider !== undefined,
    modelFor(providerOptions) {
      if (isChat && needsReasoningBack.test(`${provider} ${name}`)) return inPlace(withReasoning(model));
      const mustDropThinking = provider === 'anthropic' && providerOptions && 'anthropic' in providerOptions;
      return mustDropThinking ? inPlace(droppingUnboundThinking(model)) : given;
    },
  };
}

/** Newer Claude models refuse their thinking once the prompt before it has changed, unless told to drop it. */
function droppingUnboundThinking(model: ChatModel): ChatModel {
  // `ChatAnthropic` has "disabled" where the app set nothing, and this prompt shows that the model thinks.
  const thinking = model.thinking?.type === 'disabled' ? { type: 'adaptive' } : model.thinking;
  return derived(model, {
    thinking: { ...thinking, block_binding: { prefix_mismatch_behavior: 'drop_block' } },
    thinkingExplicitlySet: true,
    betas: [...(model.betas ?? []), bindingBeta],
  });
}
