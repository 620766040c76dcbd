import type { LanguageModel } from 'ai';
import { type CallMeter, SummarizerFailure, type SummarizerUsage } from '../ports/summarizer.js';
import { callFailure, type FailedCall } from './call-failure.js';
import type { ModelSettings } from './model-settings.js';
import type { Brief } from './prompt.js';

type ProviderModel = Extract<LanguageModel, { specificationVersion: 'v3' }>;
type Generation = Awaited<ReturnType<ProviderModel['doGenerate']>>;

/** The request options that a server accepts. They are learned from its refusals, once for each process. */
interface RequestStyle {
  readonly format: 'schema' | 'json' | 'text';
  readonly cap: 'max_tokens' | 'max_completion_tokens';
}

export interface Completion {
  readonly text: string;
  readonly usage: SummarizerUsage;
  /** Set where the model did not finish, so that the text must not be used. */
  readonly failure?: SummarizerFailure;
}

const maxStyleChanges = 3;
const cutOffReasons = new Set(['length', 'max_tokens', 'model_context_window_exceeded', 'pause_turn']);
const declinedReasons = new Set(['content_filter', 'refusal']);

/** Makes one call to the model. It asks again only to find the request style, and never retries a failure. */
export class ModelClient {
  private provider: Promise<ProviderModel> | undefined;
  private style: RequestStyle;

  constructor(private readonly settings: ModelSettings) {
    // Reasoning models refuse `max_tokens`, and some compatible servers silently ignore its successor.
    const isReasoningModel = /(?:^|\/)(?:gpt-[5-9]|o\d)/.test(settings.model);
    const cap = isReasoningModel && settings.kind === 'openai' ? 'max_completion_tokens' : 'max_tokens';
    this.style = { format: 'schema', cap };
  }

  /** Throws `SummarizerFailure` for an outage, and the signal's reason once it is aborted. */
  async complete(brief: Brief, request: string, signal: AbortSignal, meter?: CallMeter): Promise<Completion> {
    const model = await (this.provider ??= this.load());
    let style = this.style;
    for (let changes = 0; ; changes++) {
      signal.throwIfAborted();
      await meter?.sending();
      const timeout = AbortSignal.timeout(this.settings.timeoutMs);
      try {
        const generation = await this.generate(
          model,
          style,
          brief,
          request,
          AbortSignal.any([signal, timeout]),
        );
        this.style = style;
        const completion = completionOf(generation);
        await meter?.answered(completion.usage);
        return completion;
      } catch (error) {
        signal.throwIfAborted();
        if (timeout.aborted) {
          throw new SummarizerFailure(
            'timeout',
            `The model did not answer within ${this.settings.timeoutMs} ms.`,
          );
        }
        const call: FailedCall = error instanceof Error ? error : { message: String(error) };
        const next = changes < maxStyleChanges ? this.styleAfter(style, call) : undefined;
        if (!next) throw callFailure(call, this.settings.apiKey);
        style = next;
      }
    }
  }

  /** The providers are slow to import, and most servers never use them. */
  private async load(): Promise<ProviderModel> {
    const { kind, model, baseUrl: baseURL, apiKey } = this.settings;
    if (kind === 'anthropic') {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      return createAnthropic({ baseURL, apiKey })(model);
    }
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return createOpenAICompatible({ name: 'compatible', baseURL, apiKey, supportsStructuredOutputs: true })(
      model,
    );
  }

  /** No temperature is sent, since reasoning models refuse one. */
  private generate(
    model: ProviderModel,
    { format, cap }: RequestStyle,
    { instructions, answerSchema }: Brief,
    request: string,
    abortSignal: AbortSignal,
  ): PromiseLike<Generation> {
    const { outputTokens } = this.settings;
    return model.doGenerate({
      prompt: [
        { role: 'system', content: instructions },
        { role: 'user', content: [{ type: 'text', text: request }] },
      ],
      maxOutputTokens: cap === 'max_tokens' ? outputTokens : undefined,
      responseFormat:
        format === 'text'
          ? undefined
          : { type: 'json', name: 'summary', schema: format === 'schema' ? answerSchema : undefined },
      providerOptions: {
        compatible: cap === 'max_tokens' ? {} : { max_completion_tokens: outputTokens },
        anthropic: { structuredOutputMode: 'outputFormat' },
      },
      abortSignal,
    });
  }

  private styleAfter(style: RequestStyle, call: FailedCall): RequestStyle | undefined {
    const { statusCode, responseBody = '' } = call;
    if (statusCode !== 400 && statusCode !== 422) return undefined;
    const compatible = this.settings.kind === 'openai';
    if (
      compatible &&
      responseBody.includes('max_completion_tokens') &&
      !/context length|too large/i.test(responseBody)
    ) {
      return { ...style, cap: style.cap === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens' };
    }
    if (
      style.format !== 'text' &&
      /response.?format|output.?(?:config|format)|schema|json.?(?:object|mode)|grammar|structured/i.test(
        responseBody,
      )
    ) {
      return { ...style, format: compatible && style.format === 'schema' ? 'json' : 'text' };
    }
    return undefined;
  }
}

function completionOf({ content, finishReason, usage }: Generation): Completion {
  return {
    text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    usage: { inputTokens: usage.inputTokens.total ?? 0, outputTokens: usage.outputTokens.total ?? 0 },
    failure: unfinished(finishReason),
  };
}

function unfinished({ raw = '', unified }: Generation['finishReason']): SummarizerFailure | undefined {
  if (cutOffReasons.has(raw)) {
    return new SummarizerFailure('cut_off', `The model was cut off (${raw}). The answer must be shorter.`);
  }
  // The provider reports a `message.refusal` as a content filter, whatever the raw reason was.
  if (declinedReasons.has(raw) || unified === 'content-filter') {
    return new SummarizerFailure('declined', 'The model declined to write the summary.');
  }
  if (raw === 'schema_enforcement_failed')
    return new SummarizerFailure('malformed', 'The model could not keep to the schema.');
  if (raw === 'error')
    return new SummarizerFailure('unavailable', 'The model failed while it was answering.');
  return undefined;
}
