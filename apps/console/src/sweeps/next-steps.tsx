import { type ReactNode, useState } from 'react';
import type { Sweep } from '../api/types.js';
import { hrefOf } from '../navigation/route.js';
import { CommandForm, Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { SweepFilters } from './sweep-labels.js';
import { type OnStarted, useStartSweep } from './use-start-sweep.js';

const changes = {
  invalidate: {
    verb: 'Invalidate',
    effect: 'They and what was built on them leave prompts at once, with no call of the summarizer.',
  },
  rebuild: {
    verb: 'Rebuild',
    effect:
      'The current summarizer writes them and what was built on them again. Each is out of prompts meanwhile.',
  },
};

type Change = keyof typeof changes;

interface NextStepsProps {
  readonly sweep: Sweep;
  readonly onStarted: OnStarted;
}

/** Another sweep with the same filters, where this one has left something to do. */
export function NextSteps({ sweep, onStarted }: NextStepsProps): ReactNode {
  const [chosen, choose] = useState<Change>();
  const { action, status, conversations } = sweep;
  const isUnfinished = status === 'cancelled' || status === 'failed';
  if (!isUnfinished && (conversations === 0 || action === 'rebuild')) return null;
  // A retyped text may differ, so it too goes through a report before anything changes.
  if (sweep.hasText && sweep.text === undefined) {
    return (
      <NeedsScope scope="repair" to="invalidate or rebuild them">
        <p className="muted">
          Its text was erased when it ended. To go on, type it into{' '}
          <a href={hrefOf({ sweep: 'new', version: sweep.summarizerVersion })}>a new sweep</a>.
        </p>
      </NeedsScope>
    );
  }
  const offered: Change[] = action === 'report' || isUnfinished ? ['invalidate', 'rebuild'] : ['rebuild'];
  return (
    <NeedsScope scope="repair" to="invalidate or rebuild them">
      <div className="row">
        {offered.map((change) => (
          <button key={change} onClick={() => choose(change)}>
            {changes[change].verb} them…
          </button>
        ))}
      </div>
      {chosen && (
        <ChangeDialog sweep={sweep} action={chosen} onStarted={onStarted} onClose={() => choose(undefined)} />
      )}
    </NeedsScope>
  );
}

function ChangeDialog(props: NextStepsProps & { action: Change; onClose: () => void }): ReactNode {
  const { sweep, action, onStarted, onClose } = props;
  const { summarizerVersion, text, since, until } = sweep;
  const start = useStartSweep(
    (form) => ({ summarizerVersion, text, since, until, action, reason: fieldOf(form, 'reason') }),
    onStarted,
  );
  const { verb, effect } = changes[action];
  return (
    <Dialog title={`${verb} the summaries that match now`} onClose={onClose}>
      <CommandForm command={start} verb={verb} isDestructive={action === 'invalidate'}>
        <p className="facts">
          <SweepFilters {...sweep} includeReplaced={false} />
        </p>
        <p className="muted">{effect}</p>
        <label>
          Reason
          <input name="reason" defaultValue={sweep.action === 'report' ? '' : sweep.reason} required />
        </label>
      </CommandForm>
    </Dialog>
  );
}
