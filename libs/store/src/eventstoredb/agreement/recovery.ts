import type { Stream } from '../../ports/event-log.js';
import type { Recovery, RecoveringConversation } from '../../ports/recovery.js';
import type { ConversationStreams } from '../../ports/state.js';
import { readNewest } from '../client/calls.js';
import { cursorOf } from '../records/follow.js';
import { positionAfter } from '../records/subscriptions.js';
import { Agreement, type AgreementParts, type Guard } from './agreement.js';
import { Mismatch } from './mismatch.js';

const conversationsPerPage = 256;
const eventsPerPage = 1_024;

/** Lets every call through, for the one process that repairs a mismatch. */
export function noGuard({ connection, allStream }: AgreementParts): Guard {
  const pass = async (): Promise<void> => {};
  return {
    beforeRead: pass,
    beforeWrite: pass,
    afterAppend: () => {},
    follow: async (from, eventLimit) => allStream.after(from, eventLimit, await readNewest(connection)),
    check: pass,
    close: pass,
  };
}

export async function openRecovery(parts: AgreementParts): Promise<Recovery> {
  const { connection, names, watermarks, database, comparison } = parts;
  const mismatch = await new Agreement(parts).check().catch((error: unknown) => {
    if (error instanceof Mismatch) return error;
    throw error;
  });
  const { watermark, lastAppend } = await watermarks.read();
  const acceptances = (watermark?.acceptances ?? 0) + 1;
  const kind = mismatch ? mismatch.kind : undefined;
  // An acceptance that is resumed goes on with the mismatch that it began with.
  const behind = watermark?.accepting ?? (kind && (kind === 'databaseBehind' ? 'database' : 'log'));

  const knownLosses = new Set<number>();
  for (const ref of [watermark?.record, lastAppend]) {
    if (ref && !(await comparison.logHas([ref]))) knownLosses.add(names.streamOf(ref.streamName).id);
  }

  return {
    behind,

    async *conversations(): AsyncGenerator<RecoveringConversation> {
      for (let last: ConversationStreams | undefined; ;) {
        const page = await database.conversationsAfter(last, conversationsPerPage);
        for (const known of page) yield { ...known, isKnownLost: knownLosses.has(known.streams.events.id) };
        if (page.length < conversationsPerPage) return;
        last = page.at(-1)?.streams;
      }
    },

    keysAfter: (stream, revision) => database.keysAfter(stream, revision),

    async unknownStreams() {
      const found = new Map<string, Stream>();
      if (behind !== 'database') return [];
      for (let from = watermark?.through, caughtUp = false; !caughtUp;) {
        const page = await noGuard(parts).follow(from, eventsPerPage);
        const { unknown } = await comparison.databaseLacks(page.records.map(({ record }) => record));
        for (const stream of unknown) found.set(stream.name, stream);
        from = positionAfter(page) ?? from;
        caughtUp = page.caughtUp;
      }
      return [...found.values()].filter(({ name }) => !name.endsWith('-receipts'));
    },

    async begin() {
      const through = watermark ? watermark.through : cursorOf(await database.checkpoint()).after;
      await watermarks.put({ ...watermark, through, acceptances, accepting: behind ?? 'log' });
    },

    async finish() {
      await watermarks.forgetAppend();
      await watermarks.put({ through: (await readNewest(connection))?.position, acceptances });
    },
  };
}
