import { fork } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { onTestFinished } from 'vitest';
import { type ConversationHandle, TurnlogError } from '#client';
import type { EmbeddedOptions } from '../../apps/embedded/src/index.js';
import { startEmbedded } from '../../apps/embedded/src/start-embedded.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { sqlite, type StoreKind } from '../support/stores.js';

export const patiently = { timeout: 60_000, interval: 25 };

/** An empty store that goes when the test ends. */
export async function freshStore(kind: StoreKind = sqlite) {
  const fresh = await kind.create();
  onTestFinished(() => fresh.cleanUp());
  return fresh.options;
}

/** With none of the developer's own variables. It is closed when the test ends. */
export async function open(options: EmbeddedOptions = {}, env = {}) {
  const turnlog = await startEmbedded({ database: ':memory:', ...options }, env);
  onTestFinished(() => turnlog.close());
  return turnlog;
}

export async function scriptedSummarizer() {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  return { model, summarizer: { kind: 'openai', model: 'one', baseUrl: model.baseUrl } as const };
}

/** An app that embeds the built Turnlog in a process of its own, and makes the calls that the test sends it. */
export async function startApp(options: EmbeddedOptions) {
  const child = fork(new URL('app.js', import.meta.url), [JSON.stringify(options)], {
    env: {},
    execArgv: [],
  });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(kill);
  const answers = new EventEmitter();
  child.on('message', ({ id, ...outcome }: any) => answers.emit(id, outcome));
  child.on('exit', () => {
    for (const id of answers.eventNames()) answers.emit(id, { killed: true });
  });
  answers.setMaxListeners(0);

  let calls = 0;
  const call = async (name: string, request: object) => {
    const id = `call ${++calls}`;
    if (!child.connected) throw new Error('The app has ended.');
    child.send({ id, name, request }, () => {});
    const [{ answer, error, killed }] = await once(answers, id);
    if (killed) throw new Error('The app has ended.');
    if (error) throw new TurnlogError(error.code, error.message, error.facts);
    return answer;
  };
  const conversation = (conversationId: string) =>
    new Proxy({} as ConversationHandle, {
      get: (_, name: string) => (request?: object) => call(name, { conversationId, ...request }),
    });
  return { conversation, kill };
}
