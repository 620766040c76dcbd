import { chatOn, startTurnlog } from '../support/servers.js';
import { latencyBeside } from '../support/small-requests.js';
import { emptyStore } from '../support/stores.js';

const importedTurns = 200;
const secret = 'SK-4821-7730';

/** Bodies are made beforehand, so that making them does not stall the process that measures. */
export async function stalls(bench) {
  const { importedChats, largeMessageBytes, redactedTurns } = bench.sizes;
  const server = await startTurnlog(bench, emptyStore(bench));
  const text = bench.text.short(0);
  let count = 0;
  const newChat = () => chatOn(server, `large-${count++}`, text);

  function prepareImport() {
    const lines = Array.from({ length: importedChats }, () =>
      JSON.stringify({ conversationId: newChat().id, messages: text.turns(importedTurns) }),
    );
    const body = Buffer.from(`${lines.join('\n')}\n`);
    return async () => {
      const response = await server.request('POST', '/v1/imports', body, {
        'content-type': 'application/x-ndjson',
      });
      const answer = await response.body.text();
      if (response.statusCode >= 300 || answer.includes('"error":')) throw new Error(answer.slice(0, 300));
    };
  }

  function prepareLargeMessage() {
    const lines = [];
    for (let bytes = 0; bytes < largeMessageBytes; bytes += Buffer.byteLength(lines.at(-1)) + 1)
      lines.push(text.answer().content);
    const body = Buffer.from(JSON.stringify({ messages: [{ role: 'user', content: lines.join('\n') }] }));
    const chat = newChat();
    return async () => {
      await chat.post('messages', body);
      await chat.compact();
    };
  }

  async function prepareRedaction() {
    const question = () => ({ role: 'user', content: `${text.question().content} ${secret}` });
    const turns = (length) => Array.from({ length }, () => [question(), text.answer()]).flat();
    const chat = chatOn(server, newChat().id, { turns });
    await chat.fill(redactedTurns);
    return async () => {
      await chat.post('redact', { text: secret, reason: 'A key.' });
      await chat.compact();
      if (JSON.stringify(await chat.get('turns?limit=5')).includes(secret))
        throw new Error('The text is still there.');
    };
  }

  const kinds = { import: prepareImport, largeMessage: prepareLargeMessage, redaction: prepareRedaction };
  const figures = await latencyBeside(bench, server, kinds);
  await server.stop();
  return figures;
}
