import './log.css';
import { keepPreviousData } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useChat, useChatQuery } from '../api/chat.js';
import { readExact } from '../api/exact.js';
import { useSession } from '../api/session.js';
import type { LogEvent } from '../api/types.js';
import { jsonOf } from '../messages/outline.js';
import { amendRoute, useHref, useRoute } from '../navigation/route.js';
import { number } from '../ui/format.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { Loaded } from '../ui/states.js';
import { Text, Time } from '../ui/text.js';
import { eventDetails, eventTitle } from './describe-event.js';
import { Verification } from './verification.js';

const pageEvents = 50;

export function LogView(): ReactNode {
  return (
    <div className="page wide-page">
      <NeedsScope scope="audit" to="read and verify the log">
        <Verification />
        <Events />
      </NeedsScope>
    </div>
  );
}

function Events(): ReactNode {
  const { client } = useSession();
  const { conversation, atRevision } = useChat();
  const { before = Infinity } = useRoute();
  const top = atRevision ?? conversation.revision;
  const last = Math.max(1, Math.min(top, before - 1));
  const first = Math.max(1, last - pageEvents + 1);
  const events = useChatQuery(
    ['events', first, last],
    async ({ conversationId }, options) => {
      const found: LogEvent[] = [];
      // The server ends a page of large events early.
      for (let fromRevision = first; fromRevision <= last; fromRevision = first + found.length) {
        const request = { conversationId, fromRevision, limit: last - fromRevision + 1 };
        const page = await readExact(client, 'listEvents', request, options);
        found.push(...page.events);
        if (page.nextCursor === undefined) break;
      }
      return found.reverse();
    },
    { placeholderData: keepPreviousData },
  );
  const newer = last + pageEvents < top ? last + pageEvents + 1 : undefined;

  return (
    <>
      <div className="row">
        <h2>
          Events {number(first)}–{number(last)}
        </h2>
        <button className="push" disabled={last === top} onClick={() => amendRoute({ before: newer })}>
          Newer
        </button>
        <button disabled={first === 1} onClick={() => amendRoute({ before: first })}>
          Older
        </button>
      </div>
      <Loaded query={events}>
        {(all) => (
          <div className="events">
            {all.map((event) => (
              <EventRow key={event.revision} event={event} />
            ))}
          </div>
        )}
      </Loaded>
    </>
  );
}

function EventRow({ event }: { event: LogEvent }): ReactNode {
  const href = useHref();
  const [isOpen, setOpen] = useState(false);
  const { revision, actor, hash, recordedAt, data } = event;
  const turn = typeof data.turn === 'number' && data.turn > 0 ? data.turn : undefined;
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span className="muted">{number(revision)}</span>
        <strong>{eventTitle(event)}</strong>
        <span className="clip">{eventDetails(event)}</span>
        <span className="muted">
          <Time at={recordedAt} />
        </span>
      </summary>
      {isOpen && (
        <div className="stack">
          <p className="facts">
            <a href={href({ view: 'transcript', at: revision, turn })}>The conversation at this revision</a>
            <span>by {actor}</span>
            <code>{hash}</code>
          </p>
          <Text text={jsonOf(data)} isCode />
        </div>
      )}
    </details>
  );
}
