import { LRUCache } from 'lru-cache';
import { invalidField, type Format } from '#contracts';
import type { Vendor } from '../content/entry.js';
import { parseJson } from '../content/json.js';
import { codecs } from '../formats/codecs.js';
import type { Message } from '../message.js';
import { clearedOnErasure } from '../tokens/text-caches.js';
import { attachmentTokens, imageRules, type ImageRule } from '../tokens/attachment-tokens.js';
import { cl100k, o200k, type Encoding } from '../tokens/encoding.js';
import { traitsOf, type Tokenizer } from './model-traits.js';
import { perform, type Steps } from '../tokens/pausing.js';
import { definitionTokens } from '../tokens/tool-tokens.js';
import { weigh } from '../tokens/weigh.js';

export interface CounterChoice {
  readonly format: Format;
  readonly model?: string;
  /** Overrides the tokenizer that the model's name implies. */
  readonly tokenizer?: Tokenizer;
}

export interface TokenCounter {
  readonly tokenizer: Tokenizer;
  /** Its counts are those of this encoding, scaled by `margin`. */
  readonly encoding: Encoding;
  /** What the provider adds to a prompt that has tools. */
  readonly toolPromptTokens: number;
  /** About how many of its tokens one o200k token makes. It scales stored counts for a first estimate. */
  readonly margin: number;
  /** Whose model reads the prompt, when its name tells. */
  readonly vendor: Vendor | undefined;
  readonly bindsThinking: boolean;
  countText(text: string): number;
  /** A message as it stands, in its own format. */
  countMessage(message: Message): number;
  /** Tool definitions, as JSON text, with what the provider adds to a prompt that has any. */
  countTools(json: string): number;
}

interface TokenizerRule {
  readonly encoding: Encoding;
  /** In hundredths, because `10 * 1.1` rounds up to 12. */
  readonly percent: number;
  readonly imageRule?: ImageRule;
  /** The hidden instructions on using tools. */
  readonly toolPromptTokens?: number;
}

const rules: Readonly<Record<Tokenizer, TokenizerRule>> = {
  o200k: { encoding: o200k, percent: 100 },
  cl100k: { encoding: cl100k, percent: 100 },
  claude: { encoding: o200k, percent: 125, imageRule: imageRules.claude, toolPromptTokens: 530 },
  'claude-4.7': { encoding: o200k, percent: 160, imageRule: imageRules['claude-4.7'], toolPromptTokens: 804 },
  other: { encoding: o200k, percent: 125 },
};

const counters = new LRUCache<string, TokenCounter>({ max: 256 });
/** Apps send the same definitions with every request. */
const toolCounts = new Map(
  [o200k, cl100k].map((encoding) => [
    encoding,
    clearedOnErasure(
      new LRUCache<string, number>({
        max: 256,
        maxSize: 2 ** 22,
        sizeCalculation: (_count, json) => json.length,
      }),
    ),
  ]),
);

function* countingDefinitions(json: string, encoding: Encoding): Steps<number> {
  const tools = parseJson(json);
  if (typeof tools !== 'object') throw invalidField('tools', 'expected an array of tool definitions');
  return yield* encoding.calculating((counter) => definitionTokens(tools, counter));
}

function countDefinitions(json: string, encoding: Encoding): number {
  const counts = toolCounts.get(encoding)!;
  let tokens = counts.get(json);
  if (tokens === undefined) {
    tokens = perform({
      kind: `${encoding.name} tools`,
      text: json,
      start: () => countingDefinitions(json, encoding),
    });
    counts.set(json, tokens);
  }
  return tokens;
}

function createCounter({ format, model, tokenizer: chosen }: CounterChoice): TokenCounter {
  const traits = model === undefined ? undefined : traitsOf(model);
  const tokenizer = chosen ?? traits?.tokenizer ?? 'o200k';
  const rule = rules[tokenizer];
  const { encoding, percent } = rule;
  const imageRule = rule.imageRule ?? traits?.imageRule ?? codecs[format].imageRule;
  const toolPromptTokens = rule.toolPromptTokens ?? codecs[format].toolPromptTokens;
  const scaled = (tokens: number): number => Math.ceil((tokens * percent) / 100);
  return {
    tokenizer,
    encoding,
    toolPromptTokens,
    margin: percent / 100,
    vendor: traits?.vendor,
    bindsThinking: traits?.bindsThinking ?? false,
    countText: (text) => scaled(encoding.count(text)),
    countMessage(message) {
      const isOwnRule = percent === 100 && imageRule === codecs[message.format].imageRule;
      if (encoding === o200k && (isOwnRule || isAllText(message))) return scaled(message.tokens);
      const { textTokens, attachments } = weigh(message.entries, encoding);
      return scaled(textTokens) + attachmentTokens(attachments, imageRule);
    },
    countTools(json) {
      const tokens = countDefinitions(json, encoding);
      return tokens === 0 ? 0 : scaled(tokens) + toolPromptTokens;
    },
  };
}

function isAllText({ entries }: Message): boolean {
  return entries.every(
    ({ extra, parts }) => !extra && parts.every((part) => part.kind === 'text' && !part.extra),
  );
}

/** The counter for a model. Equal choices give the same object, which is what renderings are memoized by. */
export function counterFor(choice: CounterChoice): TokenCounter {
  const key = `${choice.format} ${choice.tokenizer ?? ''} ${choice.model ?? ''}`;
  let counter = counters.get(key);
  if (!counter) counters.set(key, (counter = createCounter({ ...choice, model: choice.model || undefined })));
  return counter;
}
