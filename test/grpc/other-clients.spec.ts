import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { credentials, loadPackageDefinition, Metadata } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { expect, it, onTestFinished } from 'vitest';
import { root, scratchFolder } from '../cli/run.js';
import { closeWithKeys, said } from '../server/fixtures.js';
import { lacks } from '../support/needs.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { ServerProcess } from '../support/server.js';
import { service } from './client.js';

// Clients that Turnlog did not write, against the built server and the built .proto files.

const { TURNLOG_TEST_GRPCURL: grpcurl, TURNLOG_TEST_PYTHON: python } = process.env;
const protoFolder = `${root}dist/libs/contracts/proto`;
const run = promisify(execFile);

async function serveWithKey() {
  const server = await ServerProcess.start();
  onTestFinished(() => server.close());
  return { server, address: server.grpcAddress!, key: (await closeWithKeys(server)).root.key };
}

it("is called by proto-loader's client", async () => {
  const { address, key } = await serveWithKey();
  const { turnlog }: any = loadPackageDefinition(
    loadSync('turnlog/v1/service.proto', { includeDirs: [protoFolder] }),
  );
  const client = new turnlog.v1.TurnlogService(address, credentials.createInsecure());
  onTestFinished(() => client.close());
  const messages = [JSON.stringify(said('Hello.').messages[0])];
  const request = { conversationId: 'a', budget: 100, append: { messages } };
  const metadata = Metadata.fromHttp2Headers({ authorization: `Bearer ${key}` });
  expect(await promisify(client.buildContext.bind(client))(request, metadata)).toMatchObject({ messages });
});

it.skipIf(lacks('grpcurl'))('is listed, described and called by grpcurl, through reflection', async () => {
  const { address, key } = await serveWithKey();
  const curl = async (...args: string[]) => (await run(grpcurl!, ['-plaintext', ...args])).stdout;
  const call = (method: string, body: object) =>
    curl(
      '-H',
      `authorization: Bearer ${key}`,
      '-d',
      JSON.stringify(body),
      address,
      `${service.typeName}/${method}`,
    );

  expect(await curl(address, 'list')).toBe(`grpc.health.v1.Health\n${service.typeName}\n`);
  expect((await curl(address, 'list', service.typeName)).trim().split('\n')).toHaveLength(
    service.methods.length,
  );
  expect(await curl(address, 'describe', 'turnlog.v1.RewindRequest')).toMatch(
    /Refuse with.*\n *optional int32 expected_history_revision/,
  );
  expect(await curl(address, 'grpc.health.v1.Health/Check')).toContain('"SERVING"');

  const [conversationId, messages] = ['a', ['{"role":"user","content":"Hello."}']];
  await call('AppendMessages', { conversationId, messages, sentAt: ['2026-03-01T09:30:00Z'] });
  expect(JSON.parse(await call('BuildContext', { conversationId, budget: 100 }))).toMatchObject({ messages });
  expect(await call('FollowEvents', { conversationId, live: false })).toContain('MessageAppended');
  await expect(call('BuildContext', { conversationId, budget: 1 })).rejects.toThrow(
    /FailedPrecondition[^]*"requiredTokens": \d+/,
  );
});

it.skipIf(lacks('Python'))('runs the chat loop of a generated Python client', async () => {
  const [{ server, address, key }, model, generated] = [
    await serveWithKey(),
    await ScriptedModel.start(),
    scratchFolder(),
  ];
  onTestFinished(() => model.close());
  const files = readdirSync(`${protoFolder}/turnlog/v1`).map((file) => `turnlog/v1/${file}`);
  const outputs = ['python', 'pyi', 'grpc_python'].map((kind) => `--${kind}_out=${generated}`);
  await run(python!, ['-m', 'grpc_tools.protoc', `-I${protoFolder}`, ...outputs, ...files]);

  const chat = (input: string, more = {}) => {
    const env = {
      PYTHONPATH: generated,
      GRPC_ADDRESS: address,
      TURNLOG_API_KEY: key,
      OPENAI_BASE_URL: model.baseUrl,
      OPENAI_API_KEY: 'none',
      ...more,
    };
    const running = run(python!, [`${root}examples/python/chat.py`], { env });
    running.child.stdin!.end(input);
    return running;
  };
  model.next({ text: 'Hello, Zoë.' }, { text: 'Noted.' }, { text: 'Zoë.' });
  expect((await chat('I am Zoë.\n\nI like tea.\n')).stdout).toBe('Hello, Zoë.\nNoted.\n');
  await chat('Who am I?\n');
  const heard = model.calls[2]!.body.messages.map(({ content }: any) => content);
  expect(heard).toEqual(['I am Zoë.', 'Hello, Zoë.', 'I like tea.', 'Noted.', 'Who am I?']);
  const { turns } = await server.clientWith(key).listTurns({ conversationId: 'python-chat' });
  expect(turns.map(({ messages }) => messages[1]?.receiptId)).toEqual(Array(3).fill(expect.any(String)));
  await expect(chat('Hello?\n', { BUDGET: '1' })).rejects.toThrow(/budget_too_small: budget/);
});
