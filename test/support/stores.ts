import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** An empty store that nothing else uses. */
export interface FreshStore {
  readonly options: { readonly database: string; readonly eventStore?: string };
  cleanUp(): Promise<void>;
}

export interface StoreKind {
  readonly name: string;
  create(): Promise<FreshStore>;
}

export const sqlite: StoreKind = {
  name: 'SQLite',
  async create() {
    const folder = await mkdtemp(join(tmpdir(), 'turnlog-'));
    return {
      options: { database: join(folder, 'turnlog.db') },
      cleanUp: () => rm(folder, { recursive: true, force: true }),
    };
  },
};

/** The kinds of store that a suite can run on here. */
export function storeKinds(_suite: string): StoreKind[] {
  return [sqlite];
}
