import type { ModelFacts } from './model-rules.js';

/** Models that share their rules. */
export interface Family extends ModelFacts {
  /** Matches a lower-case name. Where `from` is set, its first two groups are the major and the minor version. */
  readonly names: RegExp;
  /** The first version of the row. */
  readonly from?: readonly [major: number, minor: number];
}

/** A version as `4-7`, `4.7` or `47`. The start of a date is no minor version. */
const version = String.raw`(1\d|\d)(?:[.-]?(\d{1,2}))?(?!\d)`;

const claudeNames = new RegExp(`claude[-_]?(?:[a-z]+-|v)?${version}`);
const fableNames = new RegExp(`claude-(?:fable|mythos)-${version}`);
const claude: ModelFacts = { vendor: 'anthropic', tokenizer: 'claude', windowTokens: 200_000 };
const claude47: ModelFacts = { ...claude, tokenizer: 'claude-4.7' };
const claude48: ModelFacts = { ...claude47, systemMessages: 'after-user' };

const gptNames = new RegExp(`(?:^|[/:._-])gpt-${version}`);
const gpt: ModelFacts = { vendor: 'openai', tokenizer: 'o200k', images: 'openai' };
const gpt4: ModelFacts = { ...gpt, tokenizer: 'cl100k' };
const gpt5: ModelFacts = { ...gpt, windowTokens: 272_000 };
const reasoner: ModelFacts = { ...gpt, windowTokens: 200_000 };

const gemini: ModelFacts = {
  vendor: 'google',
  tokenizer: 'other',
  images: 'gemini-3',
  systemMessages: 'first',
  endsWithUser: true,
  callsFollowUser: true,
  signsCalls: true,
  mediaInResults: true,
  windowTokens: 1_048_576,
};
const gemini2: ModelFacts = { ...gemini, images: 'gemini-2', signsCalls: false, mediaInResults: false };

const other: ModelFacts = { vendor: 'other', tokenizer: 'other', systemMessages: 'anywhere', callIds: 'any' };
const alternating: ModelFacts = { ...other, systemMessages: 'first', alternatingRoles: true };
const withoutTools: ModelFacts = { ...alternating, knowsTools: false };
const mistralNames = /(?:mi|mini|magi|code|dev|math|lean)stral|(?:mi|pi|vo)xtral/;

/**
 * The first row that matches a name counts. The newest row of a family also serves the versions that come after it.
 * A row's window is the smallest that is usual in it, and stands in for a model that `windows.ts` does not list.
 */
export const families: readonly Family[] = [
  // Open models come first, since a tuned one is often named after the model whose answers it learned from too.
  { names: /gemma-?(?:[27]b|1\.1|2\b)|gemma:|codegemma/, ...withoutTools, systemMessages: 'none' },
  { names: /gemma-?3|llama-?2\b|codellama/, ...withoutTools },
  { names: /gemma|command-[ar]|sonar/, ...alternating },
  { names: /deepseek/, ...other, windowTokens: 131_072 },
  { names: mistralNames, ...alternating, endsWithUser: true, callIds: 'nine-characters' },
  { names: /qwen|qwq/, ...other, systemMessages: 'first' },

  { names: claudeNames, from: [5, 5], ...claude48, bindsThinking: true },
  { names: fableNames, from: [5, 1], ...claude48, bindsThinking: true },
  { names: /claude-sonnet-5(?![.-]?\d{1,2}\b)/, ...claude47 },
  { names: claudeNames, from: [4, 8], ...claude48 },
  { names: claudeNames, from: [4, 7], ...claude47 },
  { names: claudeNames, ...claude },
  // An alias could be any Claude, so it gets the strictest rules.
  { names: /claude/, ...claude47, bindsThinking: true },

  { names: /gpt-oss/, ...gpt, windowTokens: 131_072 },
  { names: /gpt-3\.?5/, ...gpt4, windowTokens: 16_385 },
  { names: gptNames, from: [5, 6], ...gpt5, images: 'openai-5.6' },
  { names: gptNames, from: [5, 5], ...gpt5, images: 'openai-5.5' },
  { names: gptNames, from: [5, 4], ...gpt5, images: 'openai-5.4' },
  { names: gptNames, from: [5, 2], ...gpt5, images: 'openai-5.2' },
  { names: /(?:^|\/|gpt-)(?:chat-latest|daybreak)/, ...gpt5, images: 'openai-5.6' },
  { names: /gpt-5.*-mini/, ...gpt5, images: 'openai-mini' },
  { names: /gpt-5.*-nano/, ...gpt5, images: 'openai-nano' },
  { names: /gpt-5/, ...gpt5 },
  { names: /gpt-4\.?1-mini/, ...gpt, images: 'openai-4.1-mini', windowTokens: 1_000_000 },
  { names: /gpt-4\.?1-nano/, ...gpt, images: 'openai-nano', windowTokens: 1_000_000 },
  { names: /gpt-4\.?1\b/, ...gpt, windowTokens: 1_000_000 },
  { names: /gpt-4o-mini/, ...gpt, images: 'openai-4o-mini', windowTokens: 128_000 },
  { names: /gpt-4(?:o|\.5)/, ...gpt, windowTokens: 128_000 },
  { names: /gpt-4-(?:turbo|\d{4}-)/, ...gpt4, windowTokens: 128_000 },
  { names: /gpt-4-32k/, ...gpt4, windowTokens: 32_768 },
  { names: /gpt-4(?:$|[-:])/, ...gpt4, windowTokens: 8192 },
  { names: /(?:^|[/:.])o1-(?:mini|preview)/, ...gpt, windowTokens: 128_000 },
  { names: /(?:^|[/:.])(?:o\d|codex)-mini/, ...reasoner, images: 'openai-mini' },
  { names: /(?:^|[/:.])o\d(?:$|-)/, ...reasoner },
  { names: /(?:^|[/:.])(?:(?:chat)?gpt-|codex-|computer-use)/, ...gpt },

  { names: /gemini-[12]\b.*(?:image|tts|live|audio)/, ...gemini2, windowTokens: 32_768 },
  { names: /gemini.*(?:image|tts|live|audio)/, ...gemini, windowTokens: 32_768 },
  { names: /gemini-[12]\b/, ...gemini2 },
  { names: /gemini/, ...gemini },

  { names: /kimi|grok-/, ...other, windowTokens: 131_072 },
  { names: /glm-?[4-9]/, ...other, windowTokens: 128_000 },
  { names: /llama|grok|moonshot|glm|command|nova|minimax/, ...other },
];

/** For a name that no row matches. Its messages go back much as its server sent them. */
export const unknownModel: Family = {
  names: /./,
  tokenizer: 'other',
  systemMessages: 'anywhere',
  callIds: 'any',
};
