import { onTestFinished } from 'vitest';
import { openStore } from '#store';
import { createSummarizer } from '#summarizer';
import { chatter } from '../e2e/fixtures.js';
import type { startInstance } from '../faults/fixtures.js';
import { ScriptedModel } from '../support/scripted-model.js';
import type { FreshStore, StoreKind } from '../support/stores.js';

export type Instance = Awaited<ReturnType<typeof startInstance>>;
type Tenant = ReturnType<Instance['tenant']>;

export async function freshFiles(kind: StoreKind) {
  const files = await kind.create();
  onTestFinished(() => files.cleanUp());
  return files;
}

export async function open(files: FreshStore) {
  const store = await openStore(files.options);
  onTestFinished(() => store.close());
  return store;
}

/** Each of its answers reports 100 tokens in and 10 out. */
export async function scripted(windowTokens?: number) {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  const { baseUrl } = model;
  const summarizer = createSummarizer({ kind: 'openai', model: 'writer', baseUrl, apiKey: '', windowTokens });
  const env = {
    TURNLOG_SUMMARIZER: 'openai',
    TURNLOG_SUMMARIZER_MODEL: 'writer',
    TURNLOG_SUMMARIZER_BASE_URL: baseUrl,
  };
  return { model, summarizer, env };
}

/** A conversation in which exactly one summary is due. */
export async function withOneDue(tenant: Tenant, conversationId: string) {
  const chat = tenant.chat(conversationId);
  await chat.append(chatter(17));
  return chat;
}

/** The counts that are not zero, by model. A test may run over midnight, so it adds up the days. */
export function totalsOf(usage: readonly Record<string, any>[]) {
  const totals: Record<string, Record<string, number>> = {};
  for (const { day: _day, model = '', ...counts } of usage) {
    const total = (totals[model] ??= {});
    for (const [name, count] of Object.entries<number>(counts))
      if (count) total[name] = (total[name] ?? 0) + count;
  }
  return totals;
}

export async function totals(tenant: Tenant) {
  return totalsOf((await tenant.call('listUsage')).usage);
}

export const paidFor = (calls: number) => ({
  summarizerCalls: calls,
  summarizerInputTokens: 100 * calls,
  summarizerOutputTokens: 10 * calls,
});
