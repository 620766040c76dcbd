import { execFile } from 'node:child_process';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { ConversationHandle } from '#client';
import { ScriptedModel } from '../support/scripted-model.js';
import { ServerProcess } from '../support/server.js';

const script = fileURLToPath(new URL('../../.ci/postgres', import.meta.url));

/** Three server processes and one model, on a PostgreSQL server that nothing else uses, so that it can be stopped. */
export class Cluster {
  servers: ServerProcess[] = [];
  private turn = 0;

  private constructor(
    private readonly folder: string,
    readonly model: ScriptedModel,
  ) {}

  static async start() {
    const cluster = new Cluster(
      await mkdtemp(join(tmpdir(), 'turnlog-cluster-')),
      await ScriptedModel.start(),
    );
    try {
      const store = { options: { database: await cluster.database('start') }, cleanUp: async () => {} };
      const env = {
        TURNLOG_SUMMARIZER: 'openai',
        TURNLOG_SUMMARIZER_MODEL: 'one',
        TURNLOG_SUMMARIZER_BASE_URL: cluster.model.baseUrl,
      };
      // All at once on an empty database, so that they race to make its tables.
      const starting = [1, 2, 3].map(() => ServerProcess.start({ store, env }));
      for (const started of await Promise.allSettled(starting)) {
        if (started.status === 'fulfilled') cluster.servers.push(started.value);
      }
      await Promise.all(starting);
      return cluster;
    } catch (error) {
      await cluster.close();
      throw error;
    }
  }

  /** `stop` ends it as a crash would. */
  async database(command: 'start' | 'stop' | 'restart' | 'remove') {
    return (await promisify(execFile)(script, [command, this.folder])).stdout.trim();
  }

  /** One conversation as each instance serves it. */
  everywhere(conversationId: string) {
    return this.servers.map((server) => server.client.conversation(conversationId));
  }

  /** As through a load balancer: each attempt goes to the next instance, until one that is up has answered. */
  async anywhere<Answer>(conversationId: string, call: (chat: ConversationHandle) => Promise<Answer>) {
    for (let attempts = 1; ; attempts++) {
      try {
        return await call(
          this.servers[this.turn++ % this.servers.length].client.conversation(conversationId),
        );
      } catch (error: any) {
        if (attempts === 600 || (error.status && error.code !== 'store_unavailable')) throw error;
        await sleep(100);
      }
    }
  }

  async close() {
    await Promise.all(this.servers.map((server) => server.stop('SIGKILL')));
    await Promise.all([this.model.close(), this.database('remove')]);
  }
}
