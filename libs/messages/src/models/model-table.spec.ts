import { describe, expect, it } from 'vitest';
import { builtInModels, counterFor, ModelTable } from '../index.js';
import { messageOf, pngBase64, user } from '../testing/samples.js';

describe('the window of a model', () => {
  it.each([
    ['gpt-6-sol', 922_000],
    ['gpt-5.5', 922_000],
    ['openai/GPT-5.4-mini', 272_000],
    ['gpt-5.1-codex', 272_000],
    ['gpt-4o-2024-08-06', 128_000],
    ['gpt-35-turbo', 16_385],
    ['anthropic/claude-opus-4.8', 1_000_000],
    ['claude-haiku-4-5@20251001', 200_000],
    ['models/gemini-2.5-pro', 1_048_576],
    ['us.anthropic.claude-opus-4-6-v1', 1_000_000],
    ['openai/gpt-5.5:online', 922_000],
    ['ft:gpt-3.5-turbo-0125:acme:support-chat:abc', 16_385],
    ['deepseek-chat', 131_072],
    ['deepseek-v4-pro', 1_000_000],
  ])('%s is %d', (model, tokens) => {
    expect(builtInModels.factsOf(model).windowTokens).toBe(tokens);
  });

  it.each([
    'deepseek-r1:8b',
    'deepseek-r1:latest',
    'glm4:latest',
    'DeepSeek-R1-Distill-Qwen-7B',
    'gemma-3-4b-it',
    'qwen3:8b',
    'my-deployment',
  ])('is unknown for %s, whose server decides it', (model) =>
    expect(builtInModels.factsOf(model).windowTokens).toBeUndefined(),
  );
});

describe('a newer model of a known family', () => {
  it.each([
    ['gpt-7.1-nova', 'gpt-6-sol', 272_000],
    ['gpt-10', 'gpt-6-sol', 272_000],
    ['gpt-7-chat-latest', 'gpt-6-sol', 128_000],
    ['claude-sonnet-6', 'claude-opus-5-5', 200_000],
    ['claude-saga-6-2-20280101', 'claude-opus-5-5', 200_000],
    ['gemini-9-ultra', 'gemini-3.5-flash', 1_048_576],
    ['deepseek-v9', 'deepseek-chat', 131_072],
    ['magistral-huge-2901', 'mistral-large-latest', undefined],
  ])('%s has the rules of %s, and a window of %d', (model, known, windowTokens) => {
    expect(builtInModels.factsOf(model)).toEqual({ ...builtInModels.rulesOf(known), windowTokens });
    expect(builtInModels.rulesOf(model).vendor).toBeDefined();
  });
});

it.each([
  ['claude-37-sonnet', 'claude-3-7-sonnet-latest'],
  ['claude-sonnet-45', 'claude-sonnet-4-5'],
  ['Claude3.5Sonnet', 'claude-3-5-sonnet-latest'],
  ['anthropic.claude-v2:1', 'claude-2'],
  ['Qwen3.5-27B-Claude-4.6-Opus-Reasoning-Distilled', 'qwen3.5-plus'],
  ['databricks-gpt-5-5', 'gpt-5.5'],
  ['gpt-41', 'gpt-4.1'],
  ['chat-latest', 'gpt-6-sol'],
  ['orchestral-prod', 'my-deployment'],
])('%s has the rules of %s', (model, known) => {
  expect(builtInModels.rulesOf(model)).toEqual(builtInModels.rulesOf(known));
});

describe("an operator's own rows", () => {
  const table = new ModelTable({
    'local-*': { windowTokens: 4096 },
    'local-gem*': { like: 'Gemma-3', windowTokens: 2048 },
    'local-gem': { alternatingRoles: false },
    'GPT-5.5': { windowTokens: 200_000 },
  });

  it('apply together, the whole name over a pattern and a longer pattern over a shorter', () => {
    expect(table.factsOf('local-x')).toMatchObject({ windowTokens: 4096, tokenizer: 'other' });
    expect(table.factsOf('Local-Gemstone')).toMatchObject({ windowTokens: 2048, systemMessages: 'first' });
    expect(table.factsOf('local-gem')).toMatchObject({ windowTokens: 2048, alternatingRoles: false });
  });

  it('change only the facts that they give', () => {
    expect(table.factsOf('gpt-5.5')).toEqual({ ...builtInModels.rulesOf('gpt-5.5'), windowTokens: 200_000 });
  });
});

describe("OpenAI's patches", () => {
  const tokensOf = (model: string, url: string, detail?: string) =>
    counterFor({ format: 'openai', model }).countMessage(
      messageOf('openai', user([{ type: 'image_url', image_url: { url, detail } }])),
    ) - 4;

  it.each([
    ['gpt-5.1', 3000, 3000, undefined, 765],
    ['gpt-5.2', 3000, 3000, 'low', 4916],
    ['gpt-5.4-mini', 4096, 4096, undefined, 3000],
    ['gpt-5.5', 3000, 3000, undefined, 10_604],
    ['gpt-5.5', 6000, 6000, 'original', 12_000],
    ['gpt-5.5', 1024, 1024, 'high', 1229],
    ['gpt-6-astra', 2048, 1024, 'low', 154],
    ['gpt-6-astra', 4096, 512, 'high', 2458],
    ['gpt-7', 4800, 4800, 'auto', 27_000],
    ['gpt-4.1-mini', 1024, 1024, 'high', 1659],
  ])('make an image for %s of %d by %d at %s cost %d', (model, width, height, detail, tokens) => {
    expect(tokensOf(model, `data:image/png;base64,${pngBase64(width, height)}`, detail)).toBe(tokens);
  });

  it('take an image of unknown size for one at high detail, unless it asks for more', () => {
    expect(tokensOf('gpt-6', 'https://example.com/a.png')).toBe(3000);
    expect(tokensOf('gpt-6', 'https://example.com/a.png', 'original')).toBe(12_000);
  });
});
