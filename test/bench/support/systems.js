// The systems that are compared. Each has `append`, `context`, `steps`, `settle`, `cpuMs` and `stop`.
import { once } from 'node:events';
import { join } from 'node:path';
import { startNode } from './processes.js';
import { chatOn, startTurnlog } from './servers.js';
import { timeSteps } from './steps.js';

/** Starts a file of subjects/ in a process of its own. `call` runs one of its functions there. */
export async function startSubject(bench, name, options) {
  const file = join(import.meta.dirname, `../subjects/${name}.js`);
  const node = startNode(bench, [file, JSON.stringify({ ...options, install: bench.install })], {
    hasChannel: true,
  });
  const nextAnswer = async () => (await node.unlessEnded(once(node.child, 'message')))[0].answer;
  const call = (method, ...args) => {
    node.child.send({ method, args });
    return nextAnswer();
  };
  await nextAnswer();
  return {
    ...node,
    call,
    append: (...args) => call('append', ...args),
    context: (...args) => call('context', ...args),
    steps: (...args) => call('steps', ...args),
    settle: () => call('settle'),
    async stop() {
      node.child.disconnect();
      await node.ended();
    },
  };
}

export const startEmbedded = (bench, database, options) =>
  startSubject(bench, 'embedded', { database, options });

/** `limit` is Mastra's setting for the history: `{ maxTokens }`, or `{ lastMessages }`. */
export const startMastra = (bench, database, limit) => startSubject(bench, 'mastra', { database, limit });

export async function startOverHttp(bench, database, env) {
  const server = await startTurnlog(bench, database, env);
  const system = {
    ...server,
    append: (id, messages) => chatOn(server, id).append(messages),
    context: async (id, { messages, ...fields }) =>
      (await chatOn(server, id).context({ ...fields, append: messages && { messages } })).messages,
    steps: (...args) => timeSteps(system, ...args),
  };
  return system;
}

export const stopAll = (systems) => Promise.all(Object.values(systems).map((system) => system.stop()));
