import { afterAll, beforeAll } from 'vitest';
import { TestServer } from '../support/server.js';

/** A real server for the whole file. */
export function useTurnlog(...options: Parameters<typeof TestServer.start>) {
  const used = {
    server: undefined as unknown as TestServer,
    get turnlog() {
      return used.server.client;
    },
  };
  beforeAll(async () => void (used.server = await TestServer.start(...options)));
  afterAll(() => used.server.close());
  return used;
}

export function exchanges(count: number): { role: string; content: string }[] {
  return Array.from({ length: count }, (_, index) => [
    { role: 'user', content: `How did check ${index + 1} go?` },
    {
      role: 'assistant',
      content: `Check ${index + 1} passed after ${index * 7} seconds, and the logs of the service are quiet.`,
    },
  ]).flat();
}
