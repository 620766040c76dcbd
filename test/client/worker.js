// Bundled and run in workerd by package.spec.ts. It has `fetch`, and nothing of Node.
import { turnlogMiddleware } from '../../packages/client/dist/client/src/adapters/ai-sdk/index.js';
import { Turnlog, TurnlogError } from '../../packages/client/dist/client/src/index.js';

const hello = { role: 'user', content: 'Hello.' };

export default {
  async test(_controller, { url }) {
    const turnlog = new Turnlog({ url, maxRetries: 0 });
    const chat = turnlog.conversation('worker');
    const refusal = await chat
      .getConversation()
      .catch((error) => error instanceof TurnlogError && error.code);

    const imported = [];
    const lines = new Set([{ conversationId: 'worker', messages: [hello] }]);
    for await (const { turns } of turnlog.importConversations({ lines })) imported.push(turns);
    const { value: event } = await chat.followEvents({ live: false }).next();

    const memory = turnlogMiddleware({ turnlog, conversationId: 'file', budget: 8000 });
    const file = { type: 'file', mediaType: 'application/pdf', data: new TextEncoder().encode('%PDF-') };
    let prompt;
    const doGenerate = async (params) => {
      prompt = params.prompt;
      return { content: [], finishReason: { unified: 'stop' } };
    };
    await memory.wrapGenerate({
      model: { specificationVersion: 'v3', provider: 'any', modelId: 'any', doGenerate },
      params: { prompt: [{ role: 'user', content: [file] }] },
    });

    const { messages } = await chat.buildContext({ budget: 500 });
    const globals = [typeof process, typeof Buffer];
    console.log(JSON.stringify({ globals, refusal, imported, event: event.type, prompt, messages }));
  },
};
