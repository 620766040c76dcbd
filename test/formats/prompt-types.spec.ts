import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { type Format, formats } from '#contracts';
import { turnsIn } from '../../libs/messages/src/testing/arbitraries.js';
import { render } from '../../libs/messages/src/testing/samples.js';
import { root, runNode } from '../cli/run.js';

const imports = `
import type Anthropic from '@anthropic-ai/sdk';
import type { Content } from '@google/genai';
import type { ModelMessage } from 'ai';
import type { ModelMessage as ModelMessage7 } from 'ai-7';
import type OpenAI from 'openai';`;

interface Sdk {
  /** The SDK's types of one message. */
  readonly messageTypes: readonly string[];
  readonly systemType?: string;
  readonly model: string;
  /** A key deep inside its prompts. The check must fail once that is misspelled. */
  readonly key: string;
}

const sdks: Record<Format, Sdk> = {
  openai: { messageTypes: ['OpenAI.ChatCompletionMessageParam'], model: 'gpt-5', key: 'arguments' },
  anthropic: {
    messageTypes: ['Anthropic.MessageParam'],
    systemType: "Anthropic.MessageCreateParams['system']",
    model: 'claude-opus-5-5',
    key: 'media_type',
  },
  'openai-responses': {
    messageTypes: ['OpenAI.Responses.ResponseInputItem'],
    model: 'gpt-5',
    key: 'call_id',
  },
  'ai-sdk': { messageTypes: ['ModelMessage', 'ModelMessage7'], model: 'gemini-3-pro', key: 'toolName' },
  gemini: { messageTypes: ['Content'], systemType: 'Content', model: 'gemini-3-pro', key: 'mimeType' },
};

/** One message for each arrangement of keys, roles and types, since the compiler sees nothing else of it. */
function oneOfEachShape(texts: readonly string[]): string[] {
  const shapeOf = (json: string) =>
    JSON.stringify(JSON.parse(json), (key, value) =>
      typeof value === 'string' && !/^(type|role|status|detail|format|media_type)$/.test(key) ? '' : value,
    );
  return [...new Map(texts.map((json) => [shapeOf(json), json])).values()];
}

/** Lines of TypeScript, each of which gives the SDK a rendered message as a literal. */
function linesFor(format: Format): { right: string[]; wrong: string[] } {
  const { messageTypes, systemType, model, key } = sdks[format];
  const prompts = formats
    .filter((from) => from !== format)
    .flatMap((from) => fc.sample(turnsIn(from), { seed: 3, numRuns: 60 }))
    .flatMap((turns, index) => {
      const instructions = ['Be brief.', 'Quote prices in euros.'].slice(index % 3);
      const items = [
        ...instructions.map((content) => ({ kind: 'instructions' as const, content })),
        ...turns,
      ];
      return [render(format, items), render(format, items, { model })];
    });
  const messages = oneOfEachShape(prompts.flatMap(({ texts }) => texts));
  const systems = oneOfEachShape(prompts.flatMap(({ system }) => JSON.stringify(system) ?? []));
  const typed = (json: string) => messageTypes.map((type) => `(${json}) satisfies ${type};`);
  const sample = messages.find((json) => json.includes(`"${key}":`))!;
  return {
    right: [...messages.flatMap(typed), ...systems.map((json) => `(${json}) satisfies ${systemType};`)],
    wrong: typed(sample.replace(`"${key}":`, `"${key}s":`)),
  };
}

it("renders prompts from every other format that have the types of each provider's SDK", async () => {
  // The files are inside the project, where they find its packages.
  mkdirSync(`${root}node_modules/.cache`, { recursive: true });
  const folder = mkdtempSync(`${root}node_modules/.cache/prompt-types-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = formats.map((format) => {
    const { right, wrong } = linesFor(format);
    expect(right.length).toBeGreaterThan(30);
    const refused = wrong.flatMap((line) => ['// @ts-expect-error', line]);
    writeFileSync(`${folder}/${format}.mts`, [imports, ...right, ...refused].join('\n'));
    return `${folder}/${format}.mts`;
  });
  const options =
    '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node';
  const ran = await runNode(['node_modules/typescript/bin/tsc', ...options.split(' '), ...files]);
  expect(ran).toMatchObject({ code: 0, stdout: '' });
});
