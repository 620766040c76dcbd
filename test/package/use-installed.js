// Run by .ci/package in an app outside the checkout, which has installed the tarball.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Client, credentials } from '@grpc/grpc-js';
import { Turnlog } from 'turnlog/client';

const command = 'node_modules/.bin/turnlog';
assert.match(execFileSync(command, ['demo'], { encoding: 'utf8' }), /The prompt holds the rule/);

const server = spawn(command, ['serve', '--json', '--port', '0'], { stdio: ['ignore', 'pipe', 'ignore'] });
try {
  const { url, grpcAddress } = JSON.parse(String(await once(server.stdout, 'data')));
  const append = { messages: [{ role: 'user', content: 'Production needs approval.' }] };
  const prompt = await new Turnlog({ url }).conversation('chat').buildContext({ budget: 500, append });
  assert.deepEqual(prompt.messages, append.messages);

  const script = /src="([^"]+\.js)"/.exec(await (await fetch(url)).text())[1];
  for (const path of [script, '/docs']) assert.equal((await fetch(new URL(path, url))).status, 200, path);

  const grpc = new Client(grpcAddress, credentials.createInsecure());
  const asIs = (bytes) => bytes;
  const answer = await new Promise((resolve, reject) => {
    // Field 1, of four bytes: the conversation's id.
    const request = Buffer.from('\x0a\x04chat', 'latin1');
    grpc.makeUnaryRequest('/turnlog.v1.TurnlogService/ListTurns', asIs, asIs, request, (error, bytes) =>
      error ? reject(error) : resolve(bytes),
    );
  }).finally(() => grpc.close());
  assert.match(String(answer), /Production needs approval/);
  assert.ok(existsSync(fileURLToPath(import.meta.resolve('turnlog/proto/turnlog/v1/service.proto'))));
} finally {
  server.kill();
}
console.log(`turnlog ${createRequire(import.meta.url)('turnlog/package.json').version} works as installed.`);
