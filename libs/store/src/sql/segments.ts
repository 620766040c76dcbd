import { type Expression, type SelectQueryBuilder, sql } from 'kysely';
import type { SealedSegment, Segments, Statements } from '../ports/indexes.js';
import type { Database } from './database.js';
import { indexLockOf, isLive, liveRevisions, segmentKeyStream, zeroKeys } from './index-keys.js';
import type { KeyWrap } from './master-key.js';
import type { Tables } from './schema.js';
import { type OfStream, statement } from './statement.js';

/** Statements are stored as segments with negative numbers and formats, so that erasure removes them the same way. */
export function statementsIn(segments: Segments): Statements {
  const mirror = (number: number): number => -1 - number;
  return {
    async read(stream, { format, from, to }) {
      const found = await segments.read(stream, {
        format: mirror(format),
        from: mirror(to),
        to: mirror(from),
      });
      return found.map((segment) => ({ ...segment, number: mirror(segment.number) }));
    },
    put: (stream, segment) =>
      segments.put(stream, { ...segment, format: mirror(segment.format), number: mirror(segment.number) }),
  };
}

export function sqlSegments(database: Database, keyWrap: KeyWrap): Segments {
  const { dialect } = database;
  const { build } = dialect;
  const lock = indexLockOf(dialect);
  type Put = OfStream<SealedSegment & { format: number; sources: string; count: number }>;
  const ofFormat = ($: OfStream<{ format: number }>): SelectQueryBuilder<Tables, 'segments', object> =>
    build.selectFrom('segments').where('segments.stream_id', '=', $.streamId).where('format', '=', $.format);
  const extent = statement(($: OfStream<{ format: number }>) =>
    ofFormat($).select([
      build.fn.countAll<number>().as('count'),
      build.fn.max<number | null>('number').as('last'),
    ]),
  );
  const numbers = statement(($: OfStream<{ format: number }>) =>
    ofFormat($).select('number').orderBy('number'),
  );
  const range = statement(($: OfStream<{ format: number; from: number; to: number }>) =>
    ofFormat($)
      .innerJoin('keys', (join) =>
        join.on('keys.stream_id', '=', segmentKeyStream($.streamId)).onRef('keys.revision', '=', 'number'),
      )
      .select(['number', 'key', 'sealed'])
      .where('number', '>=', $.from)
      .where('number', '<=', $.to)
      .where(isLive(dialect)),
  );
  const sourcesLive = ($: Put): Expression<boolean> =>
    sql`(select count(*) from ${liveRevisions(dialect, $.streamId, $.sources)} live) = ${$.count}`;
  const replacement = [
    statement(($: Put) =>
      zeroKeys(dialect)
        .where('stream_id', '=', segmentKeyStream($.streamId))
        .where('revision', '=', $.number)
        .where(sourcesLive($)),
    ),
    statement(($: Put) =>
      build
        .deleteFrom('segments')
        .where('stream_id', '=', $.streamId)
        .where('number', '=', $.number)
        .where(sourcesLive($)),
    ),
    statement(($: Put) =>
      build
        .insertInto('keys')
        .columns(['stream_id', 'revision', 'key'])
        .expression(
          sql`select ${segmentKeyStream($.streamId)}, ${$.number}, ${$.key} where ${sourcesLive($)}`,
        ),
    ),
    statement(($: Put) =>
      build
        .insertInto('segments')
        .columns(['stream_id', 'number', 'format', 'sealed'])
        .expression(sql`select ${$.streamId}, ${$.number}, ${$.format}, ${$.sealed} where ${sourcesLive($)}`),
    ),
  ];

  return {
    async read({ id: streamId }, wanted) {
      const rows = await database.read(range({ streamId, ...wanted }));
      return rows.map((row) => ({ ...row, key: keyWrap.unwrap(row.key) }));
    },

    async firstMissing({ id: streamId }, format) {
      const [held] = await database.read(extent({ streamId, format }));
      if (held?.last == null) return 0;
      if (held.count === held.last + 1) return held.count;
      const stored = await database.read(numbers({ streamId, format }));
      const gap = stored.findIndex(({ number }, index) => number !== index);
      return gap === -1 ? stored.length : gap;
    },

    put({ id: streamId }, { key, sources, ...segment }) {
      const values = {
        ...segment,
        streamId,
        key: keyWrap.wrap(key),
        sources: JSON.stringify(sources),
        count: sources.length,
      };
      return database.commit([lock(streamId), ...replacement.map((write) => write(values))]);
    },
  };
}
