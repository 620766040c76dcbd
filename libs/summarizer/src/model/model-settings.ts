import { maxTimerMs, TurnlogError } from '#contracts';

export interface ModelSummarizerConfig {
  /** `openai` is any server that speaks Chat Completions. */
  readonly kind: 'openai' | 'anthropic';
  readonly model: string;
  /** The provider's own API by default. */
  readonly baseUrl?: string;
  readonly apiKey?: string;
  /** For each call. 60 seconds by default. */
  readonly timeoutMs?: number;
  /** The model's context window. Sources that do not fit are split. 16,000 by default. */
  readonly windowTokens?: number;
  /** The cap on an answer, which reasoning also spends. A quarter of the window by default, up to 8,000. */
  readonly outputTokens?: number;
}

export type ModelSettings = Required<ModelSummarizerConfig>;

const defaultBaseUrls = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com/v1' };
const smallestWindowTokens = 2000;

export function modelSettings(config: ModelSummarizerConfig): ModelSettings {
  const { kind, model, apiKey = '', timeoutMs = 60_000, windowTokens = 16_000 } = config;
  const outputTokens = config.outputTokens ?? Math.min(8000, Math.floor(windowTokens / 4));
  if (model.trim() === '') throw invalid('model', 'name the model that writes the summaries');
  if (!within(timeoutMs, 1, maxTimerMs)) throw invalid('timeoutMs', 'give a whole number of milliseconds');
  if (!within(windowTokens, smallestWindowTokens, Infinity)) {
    throw invalid('windowTokens', `give a whole number of at least ${smallestWindowTokens}`);
  }
  if (!within(outputTokens, 1, windowTokens / 2))
    throw invalid('outputTokens', 'give at most half of the window');
  return { kind, model, apiKey, timeoutMs, windowTokens, outputTokens, baseUrl: baseUrlOf(config) };
}

function baseUrlOf({ kind, baseUrl = defaultBaseUrls[kind] }: ModelSummarizerConfig): string {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw invalid(
      'baseUrl',
      'give an http or https URL with no credentials or query, such as http://localhost:8080/v1',
    );
  }
  // Anthropic's own SDKs take the bare host, and every compatible server answers under /v1.
  return url.origin + (url.pathname.replace(/\/$/, '') || '/v1');
}

function within(value: number, least: number, most: number): boolean {
  return Number.isInteger(value) && value >= least && value <= most;
}

function invalid(field: string, remedy: string): TurnlogError {
  return new TurnlogError('invalid_request', `The summarizer's ${field} is not valid: ${remedy}.`);
}
