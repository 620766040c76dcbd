import './sweeps.css';
import { type ReactNode, useState } from 'react';
import { navigate } from '../navigation/route.js';
import { ErrorBoundary } from '../ui/error-boundary.js';
import { NewSweep } from './new-sweep.js';
import { SweepDetail } from './sweep-detail.js';
import type { OnStarted } from './use-start-sweep.js';

/** The server erases a sweep's text when it ends. The page keeps the last one while it is open, for the next step. */
export function SweepPage({ sweepId }: { sweepId: string }): ReactNode {
  const [typed, setTyped] = useState<{ sweepId: string; text?: string }>();
  const onStarted: OnStarted = (sweep, text) => {
    setTyped({ sweepId: sweep.sweepId, text });
    navigate({ sweep: sweep.sweepId });
  };
  return (
    <div className="page">
      <ErrorBoundary key={sweepId}>
        {sweepId === 'new' ? (
          <NewSweep onStarted={onStarted} />
        ) : (
          <SweepDetail
            sweepId={sweepId}
            typedText={typed?.sweepId === sweepId ? typed.text : undefined}
            onStarted={onStarted}
          />
        )}
      </ErrorBoundary>
    </div>
  );
}
