// Rewrites the table of context windows from the model list that the LiteLLM project maintains (MIT licence).
//
//   node scripts/update-model-windows.js model_prices_and_context_window.json
import { readFileSync, writeFileSync } from 'node:fs';

const table = new URL('../libs/messages/src/models/windows.ts', import.meta.url);

/** Those who make a model and host it. A reseller may cut the window. */
const makers = new Set(['openai', 'anthropic', 'gemini', 'deepseek', 'mistral', 'xai', 'moonshot', 'zai']);
/** A name with a count of parameters is also run locally, with whatever window its server was given. */
const parameterCount = /\d+b\b/;
/** For some OpenAI models the list gives the whole window, of which the largest output is not open to input. */
const wholeWindows = new Set([400_000, 1_050_000]);

function inputTokensOf({ litellm_provider: maker, max_input_tokens: input, max_output_tokens: output }) {
  return maker === 'openai' && wholeWindows.has(input) ? input - output : input;
}

const [file] = process.argv.slice(2);
if (!file) throw new Error("Name a copy of LiteLLM's model_prices_and_context_window.json.");

const windows = new Map();
for (const [id, model] of Object.entries(JSON.parse(readFileSync(file, 'utf8')))) {
  const name = id.toLowerCase().split('/').at(-1);
  const tokens = inputTokensOf(model);
  if (!makers.has(model.litellm_provider) || !['chat', 'responses'].includes(model.mode)) continue;
  if (!Number.isInteger(tokens) || parameterCount.test(name) || !/^[\w.-]+$/.test(name)) continue;
  windows.set(name, Math.min(tokens, windows.get(name) ?? Infinity));
}

const rows = [...windows].sort(([a], [b]) => (a < b ? -1 : 1));
writeFileSync(
  table,
  `// Written by scripts/update-model-windows.js, from the figures of the LiteLLM project. Do not edit.

/** The most input tokens that each hosted model takes. */
export const listedWindows: ReadonlyMap<string, number> = new Map([
${rows.map(([name, tokens]) => `  ['${name}', ${tokens}],`).join('\n')}
]);
`,
);
console.log(`Wrote the windows of ${rows.length} models.`);
