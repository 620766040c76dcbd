import type { Vendor } from '../content/entry.js';
import { imageRules, type ImageRule } from '../tokens/attachment-tokens.js';

export const tokenizers = ['o200k', 'cl100k', 'claude', 'claude-4.7', 'other'] as const;
export type Tokenizer = (typeof tokenizers)[number];

/** What a model's name tells about it. */
export interface ModelTraits {
  /** Unknown for a name such as a deployment's, which could stand for any model. */
  readonly vendor?: Vendor;
  readonly tokenizer: Tokenizer;
  readonly imageRule?: ImageRule;
  /** Whether the model refuses its own thinking once anything before that thinking has changed. */
  readonly bindsThinking?: boolean;
}

/** Matches `claude-3-5-sonnet`, `claude-opus-4-7` and `claude-sonnet-4.5`, and takes no date for a minor version. */
const claudeVersion = /claude-(?:([a-z]+)-)?(\d{1,2})(?:[.-](\d{1,2}))?(?!\d)/;
const openaiName = /(?:^|[/:.])(?:(?:chat)?gpt-|o\d(?:$|-)|codex-|computer-use)/;
const otherName = /gemini|gemma|llama|stral|deepseek|qwen|grok|kimi|glm|command|nova/;
const oldOpenaiName = /gpt-(?:3|4(?:$|[-:]))/;

function claudeTraits(name: string): ModelTraits {
  const [, family, major, minor = '0'] = claudeVersion.exec(name) ?? [];
  // A name without a version is an alias of a recent model.
  const version = major === undefined ? Infinity : Number(major) * 100 + Number(minor);
  const tokenizer = version >= 407 ? 'claude-4.7' : 'claude';
  const bindsThinking = version >= (family === 'fable' || family === 'mythos' ? 501 : 505);
  return { vendor: 'anthropic', tokenizer, imageRule: imageRules[tokenizer], bindsThinking };
}

function openaiImageRule(name: string): ImageRule {
  if (name.includes('4o-mini')) return imageRules['openai-4o-mini'];
  if (name.includes('-mini')) return imageRules['openai-mini'];
  return name.includes('-nano') ? imageRules['openai-nano'] : imageRules.openai;
}

export function traitsOf(model: string): ModelTraits {
  const name = model.toLowerCase();
  if (name.includes('claude')) return claudeTraits(name);
  if (!openaiName.test(name))
    return { vendor: otherName.test(name) ? 'other' : undefined, tokenizer: 'other' };
  const tokenizer = oldOpenaiName.test(name) ? 'cl100k' : 'o200k';
  return { vendor: 'openai', tokenizer, imageRule: openaiImageRule(name) };
}
