import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { openStore, type NewEvent, type Position, type Store, type StoreOptions } from '#store';
import type { StoreKind } from '../support/stores.js';

export const unavailable = { code: 'store_unavailable' };

/** Opens a store that closes when the test ends. */
export async function open(options: StoreOptions) {
  const store = await openStore(options);
  onTestFinished(() => store.close());
  return store;
}

export async function freshOptions(kind: StoreKind) {
  const fresh = await kind.create();
  onTestFinished(() => fresh.cleanUp());
  return fresh.options;
}

export async function freshStore(kind: StoreKind) {
  return open(await freshOptions(kind));
}

/** A connection of someone else's, until the test ends. */
export async function postgresSession(database: string) {
  const client = new pg.Client(database);
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

export function range(first: number, last: number) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

export function sealedEvent(revision: number, sealedBytes = 40): Required<NewEvent> {
  const bytes = randomBytes(64 + sealedBytes);
  return {
    revision,
    type: 'MessageAppended',
    header: Buffer.from(`{"n":${revision}}`),
    hash: bytes.subarray(0, 32),
    key: bytes.subarray(32, 64),
    sealed: bytes.subarray(64),
  };
}

export function sealedEvents(first: number, last: number, sealedBytes?: number) {
  return range(first, last).map((revision) => sealedEvent(revision, sealedBytes));
}

export const stored = ({ key: _key, ...event }: NewEvent) => event;
export const clear = ({ key: _key, sealed: _sealed, ...event }: NewEvent) => event;

/** Comparing long buffers element by element takes the test runner seconds. */
export function asText(events: readonly NewEvent[]) {
  return events.map(({ revision, type, header, hash, sealed }) =>
    [revision, type, ...[header, hash, sealed].map((bytes) => bytes?.toString('base64'))].join(),
  );
}

export async function followToEnd(store: Store, from?: Position, limit = 100) {
  const events = [];
  let position = from;
  for (let page = 0; page < 10_000; page++) {
    const followed = await store.log.follow(position, limit);
    if (followed.events.length > limit) throw new Error('A page is over its limit.');
    events.push(...followed.events);
    position = followed.position;
    if (followed.caughtUp) return { events, position };
  }
  throw new Error('The follower never caught up.');
}

/** How many of the keys show in a SQLite file or its WAL. */
export function keysOnDisk(path: string, keys: readonly Buffer[]) {
  const mayStart = new Uint8Array(1 << 24);
  for (const key of keys) mayStart[key.readUIntBE(0, 3)] = 1;
  const missing = new Set(keys.map((key) => key.toString('hex')));
  for (const bytes of [path, `${path}-wal`].filter(existsSync).map((file) => readFileSync(file))) {
    for (let at = 0; at + 32 <= bytes.length; at++) {
      if (mayStart[bytes.readUIntBE(at, 3)]) missing.delete(bytes.toString('hex', at, at + 32));
    }
  }
  return keys.length - missing.size;
}
