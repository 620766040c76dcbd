// Writes the stored data of the built release into a new folder here: node test/compatibility/write-release.js v2
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = join(import.meta.dirname, process.argv[2]);
mkdirSync(folder);
const command = join(import.meta.dirname, '../../dist/apps/cli/src/main.js');
const flags = ['--json', '--port', '0', '--database', join(folder, 'turnlog.db')];
const server = spawn(process.execPath, [command, 'serve', ...flags], { env: {} });
const { url } = JSON.parse(String(await once(server.stdout, 'data')));
let key;

async function send(method, path, body, headers) {
  const response = await fetch(url + path, {
    method,
    body: JSON.stringify(body),
    headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
  });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return response;
}

const call = async (...request) => (await send(...request)).json();
const chat = '/v1/conversations/ana%40example.com';
const post = (route, body, headers) => call('POST', `${chat}/${route}`, body, headers);
const turn = (said, answer = 'Noted.') => [
  { role: 'user', content: said },
  { role: 'assistant', content: answer },
];
const chatter = (count) =>
  Array.from({ length: count }, (_, n) => turn(`Is pod ${n} up?`, `Pod ${n} is up.`));

async function writeTurns() {
  await call('PUT', '/v1/settings', { keepTurns: 3 });
  await call('PUT', chat, { userId: 'ana', metadata: { plan: 'team' }, instructions: 'Be brief.' });
  await post('messages', { messages: turn('Deploy to staging. Production needs approval.') });
  await post(
    'messages',
    { messages: turn('Use card 4111-2222. Grüße, 世界 \u0000') },
    { 'idempotency-key': 'k' },
  );
  await post('messages', { messages: turn('My door code is 9911.') });
  await post('messages', {
    format: 'anthropic',
    messages: [
      { role: 'user', content: 'Which zone?' },
      { role: 'assistant', content: [{ type: 'tool_use', id: 'call_1', name: 'zone', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_1', content: 'Zurich' }] },
      { role: 'assistant', content: 'Zurich.' },
    ],
  });
  // Enough for a snapshot and a segment of the keyword index.
  await post('messages', { messages: chatter(252).flat() });
  await post('pins', { text: 'The owner is Ana.' });
}

async function writeChanges() {
  const { summaries } = await post('compact', { wait: true });
  await post('context', { budget: 600 });
  await post(`summaries/${summaries[0].summaryId}/repair`, {
    reason: 'The rule must stay.',
    mustInclude: ['Production needs approval.'],
    wait: true,
  });
  await call('PUT', `${chat}/turns/5`, { messages: turn('Is the lighthouse up?') });
  await post('redact', { reason: 'A card.', text: '4111-2222' });
  await post('redact', { reason: 'A code.', turns: [3] });
  await post('rewind', { toTurn: 255 });
  await post('compact', { wait: true });
  await call('POST', '/v1/conversations/gone/messages', { messages: turn('Forget me.') });
  await call('DELETE', '/v1/conversations/gone');
}

async function writePrompts() {
  const documents = [{ id: 'runbook', text: 'Drain the node first.' }];
  const tools = [{ type: 'function', function: { name: 'zone', parameters: { type: 'object' } } }];
  await post('context', { budget: 600, query: 'lighthouse', documents, tools });
  for (const format of ['anthropic', 'openai-responses', 'ai-sdk']) {
    const { receipt } = await post('context', { budget: 600, format });
    await post('messages', { messages: turn(`In ${format}?`), receiptId: receipt.receiptId });
  }
  await post('compact', { wait: true });
}

/** Another user, so that the first one's answers are those of every release. */
async function writeUserMemory() {
  const memories = '/v1/users/bo/memories';
  const start = async (id, messages) => {
    await call('PUT', `/v1/conversations/${id}`, { userId: 'bo', settings: { userMemory: true } });
    await call('POST', `/v1/conversations/${id}/messages`, { messages });
  };
  await start('told', turn('I am allergic to peanuts. I live in Lisbon. My dog is called Rex. Gate 7.'));
  const [dog, home] = (await call('GET', memories)).memories;
  await call('DELETE', `${memories}/${dog.memoryId}`);
  await call('POST', memories, { text: 'Lives in Braga', supersedes: home.memoryId });
  await start('marked', turn('The ferry leaves at nine.', 'Take the early bus.'));
  await call('POST', memories, { text: 'The ferry leaves at nine.', conversationId: 'marked' });
  await call('POST', '/v1/conversations/marked/fork', { forkId: 'forked' });
  await start('asked', turn('Which bus?'));
  const { receipt } = await call('POST', '/v1/conversations/asked/context', {
    budget: 900,
    query: 'early bus',
  });
  const fork = ['', '/turns', '/verify'].map((route) => `/v1/conversations/forked${route}`);
  return [memories, `/v1/conversations/asked/receipts/${receipt.receiptId}`, ...fork];
}

/** Prompts by a model's rules, Gemini's format and UI messages, each in a conversation of its own. */
async function writeProviders() {
  const paths = [];
  const write = async (id, format, messages, models) => {
    const path = `/v1/conversations/${id}`;
    await call('PUT', path, { settings: { autoSummarize: false } });
    await call('POST', `${path}/messages`, { format, messages });
    for (const prompt of models) {
      const { receipt } = await call('POST', `${path}/context`, { budget: 300, strategy: 'trim', ...prompt });
      paths.push(`${path}/receipts/${receipt.receiptId}`);
    }
    paths.push(`${path}/verify`);
  };

  const offer = { type: 'tool_addition', tool: { type: 'tool_reference', name: 'zone' } };
  const offering = turn('Hello.').toSpliced(1, 0, { role: 'system', content: [offer] });
  await write(
    'claude',
    'anthropic',
    [...offering, ...chatter(20).flat()],
    [{ format: 'anthropic', model: 'claude-opus-5' }],
  );

  const contents = [
    { role: 'user', parts: [{ text: 'Which zone?' }] },
    { role: 'model', parts: [{ functionCall: { name: 'zone', args: {} }, thoughtSignature: 'c2ln' }] },
    { role: 'user', parts: [{ functionResponse: { name: 'zone', response: { output: 'Zurich' } } }] },
    { role: 'user', parts: [{ text: 'Thanks.' }] },
  ];
  const models = ['gemini-3.5-flash', 'mistral-large-latest', 'gemma-3-4b-it'].map((model) => ({ model }));
  await write('gemini', 'gemini', contents, [{ format: 'gemini' }, ...models]);

  await write('ui', 'ai-sdk', turn('Hello.'), []);
  const messages = turn('Hello.').map(({ role, content: text }) => {
    return { id: `ui-${role}`, role, metadata: { seen: true }, parts: [{ type: 'text', text }] };
  });
  await call('PUT', '/v1/conversations/ui/messages', { format: 'ai-sdk', messages });
  return [...paths, '/v1/conversations/ui/ui-messages', '/v1/conversations/ui/events'];
}

/** Sweeps of each kind, a fork of their checks, and the reports that they fill. */
async function writeSweeps() {
  const path = '/v1/conversations/swept';
  await call('PUT', path, { settings: { autoSummarize: false } });
  await call('POST', `${path}/messages`, { messages: chatter(30).flat() });
  for (const firstTurn of [1, 11]) {
    const summary = { firstTurn, lastTurn: firstTurn + 9, sourceHistoryRevision: 1 };
    await call('POST', `${path}/summaries`, {
      ...summary,
      text: 'A refund is due.',
      summarizerVersion: 'bad',
    });
  }
  await call('POST', `${path}/context`, { budget: 300, strategy: 'summary' });
  const paths = [];
  for (const action of ['report', 'invalidate', 'rebuild']) {
    const filter = action === 'rebuild' ? { text: 'refund' } : { summarizerVersion: 'bad' };
    const { sweepId } = await call('POST', '/v1/sweeps', {
      ...filter,
      action,
      reason: 'Invented.',
      wait: true,
    });
    paths.push(`/v1/sweeps/${sweepId}`, `/v1/sweeps/${sweepId}/findings`);
  }
  await call('POST', `${path}/fork`, { forkId: 'swept-fork' });
  const cases = ['swept', 'swept-fork'].map((id) => `/v1/conversations/${id}/cases`);
  return [...paths, ...cases, '/v1/sweeps', '/v1/events'];
}

async function readAnswers(morePaths) {
  const { receipts } = await call('GET', `${chat}/receipts`);
  const routes = [
    '',
    '/turns?to=6',
    '/turns?to=6&atRevision=20',
    '/turns?from=254',
    '/pins',
    '/repairs',
    '/cases',
  ];
  const paths = [
    ...morePaths,
    ...[...routes, '/summaries', '/events?limit=12', '/verify'].map((route) => chat + route),
    ...receipts.map(({ receiptId }) => `${chat}/receipts/${receiptId}`),
    ...['conversations?userId=ana', 'settings', 'keys'].map((route) => `/v1/${route}`),
  ];
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await call('GET', path)])));
}

try {
  ({ key } = await call('POST', '/v1/keys', {
    scopes: ['read', 'write', 'repair', 'audit', 'erase', 'admin'],
  }));
  await writeTurns();
  await writeChanges();
  await writePrompts();
  const morePaths = [...(await writeUserMemory()), ...(await writeProviders()), ...(await writeSweeps())];
  writeFileSync(
    join(folder, 'answers.json'),
    `${JSON.stringify({ key, answers: await readAnswers(morePaths) })}\n`,
  );
  writeFileSync(join(folder, 'archive.jsonl'), await (await send('GET', `${chat}/export`)).text());
} finally {
  server.kill();
}
