import { countTokens as cl100kOracle } from 'gpt-tokenizer/encoding/cl100k_base';
import { describe, expect, it } from 'vitest';
import { counterFor } from '../index.js';
import { oracleTokens } from '../testing/oracle.js';
import { imageBlock, messageOf, pngBase64, user } from '../testing/samples.js';

const of = (model?: string) => counterFor({ format: 'openai', model });

describe('the counter for a model', () => {
  it.each([
    [undefined, 'o200k', 1],
    ['gpt-4o-mini', 'o200k', 1],
    ['gpt-4.1', 'o200k', 1],
    ['openai/o3', 'o200k', 1],
    ['gpt-4-turbo', 'cl100k', 1],
    ['gpt-3.5-turbo', 'cl100k', 1],
    ['claude-3-5-sonnet-20241022', 'claude', 1.25],
    ['claude-opus-4-20250514', 'claude', 1.25],
    ['us.anthropic.claude-sonnet-4-6-v1:0', 'claude', 1.25],
    ['anthropic/claude-opus-4.7', 'claude-4.7', 1.6],
    ['claude-fable-5', 'claude-4.7', 1.6],
    ['llama3.1:8b', 'other', 1.25],
  ])('of %s is %s with a margin of %d', (model, tokenizer, margin) => {
    expect(of(model)).toMatchObject({ key: expect.stringContaining(` ${tokenizer} `), margin });
  });

  it('yields to a tokenizer that is chosen', () => {
    expect(counterFor({ format: 'openai', model: 'my-deployment', tokenizer: 'o200k' }).margin).toBe(1);
  });

  it('counts with the encoding of an old model', () => {
    const words = '請求書を確認してください';
    expect(of('gpt-4').countMessage(messageOf('openai', user(words)))).toBe(4 + cl100kOracle(words));
  });

  it('scales text by the margin, and pictures by the rule of the model alone', () => {
    const message = messageOf('anthropic', user([imageBlock(pngBase64(2800, 280))]));
    expect(of('claude-sonnet-4-6').countMessage(message)).toBe(5 + 1046);
    expect(of('claude-opus-4-7').countMessage(message)).toBe(7 + 1000);
    expect(of('gpt-4o').countMessage(message)).toBe(4 + 765);
  });

  it('counts tool definitions, and the instructions that Claude adds for them', () => {
    const parameters = {
      type: 'object',
      properties: { unit: { enum: 'abcdefghijklmnopqrstuvwxyz'.split('') } },
    };
    const tools = JSON.stringify([{ type: 'function', function: { name: 'convert', parameters } }]);
    expect(of().countTools(tools)).toBeGreaterThanOrEqual(Math.max(oracleTokens(tools), 12 + 7 + 26 * 4));
    expect(of('claude-opus-4-7').countTools(tools)).toBe(Math.ceil(of().countTools(tools) * 1.6) + 804);
    expect(of('claude-opus-4-7').countTools('[]')).toBe(0);
    expect(() => of().countTools('"search"')).toThrow(/tools: expected an array/);
  });
});

describe('binding thinking to its prefix', () => {
  it('starts with Fable 5.1 and the models from 5.5', () => {
    const models = [
      'claude-fable-5',
      'claude-fable-5-1',
      'claude-opus-5',
      'claude-haiku-5-5',
      'gpt-5.5',
      undefined,
    ];
    expect(models.filter((model) => of(model).bindsThinking)).toEqual([
      'claude-fable-5-1',
      'claude-haiku-5-5',
    ]);
  });
});
