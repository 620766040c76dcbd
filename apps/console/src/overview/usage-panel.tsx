import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { collect } from '#contracts';
import { useSession } from '../api/session.js';
import type { DailyUsage } from '../api/types.js';
import { amendRoute, useRoute } from '../navigation/route.js';
import { number } from '../ui/format.js';
import { Loaded } from '../ui/states.js';
import { CountsTable } from './counts-table.js';
import { type Chart, DayChart } from './day-chart.js';
import { byDay, byModel, lastDays } from './usage-totals.js';

const periods = [7, 30, 90];
const defaultPeriod = 30;
const maxModels = 50;

const charts: Chart[] = [
  {
    title: 'Prompt tokens',
    series: [
      { count: 'promptTokensSent', name: 'sent' },
      { count: 'promptTokensSaved', name: 'saved' },
    ],
    ifEmpty: 'No prompt was recorded.',
  },
  {
    title: 'Summarizer tokens',
    series: [
      { count: 'summarizerInputTokens', name: 'in' },
      { count: 'summarizerOutputTokens', name: 'out' },
    ],
    ifEmpty: 'No model reported any tokens.',
  },
  {
    title: 'Summarizer calls',
    series: [{ count: 'summarizerCalls', name: 'in all' }],
    ifEmpty: 'The summarizer was not called.',
  },
  {
    title: 'Summarizer failures',
    series: [{ count: 'summarizerFailures', name: 'in all' }],
    ifEmpty: 'No attempt failed.',
    tone: 'bad',
  },
];

interface Usage {
  readonly days: readonly string[];
  readonly rows: readonly DailyUsage[];
}

export function UsagePanel(): ReactNode {
  const { client } = useSession();
  const { days: asked } = useRoute();
  const period = periods.find((each) => each === asked) ?? defaultPeriod;
  const query = useQuery({
    queryKey: ['usage', period],
    async queryFn({ signal }): Promise<Usage> {
      const days = lastDays(period, Date.now());
      return { days, rows: await collect(client.all('listUsage', { since: days[0] }, { signal })) };
    },
    refetchInterval: 10_000,
  });

  return (
    <section className="stack" aria-labelledby="usage-heading">
      <div className="row">
        <h2 id="usage-heading">Usage</h2>
        <select
          className="push"
          aria-label="Period"
          value={period}
          onChange={({ target }) => amendRoute({ days: Number(target.value) })}
        >
          {periods.map((each) => (
            <option key={each} value={each}>
              Last {each} days
            </option>
          ))}
        </select>
      </div>
      <Loaded query={query}>
        {(usage) =>
          usage.rows.length > 0 ? (
            <UsageCharts {...usage} />
          ) : (
            <p className="card muted">
              No summarizer call or recorded prompt was counted in the last {period} days.
            </p>
          )
        }
      </Loaded>
    </section>
  );
}

function UsageCharts({ days, rows }: Usage): ReactNode {
  const daily = byDay(rows, days);
  const models = byModel(rows);
  return (
    <>
      <div className="charts">
        {charts.map((chart) => (
          <DayChart key={chart.title} chart={chart} days={daily} />
        ))}
      </div>
      <p className="caption">
        Days are in UTC. “Saved” estimates what sending the whole history would have added. Previews and
        imported prompts are not counted, nor is anything from before an upgrade to a release that keeps
        counts.
      </p>
      <CountsTable
        by="Model"
        rows={models.slice(0, maxModels)}
        nameOf={({ model }) => (model === undefined ? <em>No model named</em> : <bdi>{model}</bdi>)}
      />
      {models.length > maxModels && (
        <p className="caption">
          These are the {maxModels} most used of {number(models.length)} models. <code>turnlog usage</code>{' '}
          lists all.
        </p>
      )}
      <details>
        <summary>The numbers for each day</summary>
        <CountsTable by="Day" rows={daily.toReversed()} nameOf={({ day }) => day} />
      </details>
    </>
  );
}
