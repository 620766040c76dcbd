import './prompts.css';
import type { ReactNode } from 'react';
import type { Receipt } from '../api/types.js';
import { count, number, percent } from '../ui/format.js';

type Kind = Receipt['parts'][number]['kind'];

export const partNames: Record<Kind, string> = {
  instructions: 'Instructions',
  pin: 'Pins',
  memory: 'Memories',
  summary: 'Summaries',
  recalled: 'Recalled turns',
  document: 'Documents',
  turns: 'Verbatim turns',
  omitted: 'Omitted',
};

/** Where the budget went. The shares add up to the budget. */
export function BudgetBar({ receipt: { parts, tokens, budget } }: { receipt: Receipt }): ReactNode {
  const named = Object.entries(partNames).map(([kind, name]) => ({
    kind,
    name,
    size: parts.reduce((total, part) => total + (part.kind === kind ? part.tokens : 0), 0),
  }));
  const framing = tokens - named.reduce((total, { size }) => total + size, 0);
  const shares = [
    ...named,
    { kind: 'framing', name: 'Tools and framing', size: framing },
    { kind: 'unused', name: 'Unused', size: budget - tokens },
  ].filter(({ size }) => size > 0);

  return (
    <div className="budget">
      <p className="muted">
        {number(tokens)} of {count(budget, 'token')}
      </p>
      <div className="budget-bar" aria-hidden>
        {shares.map(({ kind, name, size }) => (
          <span key={kind} data-kind={kind} title={name} style={{ width: percent(size / budget) }} />
        ))}
      </div>
      <ul className="legend">
        {shares.map(({ kind, name, size }) => (
          <li key={kind}>
            <i data-kind={kind} /> {name} <strong>{number(size)}</strong>
          </li>
        ))}
      </ul>
    </div>
  );
}
