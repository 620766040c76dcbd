import { type Format, invalidField, type JsonObject, maxTimerMs } from '#contracts';

export interface FallbackOptions {
  /**
   * Called before a model gets a prompt that Turnlog did not build. If it throws, that call fails.
   * Default: a warning on the console.
   */
  readonly onPrompt?: ((prompt: FallbackPrompt) => unknown) | undefined;
  /** Called for messages that will not be stored. Default: an error on the console, without their text. */
  readonly onLost?: ((lost: LostMessages) => unknown) | undefined;
  /** How long a request may take before Turnlog counts as unreachable. It is tried twice. Default: 5 seconds. */
  readonly timeoutMs?: number | undefined;
  /** The pause between attempts to reach Turnlog again. Default: 1 second. */
  readonly retryMs?: number | undefined;
  /** How long a conversation's last prompt stays in memory. Default: 1 hour. */
  readonly keepPromptMs?: number | undefined;
  /** For all kept prompts together, in characters of JSON. Default: 32 million. */
  readonly maxKeptChars?: number | undefined;
  /** For all queued messages together, in characters of JSON. Default: 32 million. */
  readonly maxQueuedChars?: number | undefined;
}

export interface FallbackPrompt {
  readonly conversationId: string;
  /** When Turnlog built the prompt that this one continues. Without one, it has no pins, summaries or memories. */
  readonly keptAt: Date | undefined;
  /** How many of the messages at hand were left out to fit the budget. */
  readonly leftOut: number;
  readonly estimatedTokens: number;
  /** Why Turnlog counts as unreachable. */
  readonly cause: unknown;
}

export type LossReason = 'queue_full' | 'refused' | 'erased' | 'changed' | 'closed';

export interface LostMessages {
  readonly conversationId: string;
  readonly userId: string | undefined;
  readonly reason: LossReason;
  /** With `format` and `sentAt`, as `appendMessages` takes them. */
  readonly messages: JsonObject[];
  readonly format: Format;
  readonly sentAt: string;
  /** They were sent and no answer came, so Turnlog may hold them after all. */
  readonly mayBeStored: boolean;
  /** With `refused`: Turnlog's answer. */
  readonly cause?: unknown;
}

export type Settings = { readonly [Name in keyof FallbackOptions]-?: NonNullable<FallbackOptions[Name]> };

const defaults: Settings = {
  onPrompt: ({ conversationId, keptAt }) =>
    console.warn(
      `Turnlog is unreachable. The prompt for ${JSON.stringify(conversationId)} ` +
        (keptAt
          ? `continues the one of ${keptAt.toISOString()}.`
          : 'has none of its stored history, instructions or pins.'),
    ),
  onLost: ({ conversationId, messages, reason }) =>
    console.error(
      `Turnlog did not store ${messages.length} message(s) of ${JSON.stringify(conversationId)}: ${reason}.`,
    ),
  timeoutMs: 5000,
  retryMs: 1000,
  keepPromptMs: 60 * 60 * 1000,
  maxKeptChars: 32_000_000,
  maxQueuedChars: 32_000_000,
};

export function settingsOf(options: FallbackOptions): Settings {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(defaults, name))
      throw invalidField(name, `is no option. Choose from: ${Object.keys(defaults).join(', ')}.`);
    if (typeof defaults[name as keyof Settings] === 'function') {
      if (typeof value !== 'function') throw invalidField(name, 'must be a function.');
    } else if (typeof value !== 'number' || !(value >= 1 && value <= maxTimerMs)) {
      throw invalidField(name, `must be a number from 1 to ${maxTimerMs}.`);
    }
  }
  return { ...defaults, ...Object.fromEntries(given) };
}
