import './overview.css';
import type { ReactNode } from 'react';
import { SweepsPanel } from '../sweeps/sweeps-panel.js';
import { ErrorBoundary } from '../ui/error-boundary.js';
import { FailingPanel } from './failing-panel.js';
import { UsagePanel } from './usage-panel.js';
import { VersionsPanel } from './versions-panel.js';

/** The tenant's cost and health. Each panel loads, and fails, on its own. */
export function OverviewPage(): ReactNode {
  return (
    <div className="page wide-page overview">
      <header>
        <title>Overview · Turnlog</title>
        <h1>Overview</h1>
        <p className="muted">Choose a conversation to read it, or to find out why it forgot something.</p>
      </header>
      <ErrorBoundary>
        <FailingPanel />
        <UsagePanel />
        <VersionsPanel />
        <SweepsPanel />
      </ErrorBoundary>
    </div>
  );
}
