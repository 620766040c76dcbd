import type { ReactNode } from 'react';
import { number, percent } from '../ui/format.js';
import { type Counts, type DayCounts, totalOf } from './usage-totals.js';

interface Series {
  readonly count: keyof Counts;
  readonly name: string;
}

export interface Chart {
  readonly title: string;
  /** Stacked from the bottom up. */
  readonly series: readonly Series[];
  readonly ifEmpty: string;
  readonly tone?: 'bad';
}

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const dates = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

function dateOf({ day }: DayCounts): string {
  return dates.format(new Date(day));
}

/** A column for each day, on a scale from zero to the highest. The same numbers are in the table of days. */
export function DayChart({ chart, days }: { chart: Chart; days: readonly DayCounts[] }): ReactNode {
  const { title, series, ifEmpty, tone } = chart;
  const heightOf = (day: Counts): number => series.reduce((sum, { count }) => sum + day[count], 0);
  const describe = (day: DayCounts): string =>
    `${dateOf(day)}: ${series.map(({ count, name }) => `${number(day[count])} ${name}`).join(', ')}`;
  const highest = days.reduce((best, day) => (heightOf(day) > heightOf(best) ? day : best));
  const top = heightOf(highest);
  const total = totalOf(days);

  return (
    <figure className="card day-chart" data-tone={tone}>
      <figcaption>
        <h3>{title}</h3>
        <p className="chart-totals">
          {series.map(({ count, name }, layer) => (
            <span key={count}>
              {series.length > 1 && <i data-layer={layer} />}
              <strong>{number(total[count])}</strong> {name}
            </span>
          ))}
        </p>
      </figcaption>
      {top === 0 ? (
        <p className="chart-empty muted">{ifEmpty}</p>
      ) : (
        <div
          className="chart-plot"
          role="img"
          aria-label={`${title} by day. Highest on ${describe(highest)}.`}
        >
          <div className="chart-scale">
            <span>{compact.format(top)}</span>
            <span>0</span>
          </div>
          <div className="chart-columns">
            {days.map((day) => (
              <div key={day.day} title={describe(day)}>
                {series.map(
                  ({ count }, layer) =>
                    day[count] > 0 && (
                      <i key={count} data-layer={layer} style={{ height: percent(day[count] / top) }} />
                    ),
                )}
              </div>
            ))}
          </div>
          <div className="chart-dates">
            <span>{dateOf(days[0]!)}</span>
            <span>{dateOf(days.at(-1)!)}</span>
          </div>
        </div>
      )}
    </figure>
  );
}
