import { once } from 'node:events';
import { conversation } from '../corpus.js';

const [url, kind, run] = process.argv.slice(2);
const text = conversation(Number(run));
const path = `/v1/conversations/${kind}-${run}`;

async function send(method, route, body, type = 'application/json') {
  const response = await fetch(url + route, { method, body, headers: { 'content-type': type } });
  const answer = await response.text();
  if (!response.ok || answer.includes('"error":')) throw new Error(`${route}: ${answer.slice(0, 300)}`);
}

/** Each prepares its work, and answers the function that does it. */
const kinds = {
  idle: () => () => undefined,
  import() {
    const messages = JSON.stringify(text.turns(200));
    return async (isOver) => {
      for (let batch = 0; !isOver(); batch++) {
        const lines = Array.from(
          { length: 20 },
          (_, line) => `{"conversationId":"import-${run}-${batch}-${line}","messages":${messages}}\n`,
        );
        await send('POST', '/v1/imports', lines.join(''), 'application/x-ndjson');
      }
    };
  },
  async summarize() {
    await send('PUT', path, JSON.stringify({ settings: { autoSummarize: false } }));
    for (let batch = 0; batch < 20; batch++)
      await send('POST', `${path}/messages`, JSON.stringify({ messages: text.turns(1000) }));
    return () => send('POST', `${path}/compact`, '{"wait":true}');
  },
  large() {
    const content = text
      .turns(45_000)
      .map((message) => message.content)
      .join('\n')
      .slice(0, 10_000_000);
    const body = Buffer.from(JSON.stringify({ messages: [{ role: 'user', content }] }));
    return async () => {
      await send('POST', `${path}/messages`, body);
      await send('POST', `${path}/compact`, '{"wait":true}');
    };
  },
};

const work = await kinds[kind]();
process.send('ready');
await once(process, 'message');
let isOver = false;
await Promise.all([work(() => isOver), once(process, 'message').then(() => (isOver = true))]);
process.disconnect();
