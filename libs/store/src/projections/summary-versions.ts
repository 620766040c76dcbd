import { type SelectQueryBuilder, sql } from 'kysely';
import type { Database } from '../sql/database.js';
import type { Tables } from '../sql/schema.js';
import { compile, statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    summary_versions: {
      stream_id: number;
      tenant: string;
      /** As JSON text, since a client's version may hold a NUL, which PostgreSQL refuses. */
      version: string;
      first_at: number;
      last_at: number;
      valid: number;
    };
  }
}

/** What one version of a summarizer has written in one conversation, replaced revisions included. */
export interface VersionUse {
  readonly summarizerVersion: string;
  readonly firstAt: number;
  readonly lastAt: number;
  /** How many of the conversation's valid summaries are its. */
  readonly valid: number;
}

type Place = { streamId: number; tenant: string };
type VersionsCounted = { kind: 'versionsCounted'; uses: readonly VersionUse[] } & Place;

export interface SummaryFilter {
  readonly tenant: string;
  readonly summarizerVersion?: string;
  /** Bounds on when a summary was written, both inclusive. */
  readonly since?: number;
  readonly until?: number;
}

interface Queries {
  /** The conversations that may have such a summary, in ascending order from after `afterStreamId`. */
  withSummaries(filter: SummaryFilter, page: { afterStreamId: number; limit: number }): Promise<number[]>;
  countWithSummaries(filter: SummaryFilter): Promise<number>;
  versionsInUse(
    tenant: string,
  ): Promise<{ summarizerVersion: string; summaries: number; conversations: number }[]>;
}

/** Which summarizer versions wrote in which conversation, and when, so that a sweep opens no other. */
export function summaryVersions(database: Database): ReadModel<VersionsCounted, Queries> {
  const { build } = database.dialect;
  const upsert = statement(
    ($: Slots<Place & Omit<VersionUse, 'summarizerVersion'> & { version: string }>) => {
      const counts = { first_at: $.firstAt, last_at: $.lastAt, valid: $.valid };
      return build
        .insertInto('summary_versions')
        .values({ stream_id: $.streamId, tenant: $.tenant, version: $.version, ...counts })
        .onConflict((conflict) => conflict.columns(['stream_id', 'version']).doUpdateSet(counts));
    },
  );
  const inUse = statement(($: Slots<{ tenant: string }>) =>
    build
      .selectFrom('summary_versions')
      .select([
        'version',
        sql<number>`cast(sum(valid) as bigint)`.as('summaries'),
        build.fn.countAll<number>().as('conversations'),
      ])
      .where('tenant', '=', $.tenant)
      .where('valid', '>', 0)
      .groupBy('version'),
  );

  function matching(filter: SummaryFilter): SelectQueryBuilder<Tables, 'summary_versions', object> {
    const { tenant, summarizerVersion, since, until } = filter;
    let query = build.selectFrom('summary_versions').where('tenant', '=', tenant);
    if (summarizerVersion !== undefined)
      query = query.where('version', '=', JSON.stringify(summarizerVersion));
    if (since !== undefined) query = query.where('last_at', '>=', since);
    if (until !== undefined) query = query.where('first_at', '<=', until);
    return query;
  }

  return {
    tables: ['summary_versions'],
    writes: {
      versionsCounted: ({ uses, streamId, tenant }) =>
        uses.map((use) =>
          upsert({ ...use, streamId, tenant, version: JSON.stringify(use.summarizerVersion) }),
        ),
    },
    queries: {
      async withSummaries(filter, { afterStreamId, limit }) {
        const page = matching(filter)
          .select('stream_id')
          .distinct()
          .where('stream_id', '>', afterStreamId)
          .orderBy('stream_id')
          .limit(limit);
        return (await database.read(compile(page))).map((row) => row.stream_id);
      },
      async countWithSummaries(filter) {
        const count = matching(filter).select(sql<number>`count(distinct stream_id)`.as('count'));
        return (await database.read(compile(count)))[0]?.count ?? 0;
      },
      versionsInUse: async (tenant) =>
        (await database.read(inUse({ tenant }))).map(({ version, summaries, conversations }) => ({
          summarizerVersion: JSON.parse(version) as string,
          summaries,
          conversations,
        })),
    },
  };
}
