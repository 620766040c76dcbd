import { invalidField, type Format } from '#contracts';
import type { Vendor } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import type { Message } from '../message.js';
import type { TextCache } from '../text-cache.js';
import { attachmentTokens } from '../tokens/attachment-tokens.js';
import { cl100k, o200k, type Encoding } from '../tokens/encoding.js';
import { imageRules, type ImageRule } from '../tokens/image-tokens.js';
import { countDefinitions } from '../tokens/tool-tokens.js';
import { tallyOf } from '../tokens/tally.js';
import type { ModelRules, Tokenizer } from './model-rules.js';
import { builtInModels } from './model-table.js';
import { rulesV1Of } from './rules-v1.js';

export interface CounterChoice {
  readonly format: Format;
  readonly model?: string;
  /** Overrides the tokenizer that the model's name implies. */
  readonly tokenizer?: Tokenizer;
  /** Default: those of the built-in table for `model`. */
  readonly rules?: ModelRules;
}

export interface TokenCounter {
  /** Its format, tokenizer and rules. Counters with the same key count and render alike, so caches go by it. */
  readonly key: string;
  /** Its counts are those of this encoding, scaled by `margin`. */
  readonly encoding: Encoding;
  /** What the provider adds to a prompt that has tools. */
  readonly toolPromptTokens: number;
  /** About how many of its tokens one o200k token makes. It scales stored counts for a first estimate. */
  readonly margin: number;
  /** Whose model reads the prompt, when its name tells. */
  readonly vendor: Vendor | undefined;
  readonly bindsThinking: boolean;
  /** What the model accepts. Absent for renderers 1 to 3, so a mend that they did not make waits for this. */
  readonly rules: ModelRules | undefined;
  countText(text: string): number;
  /** A message as it stands, in its own format. */
  countMessage(message: Message): number;
  /** Tool definitions, as JSON text, with what the provider adds to a prompt that has any. */
  countTools(json: string, cache?: TextCache): number;
}

interface TokenizerRule {
  readonly encoding: Encoding;
  /** In hundredths, because `10 * 1.1` rounds up to 12. */
  readonly percent: number;
  readonly imageRule?: ImageRule;
  /** The hidden instructions on using tools. */
  readonly toolPromptTokens?: number;
}

const tokenizerRules: Readonly<Record<Tokenizer, TokenizerRule>> = {
  o200k: { encoding: o200k, percent: 100 },
  cl100k: { encoding: cl100k, percent: 100 },
  claude: { encoding: o200k, percent: 125, imageRule: imageRules.claude, toolPromptTokens: 530 },
  'claude-4.7': { encoding: o200k, percent: 160, imageRule: imageRules['claude-4.7'], toolPromptTokens: 804 },
  other: { encoding: o200k, percent: 125 },
};

/** The counter that renderers 1 to 3 replay with. */
export function counterV1For(choice: CounterChoice): TokenCounter {
  const counter = counterFor({ ...choice, rules: rulesV1Of(choice.model) });
  return { ...counter, key: `v1 ${counter.key}`, rules: undefined };
}

export function counterFor(choice: CounterChoice): TokenCounter {
  const { format, rules = builtInModels.rulesOf(choice.model) } = choice;
  const tokenizer = choice.tokenizer ?? rules.tokenizer ?? 'o200k';
  const rule = tokenizerRules[tokenizer];
  const { encoding, percent } = rule;
  const imageRule = (rules.images && imageRules[rules.images]) ?? rule.imageRule ?? codecs[format].imageRule;
  const toolPromptTokens = rule.toolPromptTokens ?? codecs[format].toolPromptTokens;
  const scaled = (tokens: number): number => Math.ceil((tokens * percent) / 100);
  return {
    key: `${format} ${tokenizer} ${JSON.stringify(rules)}`,
    encoding,
    toolPromptTokens,
    margin: percent / 100,
    vendor: rules.vendor,
    bindsThinking: rules.bindsThinking ?? false,
    rules,
    countText: (text) => scaled(encoding.count(text)),
    countMessage(message) {
      const isOwnRule = percent === 100 && imageRule === codecs[message.format].imageRule;
      if (encoding === o200k && (isOwnRule || isAllText(message))) return scaled(message.tokens);
      const { textTokens, attachments } = tallyOf(message.entries, encoding);
      return scaled(textTokens) + attachmentTokens(attachments, imageRule);
    },
    countTools(json, cache) {
      const known = cache ? (cache.derivedFrom(json).toolTokens ??= {}) : {};
      const tokens = (known[encoding.name] ??= countDefinitions(json, encoding));
      if (Number.isNaN(tokens)) throw invalidField('tools', 'expected an array of tool definitions');
      return tokens === 0 ? 0 : scaled(tokens) + toolPromptTokens;
    },
  };
}

function isAllText({ entries }: Message): boolean {
  return entries.every(
    ({ extra, parts }) => !extra && parts.every((part) => part.kind === 'text' && !part.extra),
  );
}
