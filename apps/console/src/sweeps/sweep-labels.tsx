import type { ReactNode } from 'react';
import type { Sweep } from '../api/types.js';
import { Badge, type Tone } from '../ui/states.js';
import { Time } from '../ui/text.js';

export const actionNames: Record<Sweep['action'], string> = {
  report: 'Report',
  invalidate: 'Invalidation',
  rebuild: 'Rebuild',
};

const tones: Record<Sweep['status'], Tone> = {
  running: 'warn',
  succeeded: 'good',
  incomplete: 'warn',
  failed: 'bad',
  cancelled: 'plain',
};

export function SweepStatus({ status }: Sweep): ReactNode {
  return <Badge tone={tones[status]}>{status}</Badge>;
}

/** One fact for each filter. */
export function SweepFilters({
  summarizerVersion,
  hasText,
  text,
  since,
  until,
  includeReplaced,
}: Sweep): ReactNode {
  return (
    <>
      {summarizerVersion !== undefined && (
        <span>
          version <bdi>{summarizerVersion}</bdi>
        </span>
      )}
      {hasText && (
        <span>holding {text === undefined ? 'a text' : <q dir="auto">{text.slice(0, 200)}</q>}</span>
      )}
      {since !== undefined && (
        <span>
          written since <Time at={since} />
        </span>
      )}
      {until !== undefined && (
        <span>
          written until <Time at={until} />
        </span>
      )}
      {includeReplaced && <span>replaced revisions too</span>}
    </>
  );
}
