import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { errorTable, TurnlogError } from '#contracts';

export function Loading({ label = 'Loading' }: { label?: string }): ReactNode {
  return (
    <p className="loading" role="status">
      <span className="spinner" /> {label}…
    </p>
  );
}

export function Failure({ error, onRetry }: { error: Error; onRetry?: () => unknown }): ReactNode {
  return (
    <div className="failure" role="alert">
      <p>
        {error instanceof TurnlogError && <strong>{errorTable[error.code].title}. </strong>}
        {error.message}
      </p>
      {onRetry && <button onClick={() => void onRetry()}>Try again</button>}
    </div>
  );
}

export function Empty(props: { title: string; level?: 1 | 2; children: ReactNode }): ReactNode {
  const Heading = props.level === 1 ? 'h1' : 'h2';
  return (
    <div className="empty">
      <Heading>{props.title}</Heading>
      <div>{props.children}</div>
    </div>
  );
}

interface LoadedProps<Data> {
  readonly query: UseQueryResult<Data>;
  readonly label?: string;
  readonly children: (data: Data) => ReactNode;
}

export function Loaded<Data>({ query, label, children }: LoadedProps<Data>): ReactNode {
  if (query.error) return <Failure error={query.error} onRetry={query.refetch} />;
  return query.data === undefined ? <Loading label={label} /> : children(query.data);
}

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}
