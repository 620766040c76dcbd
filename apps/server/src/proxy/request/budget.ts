import { FarOverBudget } from '#context';
import { invalidField, type Settings, TurnlogError } from '#contracts';
import { counterFor, oversizeBound, type Steps, type TokenCounter, TokenCounts } from '#messages';
import { runSteps } from '#pacing';
import { allOf, type ProxyCall } from './read-call.js';

/** The first match counts. Where a family's models differ, the figure is that of its smallest. */
const windows: readonly (readonly [name: RegExp, tokens: number])[] = [
  [/claude/, 200_000],
  [/gpt-oss/, 131_072],
  [/gpt-5.*chat/, 128_000],
  [/gpt-5/, 272_000],
  [/gpt-4\.1/, 1_000_000],
  [/gpt-4(o|\.5|-turbo|-\d{4}-)/, 128_000],
  [/gpt-4-32k/, 32_768],
  [/gpt-4($|[-:])/, 8192],
  [/gpt-3\.?5/, 16_385],
  [/(^|\/)o1-(mini|preview)/, 128_000],
  [/(^|\/)o\d($|-)/, 200_000],
];
const assumedWindowTokens = 8192;
const usualOutputTokens = 4096;
/** For the role and name of a system message. The prompt counts all of them as one message. */
const systemMessageTokens = 16;

export interface Budget {
  /** For the prompt that Turnlog builds. */
  readonly budget: number;
  /** For what the request sends beside that prompt. */
  readonly besideTokens: number;
  /** Whether `besideTokens` is only an upper bound, of text that is far over the budget. */
  readonly isBound: boolean;
  readonly counter: TokenCounter;
  /** How the budget came about, for an error. */
  readonly reason: string;
}

/** The input that a call may use: no more than its budget, and no more than leaves room for its output. */
export async function budgetOf(call: ProxyCall, settings: Settings): Promise<Budget> {
  const chosen = call.budget ?? settings.budget;
  const name = call.model?.toLowerCase() ?? '';
  const known = call.windowTokens ?? windows.find(([pattern]) => pattern.test(name))?.[1];
  const window = known ?? chosen ?? assumedWindowTokens;
  const usual = known || !chosen ? Math.min(usualOutputTokens, Math.floor(window / 4)) : 0;
  const asked = outputTokensOf(call) ?? usual;
  // A window that is only assumed must not refuse a generous cap that the model may well allow.
  const output = known ? asked : Math.min(asked, Math.floor(window / 2));
  const input = Math.min(chosen ?? Infinity, window - output);

  const reason =
    input === chosen
      ? `the budget is ${chosen}. Raise Turnlog-Budget`
      : `${known ? 'a' : 'an assumed'} window of ${window} leaves ${Math.max(0, input)} beside ${output} for ` +
        'the output. Set Turnlog-Window, ask for less output';
  const { provider, model = settings.model } = call;
  const counter = counterFor({ format: provider.format, model, tokenizer: settings.tokenizer });
  const beside = await runSteps(countBeside(call, counter, input));
  return { budget: Math.max(1, input - beside.besideTokens), ...beside, counter, reason };
}

/** Puts the refusal in terms of what the app sent. */
export function budgetTooSmall(error: TurnlogError, { besideTokens, isBound, reason }: Budget): TurnlogError {
  const requiredTokens = (error.facts.requiredTokens ?? 0) + besideTokens;
  const need = isBound || error instanceof FarOverBudget ? 'need at most' : 'need';
  return new TurnlogError(
    'budget_too_small',
    `The instructions, tools, pins and latest message ${need} ${requiredTokens} tokens, and ${reason}, or send less.`,
    { path: 'messages', requiredTokens },
  );
}

/** Whether the text is so far over the budget that the prompt will be refused without counting it. */
export async function isOversized(text: string, { budget, counter }: Budget): Promise<boolean> {
  const counts = new TokenCounts();
  return (await runSteps(oversizeBound({ texts: [text] }, budget, { counter, counts }))) !== undefined;
}

function outputTokensOf({ provider, fields }: ProxyCall): number | undefined {
  for (const name of provider.outputCapFields) {
    const tokens = fields[name];
    if (tokens == null) continue;
    if (typeof tokens !== 'number' || !Number.isInteger(tokens))
      throw invalidField(name, 'expected a whole number.');
    // To llama.cpp and Ollama, -1 is no cap.
    if (tokens >= 0) return tokens;
  }
  return undefined;
}

function* countBeside(
  { provider, members, prefill, instructions }: ProxyCall,
  counter: TokenCounter,
  inputTokens: number,
): Steps<Pick<Budget, 'besideTokens' | 'isBound'>> {
  const counts = new TokenCounts();
  const texts = provider.promptFields.flatMap((name) => members.get(name)?.text ?? []);
  const bound = yield* oversizeBound({ texts }, inputTokens, { counter, counts });
  const tokens = yield* counts.inSteps(
    () =>
      (bound ?? texts.reduce((sum, text) => sum + counter.countText(text), 0)) +
      (prefill ? counter.countMessage(prefill) : 0),
  );
  const frameTokens = Math.max(0, allOf(instructions).length - 1) * systemMessageTokens;
  return { besideTokens: tokens + frameTokens, isBound: bound !== undefined };
}
