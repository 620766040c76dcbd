import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { usageError } from '../../terminal/exit.js';
import { excerpt, tryParseJson } from '../../terminal/text.js';
import type { Provider } from './providers.js';

/** A prompt in the provider's own format, as the server answers it. */
export interface ModelInput {
  readonly messages: readonly unknown[];
  readonly system?: unknown;
}

interface ModelApi {
  readonly baseUrl: string;
  readonly path: string;
  readonly fields: object;
  readonly headers: (apiKey: string) => Record<string, string>;
  readonly reply: z.ZodType<string>;
}

const apis: Record<Provider, ModelApi> = {
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    path: '/chat/completions',
    fields: {},
    headers: (apiKey) => ({ ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),
    reply: z
      .object({ choices: z.array(z.object({ message: z.object({ content: z.string().nullish() }) })) })
      .transform(({ choices }) => choices[0]?.message.content ?? ''),
  },
  anthropic: {
    baseUrl: 'https://api.anthropic.com/v1',
    path: '/messages',
    fields: { max_tokens: 4096 },
    headers: (apiKey) => ({ 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }),
    reply: z
      .object({ content: z.array(z.object({ text: z.string().optional() })) })
      .transform(({ content }) => content.map(({ text }) => text ?? '').join('')),
  },
};

const maxAttempts = 5;
const timeoutMs = 120_000;
const maxWaitMs = 60_000;

/**
 * Sends a prompt exactly as the server rendered it. An SDK would change it, and the score would measure the SDK too.
 */
export class Model {
  private readonly url: string;
  private readonly api: ModelApi;

  constructor(
    readonly provider: Provider,
    private readonly access: { readonly baseUrl?: string; readonly apiKey: string },
  ) {
    this.api = apis[provider];
    const { baseUrl = this.api.baseUrl } = access;
    const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
      throw usageError(
        '--base-url: expected a URL with no password or query, such as http://localhost:8080/v1.',
      );
    }
    if (/[^!-~]/.test(access.apiKey))
      throw usageError('TURNLOG_EVAL_API_KEY: must be printable ASCII with no space.');
    this.url = url.origin + (url.pathname.replace(/\/+$/, '') || '/v1') + this.api.path;
  }

  /** A model that cannot be reached stops the run, because counting that as a wrong answer would blame the memory. */
  async reply(model: string, { messages, system }: ModelInput, signal: AbortSignal): Promise<string> {
    const body = JSON.stringify({ model, ...this.api.fields, system, messages });
    for (let attempt = 1; ; attempt++) {
      const { status, text, waitMs = 250 * 2 ** attempt } = await this.post(body, signal);
      if (status === 200) return this.textOf(text);
      const isTemporary = status === undefined || status === 408 || status === 429 || status >= 500;
      if (!isTemporary || attempt === maxAttempts) {
        const shown = this.access.apiKey ? text.replaceAll(this.access.apiKey, '[key]') : text;
        throw new Error(
          `The model at ${this.url} ${status ? `answered ${status}` : 'did not answer'}: ${excerpt(shown, 300)}`,
        );
      }
      await sleep(Math.min(waitMs, maxWaitMs), undefined, { signal });
    }
  }

  private async post(
    body: string,
    signal: AbortSignal,
  ): Promise<{ status?: number; text: string; waitMs?: number }> {
    try {
      const response = await fetch(this.url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...this.api.headers(this.access.apiKey) },
        body,
        redirect: 'manual',
        signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]),
      });
      const seconds = Number.parseFloat(response.headers.get('retry-after') ?? '');
      return {
        status: response.status,
        text: await response.text(),
        waitMs: seconds >= 0 ? 1000 * seconds : undefined,
      };
    } catch (error) {
      signal.throwIfAborted();
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      return { text: cause instanceof Error ? cause.message : String(cause) };
    }
  }

  private textOf(body: string): string {
    const reply = this.api.reply.safeParse(tryParseJson(body));
    if (reply.success) return reply.data;
    throw new Error(`The answer of ${this.url} is not in the format of --provider ${this.provider}.`);
  }
}
