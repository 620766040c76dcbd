import type { ModelRules } from './model-rules.js';

// Receipts of renderers 1 to 3 hold a model's name and not its rules. They replay by these, which are therefore frozen.

const claudeVersion = /claude-(?:([a-z]+)-)?(\d{1,2})(?:[.-](\d{1,2}))?(?!\d)/;
const openaiName = /(?:^|[/:.])(?:(?:chat)?gpt-|o\d(?:$|-)|codex-|computer-use)/;
const otherName = /gemini|gemma|llama|stral|deepseek|qwen|grok|kimi|glm|command|nova/;
const oldOpenaiName = /gpt-(?:3|4(?:$|[-:]))/;

function claudeRules(name: string): ModelRules {
  const [, family, major, minor = '0'] = claudeVersion.exec(name) ?? [];
  // A name without a version is an alias of a recent model.
  const version = major === undefined ? Infinity : Number(major) * 100 + Number(minor);
  const bindsThinking = version >= (family === 'fable' || family === 'mythos' ? 501 : 505);
  return { vendor: 'anthropic', tokenizer: version >= 407 ? 'claude-4.7' : 'claude', bindsThinking };
}

function openaiImages(name: string): ModelRules['images'] {
  if (name.includes('4o-mini')) return 'openai-4o-mini';
  if (name.includes('-mini')) return 'openai-mini';
  return name.includes('-nano') ? 'openai-nano' : 'openai';
}

export function rulesV1Of(model: string | undefined): ModelRules {
  if (!model) return {};
  const name = model.toLowerCase();
  if (name.includes('claude')) return claudeRules(name);
  if (!openaiName.test(name))
    return { vendor: otherName.test(name) ? 'other' : undefined, tokenizer: 'other' };
  const tokenizer = oldOpenaiName.test(name) ? 'cl100k' : 'o200k';
  return { vendor: 'openai', tokenizer, images: openaiImages(name) };
}
