import { type ServiceError, status } from '@grpc/grpc-js';
import { expect, onTestFinished } from 'vitest';
import { type ErrorCode, errorTable } from '#contracts';
import { openStore } from '#store';
import { TestServer, type TestServerOptions } from '../support/server.js';
import { sqlite } from '../support/stores.js';
import { failureOf, GrpcClient, problemIn } from './client.js';

/** A server and a client that last as long as the test. */
export async function serve(options?: TestServerOptions) {
  const server = await TestServer.start(options);
  const grpc = new GrpcClient(server.grpcAddress);
  onTestFinished(async () => {
    grpc.close();
    await server.close();
  });
  return { server, grpc };
}

/** The same, with its store at hand to watch or hold up. */
export async function serveWithStore(env?: Record<string, string>) {
  const files = await sqlite.create();
  const store = await openStore(files.options);
  onTestFinished(() => store.close().then(() => files.cleanUp()));
  return { store, ...(await serve({ env, store: files, memory: { store } })) };
}

export async function expectFailure(
  call: Promise<unknown>,
  code: ErrorCode,
  path?: string,
): Promise<ServiceError> {
  const failure = await failureOf(call);
  expect(status[failure.code], failure.message).toBe(errorTable[code].grpc);
  expect(problemIn(failure)).toMatchObject({ code, ...(path !== undefined && { path }) });
  return failure;
}

export async function callsInFlight(server: TestServer) {
  const { text } = await server.request('GET', '/metrics');
  return Number(/^turnlog_calls_in_flight (\d+)/m.exec(text)?.[1]);
}
