import { expect, it } from 'vitest';
import { filesLoadedBy, packagesIn, root, runNode } from './run.js';

const module = (code: string) => ['--input-type=module', '--eval', code];

const chat = `{ budget: 500, append: { messages: [{ role: 'user', content: 'Hello.' }] } }`;

/** What only some settings or requests need. */
const optional =
  /^(ai|@ai-sdk\/.*|@modelcontextprotocol\/.*|@opentelemetry\/(?!api$).*|@eventstore\/.*|pg|@grpc\/(reflection|proto-loader)|protobufjs|ajv|@fastify\/send|yauzl|fzstd)$/;

it('serves a first prompt without loading what is optional', async () => {
  const files = await filesLoadedBy(
    module(`
      import { Turnlog } from '#client';
      import { readConfig, startServer } from '#server';
      const server = await startServer(readConfig({}, { port: '0', grpcPort: '0', database: ':memory:' }));
      await new Turnlog({ url: server.url }).conversation('chat').buildContext(${chat});
      await server.close();`),
  );
  const packages = packagesIn(files);
  expect(packages).toEqual(expect.arrayContaining(['@grpc/grpc-js', '@nestjs/core', 'avvio']));
  expect(packages.filter((name) => optional.test(name))).toEqual([]);
  expect(files.length).toBeLessThan(400);
});

it('builds a first embedded prompt from a few files, without loading what is optional', async () => {
  const files = await filesLoadedBy(
    module(`
      import { openTurnlog } from 'turnlog/embedded';
      const turnlog = await openTurnlog({ database: ':memory:' });
      await turnlog.conversation('chat').buildContext(${chat});
      await turnlog.close();`),
  );
  expect(packagesIn(files).filter((name) => optional.test(name))).toEqual([]);
  expect(files.length).toBeLessThan(120);
});

it('has one copy of each class among its entry points, and names its functions in a stack trace', async () => {
  const ran = await runNode(
    module(`
      import assert from 'node:assert/strict';
      const [client, ...others] = await Promise.all(['client', 'embedded', 'nest'].map((name) => import('turnlog/' + name)));
      for (const other of others) for (const name in client) assert.equal(other[name], client[name], name);
      assert.equal(others[0].EmbeddedTurnlog, others[1].EmbeddedTurnlog);
      await others[0].openTurnlog({ workers: -1 }).catch(({ stack }) => console.log(stack));`),
  );
  expect(ran).toMatchObject({ code: 0, stderr: '' });
  expect(ran.stdout).toContain(`at startEmbedded (file://${root}dist/`);
});
