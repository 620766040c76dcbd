import type { ReactNode } from 'react';
import type { Request } from '#client';
import { TurnlogError } from '#contracts';
import { useRoute } from '../navigation/route.js';
import { fieldOf, submitting } from '../ui/form.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { Failure } from '../ui/states.js';
import { type OnStarted, useStartSweep } from './use-start-sweep.js';

/** Every sweep begins as a report, so that the operator sees what it reaches before anything changes. */
export function NewSweep({ onStarted }: { onStarted: OnStarted }): ReactNode {
  const { version } = useRoute();
  const start = useStartSweep(reportOf, onStarted);
  return (
    <>
      <header>
        <title>New sweep · Turnlog</title>
        <h1>New sweep</h1>
        <p className="muted">
          Find the summaries, in every conversation, that pass all the filters that you fill in. This changes
          nothing. You can then invalidate or rebuild them.
        </p>
      </header>
      <NeedsScope scope="repair" to="start a sweep">
        <form className="card sweep-form" onSubmit={submitting((fields) => start.mutate(fields))}>
          <label>
            Summarizer version
            <input key={version} name="summarizerVersion" defaultValue={version} autoComplete="off" />
          </label>
          <label>
            A text that they hold, in any letter case and spacing
            <input name="text" dir="auto" autoComplete="off" />
          </label>
          <label className="half">
            Written since, in your time zone
            <input name="since" type="datetime-local" />
          </label>
          <label className="half">
            Written until
            <input name="until" type="datetime-local" />
          </label>
          <label className="inline">
            <input name="includeReplaced" type="checkbox" /> Also the revisions that have been replaced
          </label>
          {start.error && <Failure error={start.error} />}
          <div className="actions">
            <button className="primary" disabled={start.isPending}>
              Find them
            </button>
          </div>
        </form>
      </NeedsScope>
    </>
  );
}

function reportOf(form: FormData): Request<'startSweep'> {
  const given = (name: string): string | undefined => fieldOf(form, name).trim() || undefined;
  const timeIn = (name: string): string | undefined => given(name) && new Date(given(name)!).toISOString();
  const filters = {
    summarizerVersion: given('summarizerVersion'),
    text: given('text'),
    since: timeIn('since'),
    until: timeIn('until'),
  };
  if (Object.values(filters).every((filter) => filter === undefined))
    throw new TurnlogError('invalid_request', 'Fill in a version, a text or a time.');
  return { ...filters, includeReplaced: form.has('includeReplaced'), action: 'report', reason: 'A report.' };
}
