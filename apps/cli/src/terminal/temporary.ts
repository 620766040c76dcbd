import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Turnlog } from '#client';

export async function withTemporaryFolder<Result>(
  name: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), `turnlog-${name}-`));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

/** The server sees only `variables`. The user's own may name a real store or a paid model. */
export async function withTemporaryServer<Result>(
  name: string,
  variables: NodeJS.ProcessEnv,
  work: (turnlog: Turnlog) => Promise<Result>,
): Promise<Result> {
  const { readConfig, startServer } = await import('#server');
  return withTemporaryFolder(name, async (folder) => {
    const flags = { port: '0', grpcPort: '0', database: join(folder, 'turnlog.db') };
    const server = await startServer(readConfig({ ...variables, TURNLOG_LOG_LEVEL: 'silent' }, flags));
    return work(new Turnlog({ url: server.url, apiKey: '' })).finally(() => server.close());
  });
}
