import { once } from 'node:events';
import { createServer } from 'node:http';
import { Pool } from 'undici';
import { chatOn, smallBudget, startTurnlog } from '../support/servers.js';
import { mainLength, spareText } from '../support/stores.js';
import { alternate, median } from '../support/timing.js';

const event = (delta, finish_reason) =>
  `data: ${JSON.stringify({ model: 'gpt-4o', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

/** A model that has its first token at once, and says the rest when that token has reached the app. */
async function startModel() {
  let answering;
  const server = createServer((request, response) => {
    request.resume().on('end', () => {
      answering = response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(event({ role: 'assistant', content: 'Well. ' }));
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    finish: ({ content }) => answering.end(`${event({ content }, 'stop')}data: [DONE]\n\n`),
    stop: () => server.close(),
  };
}

/** The median time to the first token through the proxy, less that of the same request sent straight to the model. */
export async function proxy(bench) {
  const { rounds, stepsPerRound, warmUpSteps } = bench.sizes;
  const history = mainLength(bench);
  const [chat] = history.chats;
  const model = await startModel();
  const server = await startTurnlog(bench, await history.turnlog(), {
    TURNLOG_PROXY_OPENAI_URL: `${model.url}/v1`,
  });
  const [direct, proxied] = [new Pool(model.url), new Pool(server.url)];
  const text = history.next(chat);

  async function firstTokenMs(pool, id) {
    const messages = [{ role: 'system', content: 'You plan trips.' }, text.question()];
    const start = performance.now();
    const { statusCode, body } = await pool.request({
      method: 'POST',
      path: '/proxy/openai/v1/chat/completions',
      headers: { 'turnlog-conversation': id, 'turnlog-budget': String(smallBudget) },
      body: JSON.stringify({ model: 'gpt-4o', stream: true, messages }),
    });
    if (statusCode !== 200) throw new Error(await body.text());
    await once(body, 'data');
    const elapsedMs = performance.now() - start;
    model.finish(text.answer());
    await once(body, 'end');
    return elapsedMs;
  }

  // A server that has just started is still compiling its hot paths.
  await chatOn(server, 'proxy-warm-up', spareText(bench)).fill(200);
  for (let step = 0; step < warmUpSteps; step++) await firstTokenMs(proxied, 'proxy-warm-up');
  const { through, straight } = await alternate(
    { through: () => firstTokenMs(proxied, chat.id), straight: () => firstTokenMs(direct, chat.id) },
    rounds * stepsPerRound,
    stepsPerRound,
  );
  await Promise.all([direct.close(), proxied.close()]);
  await server.stop();
  model.stop();
  return { addedMs: median(through) - median(straight) };
}
