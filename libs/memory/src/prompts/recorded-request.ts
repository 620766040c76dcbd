import type { PromptInputs } from '#context';
import type { RequestOf, ResponseOf } from '#contracts';
import type { Conversation } from '../core/index.js';
import { inputsFrom, readInputs } from '../receipts/prompt-inputs.js';
import { type Asked, inputsOf, type Receipt } from '../receipts/receipt-events.js';

export type PreviewBasis = ResponseOf<'previewPrompt'>['basis'];

/** A request for a prompt, as far as its receipt tells. */
export interface RecordedRequest {
  readonly fields: Partial<RequestOf<'buildContext'>>;
  readonly inputs: PromptInputs;
  readonly notReproduced: PreviewBasis['notReproduced'];
}

const settable = ['budget', 'strategy', 'model'] as const;

/** What a receipt must keep beside its selection, so that the request can be made again. */
export function askedIn(request: RequestOf<'buildContext'>): Asked {
  const { keepTurns, recallTokens, store, query = '' } = request;
  const hadQuery = query.trim() === '' ? undefined : true;
  const fromSettings = settable.filter((name) => request[name] === undefined);
  return { keepTurns, recallTokens, store, hadQuery, fromSettings };
}

/** An option that the request left to the settings is left to them again, since they may have changed. */
export async function recordedRequest(
  conversation: Conversation,
  receipt: Receipt,
): Promise<RecordedRequest> {
  const { selection, asked } = receipt.data;
  const { budget, strategy, model, format, cacheBreakpoints } = selection;
  const { fromSettings = [], hadQuery = selection.latestSentAt !== undefined, ...given } = asked ?? {};
  const fields: RecordedRequest['fields'] = { ...given, budget, strategy, model, format, cacheBreakpoints };
  for (const name of fromSettings) fields[name] = undefined;

  const stored = await readInputs(conversation, receipt);
  const notReproduced: RecordedRequest['notReproduced'] = inputsOf(receipt)
    .map(({ kind }) => kind)
    .filter((kind) => !stored.some((input) => input.kind === kind));
  if (!asked) notReproduced.push('options');
  if (hadQuery) notReproduced.push('query');
  return { fields, inputs: inputsFrom(stored), notReproduced };
}
