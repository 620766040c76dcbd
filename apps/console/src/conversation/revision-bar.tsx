import type { ReactNode } from 'react';
import { useChat, useChatQuery } from '../api/chat.js';
import { useCan } from '../api/scopes.js';
import { eventTitle } from '../log/describe-event.js';
import { amendRoute } from '../navigation/route.js';
import { useShortcuts } from '../navigation/shortcuts.js';
import { number } from '../ui/format.js';
import { Time } from '../ui/text.js';
import { useDebounced } from '../ui/use-debounced.js';

export function RevisionBar(): ReactNode {
  const { conversation, atRevision } = useChat();
  const latest = conversation.revision;
  const show = (revision: number): void => amendRoute({ at: revision < latest ? revision : undefined });
  const [revision, slide] = useDebounced(atRevision ?? latest, show);
  useShortcuts({
    '[': () => slide(Math.max(1, revision - 1)),
    ']': () => slide(Math.min(latest, revision + 1)),
  });

  const isPast = atRevision !== undefined;
  const canAudit = useCan('audit');
  const events = useChatQuery(
    ['event', atRevision],
    (api, options) => api.listEvents({ fromRevision: atRevision, limit: 1 }, options),
    { enabled: isPast && canAudit },
  );
  const [event] = events.data?.events ?? [];

  return (
    <section className="revision-bar" aria-label="Time travel" data-past={isPast}>
      <p className="revision-count">
        Revision <strong>{number(revision)}</strong> of {number(latest)}
      </p>
      <input
        type="range"
        aria-label="Revision"
        min={1}
        max={latest}
        value={revision}
        onChange={({ target }) => slide(target.valueAsNumber)}
      />
      <div className="revision-moment">
        <p className="clip">
          {!isPast && 'Now. Drag to see the conversation as it was.'}
          {isPast && event?.revision === revision && (
            <>
              {eventTitle(event)}, <Time at={event.recordedAt} />
            </>
          )}
        </p>
        {isPast && <button onClick={() => show(latest)}>Back to now</button>}
      </div>
    </section>
  );
}
