import type { ReactNode } from 'react';
import { number } from '../ui/format.js';
import type { Counts } from './usage-totals.js';

const headings: Record<keyof Counts, string> = {
  summarizerCalls: 'Summarizer calls',
  summarizerInputTokens: 'Tokens in',
  summarizerOutputTokens: 'Tokens out',
  summarizerFailures: 'Failures',
  prompts: 'Prompts',
  promptTokensSent: 'Tokens sent',
  promptTokensSaved: 'Tokens saved',
};
const columns = Object.keys(headings) as (keyof Counts)[];

interface CountsTableProps<Row> {
  readonly by: 'Model' | 'Day';
  readonly rows: readonly Row[];
  readonly nameOf: (row: Row) => ReactNode;
}

/** On a narrow screen it scrolls sideways, so it takes the keyboard's focus. */
export function CountsTable<Row extends Counts>({ by, rows, nameOf }: CountsTableProps<Row>): ReactNode {
  return (
    <div className="card figures" role="group" aria-label={`Usage by ${by.toLowerCase()}`} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col">{by}</th>
            {columns.map((column) => (
              <th key={column} scope="col">
                {headings[column]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              <th scope="row">{nameOf(row)}</th>
              {columns.map((column) => (
                <td key={column}>{number(row[column])}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
