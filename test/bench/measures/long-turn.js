import { once } from 'node:events';
import { createServer } from 'node:http';
import { chatOn, smallBudget, startTurnlog } from '../support/servers.js';
import { emptyStore } from '../support/stores.js';
import { median, timed } from '../support/timing.js';

const secret = 'SK-4821-7730';
const stepsPerRound = 30;

const callOf = (id) => ({
  role: 'assistant',
  content: null,
  tool_calls: [{ id, type: 'function', function: { name: 'look_up', arguments: '{"page":1}' } }],
});

/** One question and so many answered calls. Every result holds the secret. */
async function startTurn(bench, server, id, calls) {
  const text = bench.text.short(0);
  const resultOf = ({ tool_calls: [call] }) => ({
    role: 'tool',
    tool_call_id: call.id,
    content: `${text.question().content} ${secret}`,
  });
  const messages = [text.question()];
  for (let number = 0; number < calls; number++) {
    const call = callOf(`old_${number}`);
    messages.push(call, resultOf(call));
  }
  const chat = chatOn(server, id);
  for (let from = 0; from < messages.length; from += 2000)
    await chat.append(messages.slice(from, from + 2000));
  await chat.compact();
  return { id, chat, messages, resultOf };
}

/** A model that answers every prompt at once, with another call. */
async function startModel() {
  let calls = 0;
  const server = createServer((request, response) => {
    request.resume().on('end', () => {
      const choice = { index: 0, message: callOf(`new_${calls++}`), finish_reason: 'tool_calls' };
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ model: 'gpt-4o', choices: [choice] }));
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/v1`, stop: () => server.close() };
}

/** The median time of `step` at each length. The lengths alternate, and each round has new turns, so that none grows much. */
async function stepTimes(bench, server, name, step, steps = stepsPerRound) {
  const { callCounts, fewRounds: rounds } = bench.sizes;
  const times = callCounts.map(() => []);
  // The first round warms the server up.
  for (let round = 0; round <= rounds; round++) {
    const turns = [];
    for (const calls of callCounts)
      turns.push(await startTurn(bench, server, `${name}-${round}-${calls}`, calls));
    for (let number = 0; number < steps; number++) {
      for (const [index, turn] of turns.entries()) {
        const ms = await step(turn, number);
        if (round > 0 && number > 0) times[index].push(ms);
      }
    }
  }
  return times.map(median);
}

/** A step of a tool loop in a long turn and in one ten times as long, through the proxy and through the API. */
export async function longTurnStep(bench) {
  const model = await startModel();
  const server = await startTurnlog(bench, emptyStore(bench), {
    TURNLOG_PROXY_OPENAI_URL: model.url,
    // The whole of the longer turn is over the default.
    TURNLOG_MAX_MESSAGES: '20000',
  });

  const proxyStep = (choose) => async (turn) => {
    const headers = { 'turnlog-conversation': turn.id, 'turnlog-budget': String(smallBudget) };
    const body = Buffer.from(JSON.stringify({ model: 'gpt-4o', messages: choose(turn.messages) }));
    let answer;
    const ms = await timed(async () => {
      answer = await (
        await server.request('POST', '/proxy/openai/v1/chat/completions', body, headers)
      ).body.json();
    });
    if (answer.error) throw new Error(answer.error.message);
    const { message } = answer.choices[0];
    turn.messages.push(message, turn.resultOf(message));
    return ms;
  };
  const apiStep = ({ chat, resultOf }, number) => {
    const call = callOf(`own_${number}`);
    return timed(async () => {
      await chat.append([call]);
      await chat.append([resultOf(call)]);
      await chat.context();
    });
  };

  const figures = {
    onlyNew: await stepTimes(
      bench,
      server,
      'new',
      proxyStep((messages) => messages.slice(-1)),
    ),
    api: await stepTimes(bench, server, 'api', apiStep),
    whole: await stepTimes(
      bench,
      server,
      'whole',
      proxyStep((messages) => messages),
      6,
    ),
  };
  await server.stop();
  model.stop();
  return figures;
}

/** Redacting a text that is in every result of each of those turns. */
export async function longTurnRedaction(bench) {
  const { callCounts, fewRounds: rounds } = bench.sizes;
  const server = await startTurnlog(bench, emptyStore(bench));
  const times = callCounts.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, calls] of callCounts.entries()) {
      const { chat } = await startTurn(bench, server, `redaction-${round}-${calls}`, calls);
      const ms = await timed(() => chat.post('redact', { text: secret, reason: 'A key.' }));
      if (round > 0) times[index].push(ms);
      if (JSON.stringify(await chat.get('turns')).includes(secret))
        throw new Error('The text is still there.');
      // Indexing the masked copies must not run into the next measurement.
      await chat.compact();
    }
  }
  await server.stop();
  return times.map(median);
}
