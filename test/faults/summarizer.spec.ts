import { expect, it, onTestFinished } from 'vitest';
import { assistant, chatter, handle, opening, promptText, rule, user } from '../e2e/fixtures.js';
import { type Behaviour, inventedQuote, ScriptedModel } from '../support/scripted-model.js';
import { TestServer } from '../support/server.js';

/** One leaf is due. */
async function withModel(behaviour: Behaviour, env: Record<string, string> = {}) {
  const model = (await ScriptedModel.start()).always(behaviour);
  const server = await TestServer.start({
    env: {
      TURNLOG_SUMMARIZER: 'openai',
      TURNLOG_SUMMARIZER_MODEL: 'one',
      TURNLOG_SUMMARIZER_BASE_URL: model.baseUrl,
      ...env,
    },
  });
  onTestFinished(() => server.close().finally(() => model.close()));
  const chat = handle(() => server, 'chat');
  const begin = () =>
    chat.appendMessages({ messages: [user(opening), assistant('The code is 5521.'), ...chatter(16, 2)] });
  return { model, server, chat, begin };
}

it.for<[Behaviour, string]>([
  ['times-out', 'timeout'],
  ['rate-limited', 'rate_limited'],
  ['empty', 'empty'],
  ['only-reasoning', 'empty'],
  ['cut-off', 'cut_off'],
  ['invents-quote', 'invented_quote'],
  ['too-long', 'not_smaller'],
])('F13: a model that %s makes no summary, and its failure shows', async ([behaviour, code]) => {
  const { chat, begin } = await withModel(
    behaviour,
    behaviour === 'times-out' ? { TURNLOG_SUMMARIZER_TIMEOUT_MS: '100' } : {},
  );
  await begin();
  await expect
    .poll(async () => (await chat.getConversation()).failures, { timeout: 60_000 })
    .toMatchObject([{ firstTurn: 1, lastTurn: 16, code }]);
  expect((await chat.listSummaries()).summaries).toEqual([]);
  const text = await promptText(chat, { budget: 2000 });
  expect([text.includes(rule), text.includes(inventedQuote)]).toEqual([true, false]);
});

it('F12: retries with backoff after a 429 and a dropped connection', async () => {
  const { model, chat, begin } = await withModel('works');
  model.next('rate-limited', 'drops');
  await begin();
  expect(await chat.compact({ wait: true })).toMatchObject({
    done: true,
    failures: [],
    summaries: [{ constraints: expect.arrayContaining([{ quote: expect.stringContaining(rule), turn: 1 }]) }],
  });
  const failures = (await chat.listEvents()).events.filter(({ type }) => type === 'SummarizingFailed');
  expect(failures.map(({ data }) => data.code)).toEqual(['rate_limited', 'unavailable']);
  failures.forEach(({ data }, index) =>
    expect(model.calls[index + 1].receivedAt).toBeGreaterThanOrEqual(data.retryAt as number),
  );
});

it('stops waiting for a model that keeps failing, and says that work is left', async () => {
  const { chat, begin } = await withModel('empty');
  await begin();
  expect(await chat.compact({ wait: true })).toMatchObject({
    done: false,
    summaries: [],
    failures: [{ attempts: 3 }],
  });
});

it('F14: calls no model and records nothing when no work is due', async () => {
  const { model, chat, begin } = await withModel('works');
  await begin();
  await chat.compact({ wait: true });
  const { revision } = await chat.getConversation();
  for (let times = 0; times < 10; times++) await chat.compact({ wait: true });
  expect([model.calls.length, (await chat.getConversation()).revision]).toEqual([1, revision]);
});

it('appends and builds prompts while the model has not answered, and publishes all the same', async () => {
  const { model, chat, begin } = await withModel('held');
  await begin();
  await model.called();
  await chat.appendMessages({ messages: [user('Still there?')] });
  expect(await promptText(chat)).toContain('Still there?');
  model.release();
  expect((await chat.compact({ wait: true })).summaries).toHaveLength(1);
  expect(model.calls).toHaveLength(1);
});

it('discards the answer of a model that was reading text when it was redacted', async () => {
  const { model, chat, begin } = await withModel('works');
  model.next('held');
  await begin();
  await model.called();
  await chat.redact({ reason: 'Asked.', text: 'needs approval' });
  model.release();
  await chat.compact({ wait: true });
  expect(model.calls.map(({ request }) => request.includes('needs approval'))).toEqual([true, false]);
  expect(JSON.stringify(await chat.listEvents())).not.toContain('needs approval');
});

it('fails a repair after its last attempt, tells the model what was wrong, and leaves the summary invalid', async () => {
  const { model, chat, begin } = await withModel('works');
  await begin();
  const [{ summaryId }] = (await chat.compact({ wait: true })).summaries;
  model.always('invents-quote');
  expect(await chat.repairSummary({ summaryId, reason: 'Check.', wait: true })).toMatchObject({
    status: 'failed',
    attempts: 4,
    rebuilt: [],
    error: expect.stringContaining(inventedQuote),
  });
  expect(model.calls[2].request).not.toBe(model.calls[1].request);
  expect(await chat.getSummary({ summaryId })).toMatchObject({ status: 'invalid', summaryRevision: 1 });
});

it('rebuilds the summaries of another summarizer version, whose definition stays readable', async () => {
  const { server, chat, begin } = await withModel('works');
  await begin();
  const [before] = (await chat.compact({ wait: true })).summaries;
  await server.restart({ env: {} });
  const { summarizerVersion, ...upgrade } = await chat.upgradeSummaries({ wait: true });
  expect(upgrade).toEqual({ summaryIds: [before.summaryId], done: true });
  expect((await chat.listSummaries()).summaries).toMatchObject([{ summaryRevision: 2, summarizerVersion }]);
  expect((await server.client.listSummarizers()).summarizers).toContainEqual({
    summarizerVersion: before.summarizerVersion,
    definition: expect.objectContaining({ model: 'one' }),
  });
  expect((await chat.upgradeSummaries()).summaryIds).toEqual([]);
});
