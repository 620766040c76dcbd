import { FarOverBudget } from '#context';
import { invalidField, type Settings, TurnlogError } from '#contracts';
import { counterFor, type ModelTable, oversizeBound, type TokenCounter, TokenCounts } from '#messages';
import { runCounting } from '#threads';
import { allInstructions, type ProxyCall } from './call.js';

const assumedWindowTokens = 8192;
const usualOutputTokens = 4096;
/** Tokens for the role and name of each system message after the first. The prompt counts them all as one message. */
const systemMessageTokens = 16;

export interface Budget {
  /** For the prompt that Turnlog builds. */
  readonly budget: number;
  /** For what the request sends in addition to that prompt, such as a response schema or a prefill. */
  readonly extraTokens: number;
  /** True if that text is so far over the budget that `extraTokens` was estimated from above, and not counted. */
  readonly isUpperBound: boolean;
  readonly counter: TokenCounter;
  /** How the budget came about, for an error. */
  readonly reason: string;
}

/** The input that a call may use: no more than its budget, and no more than leaves room for its output. */
export async function budgetOf(call: ProxyCall, settings: Settings, models: ModelTable): Promise<Budget> {
  const chosen = call.budget ?? settings.budget;
  const knownWindow = call.windowTokens ?? models.factsOf(call.model).windowTokens;
  const window = knownWindow ?? chosen ?? assumedWindowTokens;
  const usual = knownWindow || !chosen ? Math.min(usualOutputTokens, Math.floor(window / 4)) : 0;
  const asked = outputTokensOf(call) ?? usual;
  // A window that is only assumed must not refuse a generous cap that the model may well allow.
  const output = knownWindow ? asked : Math.min(asked, Math.floor(window / 2));
  const input = Math.min(chosen ?? Infinity, window - output);

  const reason =
    input === chosen
      ? `the budget is ${chosen}. Raise Turnlog-Budget`
      : `${knownWindow ? 'a' : 'an assumed'} window of ${window} leaves ${Math.max(0, input)} beside ${output} for ` +
        'the output. Set Turnlog-Window, ask for less output';
  const { provider, model = settings.model } = call;
  const counter = counterFor({
    format: provider.format,
    rules: models.rulesOf(model),
    tokenizer: settings.tokenizer,
  });
  const counts = new TokenCounts();
  const extra = await runCounting(() => countExtra(call, input, { counter, counts }), counts);
  return { budget: Math.max(1, input - extra.extraTokens), ...extra, counter, reason };
}

/** Restates the error in terms of the app's whole request, with the tokens outside the prompt added. */
export function budgetTooSmall(
  error: TurnlogError,
  { extraTokens, isUpperBound, reason }: Budget,
  messagesField: string,
): TurnlogError {
  const requiredTokens = (error.facts.requiredTokens ?? 0) + extraTokens;
  const need = isUpperBound || error instanceof FarOverBudget ? 'need at most' : 'need';
  return new TurnlogError(
    'budget_too_small',
    `The instructions, tools, pins and latest message ${need} ${requiredTokens} tokens, and ${reason}, or send less.`,
    { path: messagesField, requiredTokens },
  );
}

/** Whether the text is so far over the budget that the prompt will be refused without counting it. */
export async function isOversized(text: string, { budget, counter }: Budget): Promise<boolean> {
  const counts = new TokenCounts();
  return (
    (await runCounting(() => oversizeBound({ texts: [text] }, budget, { counter, counts }), counts)) !==
    undefined
  );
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

function countExtra(
  { provider, members, prefill, instructions }: ProxyCall,
  inputTokens: number,
  { counter, counts }: { counter: TokenCounter; counts: TokenCounts },
): Pick<Budget, 'extraTokens' | 'isUpperBound'> {
  const texts = provider.promptFields.flatMap((name) => members.get(name)?.text ?? []);
  const bound = oversizeBound({ texts }, inputTokens, { counter, counts });
  const tokens =
    (bound ?? texts.reduce((sum, text) => sum + counter.countText(text), 0)) +
    (prefill ? counter.countMessage(prefill) : 0);
  const frameTokens = Math.max(0, allInstructions(instructions).length - 1) * systemMessageTokens;
  return { extraTokens: tokens + frameTokens, isUpperBound: bound !== undefined };
}
