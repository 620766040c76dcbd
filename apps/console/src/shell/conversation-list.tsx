import { type ReactNode, useRef, useState } from 'react';
import type { Conversation } from '../api/types.js';
import { hrefOf, useRoute } from '../navigation/route.js';
import { useShortcuts } from '../navigation/shortcuts.js';
import { count } from '../ui/format.js';
import { Failure, Loading } from '../ui/states.js';
import { Time } from '../ui/text.js';
import { useDebounced } from '../ui/use-debounced.js';
import { useConversationSearch } from './use-conversation-search.js';
import { useOpenOnEnter } from './use-open-on-enter.js';
import { UserMatches } from './user-matches.js';

export function ConversationList(): ReactNode {
  const [query, setQuery] = useState('');
  const [typed, setTyped] = useDebounced(query, setQuery);
  const text = query.trim();
  const search = useConversationSearch(text);
  const { found, users, searched, isSearching, error, refresh, more } = search;
  const opening = useOpenOnEnter(typed.trim(), typed.trim() === text && !isSearching ? search : undefined);
  const hasExactMatch = found.some(
    ({ conversationId, userId }) => conversationId === text || userId === text,
  );
  const input = useRef<HTMLInputElement>(null);
  useShortcuts({ '/': () => input.current?.select() });

  return (
    <>
      <input
        ref={input}
        type="search"
        aria-label="Find a conversation"
        placeholder="Find by id, user or title"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && opening.enter()}
      />
      <div className="conversation-list">
        {opening.error && <Failure error={opening.error} onRetry={opening.enter} />}
        {opening.hasMissed && !hasExactMatch && (
          <p className="note" data-tone="warn" role="alert">
            No conversation or user has exactly this id.{found.length > 0 && ' Choose one of the matches.'}
          </p>
        )}
        {text !== '' && users.length > 0 && <UserMatches users={users} text={text} />}
        <ul className="choices">
          {found.map((conversation) => (
            <Entry key={conversation.conversationId} conversation={conversation} />
          ))}
        </ul>
        {error && <Failure error={error} onRetry={refresh} />}
        {isSearching && (
          <Loading label={searched > 0 ? `Searched ${count(searched, 'conversation')}` : undefined} />
        )}
        {!isSearching && !error && found.length === 0 && (
          <p className="muted" role="status">
            {text === '' ? (
              <>
                No conversations yet. Append a message, run <code>turnlog import</code>, or try{' '}
                <code>turnlog demo --keep</code>.
              </>
            ) : (
              `No match in ${more ? `the newest ${count(searched, 'conversation')}` : 'any conversation'}.`
            )}
          </p>
        )}
        {text !== '' && users.length === 0 && <UserMatches users={users} text={text} />}
        {!isSearching && more && (
          <button onClick={more}>{text === '' ? 'Show more' : 'Search further'}</button>
        )}
      </div>
    </>
  );
}

function Entry({ conversation }: { conversation: Conversation }): ReactNode {
  const { conversationId, userId, title, lastTurn, updatedAt } = conversation;
  const isOpen = useRoute().conversation === conversationId;
  const about = [title, userId].filter((text) => text !== undefined);
  return (
    <li>
      <a href={hrefOf({ conversation: conversationId })} aria-current={isOpen || undefined}>
        <strong className="clip">
          <bdi>{conversationId}</bdi>
        </strong>
        {about.map((text, index) => (
          <span key={index} className="clip">
            <bdi>{text}</bdi>
          </span>
        ))}
        <span className="facts">
          <span>{count(lastTurn, 'turn')}</span>
          <Time at={updatedAt} />
        </span>
      </a>
    </li>
  );
}
