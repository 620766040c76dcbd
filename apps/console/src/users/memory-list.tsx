import { type ReactNode, useMemo } from 'react';
import type { Memory } from '../api/types.js';
import { amendRoute, type Route, useRoute } from '../navigation/route.js';
import { useSearchKey } from '../redaction/clear-searches.js';
import { number } from '../ui/format.js';
import { phrasePattern } from '../ui/phrases.js';
import { Empty } from '../ui/states.js';
import { useDebounced } from '../ui/use-debounced.js';
import { type MemoryActions, MemoryCard } from './memory-card.js';

interface MemoryListProps {
  readonly userId: string;
  readonly memories: readonly Memory[];
  readonly actions: MemoryActions;
}

const pageSize = 50;

export function MemoryList({ userId, memories, actions }: MemoryListProps): ReactNode {
  const { text, status, page: askedPage = 1 } = useRoute();
  const searchKey = useSearchKey();
  const byId = useMemo(() => new Map(memories.map((memory) => [memory.memoryId, memory])), [memories]);
  const matches = useMemo(() => filterMemories(memories, { text, status }), [memories, text, status]);
  if (memories.length === 0) return <NoMemories />;

  const lastPage = Math.max(1, Math.ceil(matches.length / pageSize));
  const page = Math.min(askedPage, lastPage);
  const skipped = (page - 1) * pageSize;
  const shown = matches.slice(skipped, skipped + pageSize);
  return (
    <>
      <div className="toolbar">
        <Filters key={searchKey} />
        <div className="row push">
          <p className="facts" role="status">
            {matches.length === 0
              ? 'No match'
              : `${number(skipped + 1)}–${number(skipped + shown.length)} of ${number(matches.length)}`}
          </p>
          {lastPage > 1 && (
            <>
              <button disabled={page === 1} onClick={() => amendRoute({ page: page - 1 })}>
                Newer
              </button>
              <button disabled={page === lastPage} onClick={() => amendRoute({ page: page + 1 })}>
                Older
              </button>
            </>
          )}
        </div>
      </div>
      <div key={`${page} ${status} ${text}`} className="page memories">
        {shown.length === 0 && (
          <Empty title="No memory matches">
            The filter reads each memory’s words, paraphrase and conversation id.
          </Empty>
        )}
        {shown.map((memory) => (
          <MemoryCard
            key={memory.memoryId}
            userId={userId}
            memory={memory}
            successor={byId.get(memory.supersededBy ?? '')}
            mark={text}
            actions={actions}
          />
        ))}
      </div>
    </>
  );
}

function filterMemories(memories: readonly Memory[], { text = '', status }: Route): Memory[] {
  const pattern = phrasePattern(text);
  const mentions = (memory: Memory): boolean =>
    !pattern ||
    [memory.text, memory.paraphrase, memory.conversationId].some((field) => pattern.test(field ?? ''));
  return memories.filter((memory) => (status === undefined || memory.status === status) && mentions(memory));
}

function Filters(): ReactNode {
  const { text = '', status = '' } = useRoute();
  const [typed, setTyped] = useDebounced(text, (next) =>
    amendRoute({ text: next || undefined, page: undefined }),
  );
  const choose = (value: string): void =>
    amendRoute({ status: (value || undefined) as Route['status'], page: undefined });
  return (
    <>
      <input
        type="search"
        aria-label="Filter the memories"
        placeholder="Filter the memories"
        autoComplete="off"
        dir="auto"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <select aria-label="Status" value={status} onChange={({ target }) => choose(target.value)}>
        <option value="">All</option>
        <option value="current">Current</option>
        <option value="superseded">Superseded</option>
      </select>
    </>
  );
}

function NoMemories(): ReactNode {
  return (
    <div className="page" tabIndex={0}>
      <Empty title="Nothing is remembered of this user">
        <div className="stack">
          <p>
            A memory is a lasting statement by the user, such as “I am allergic to peanuts”, in a conversation
            that has user memory on. It is off by default.
          </p>
          <p>
            For one conversation, switch on <strong>Share memories</strong> under Conversations, or set{' '}
            <code>userMemory</code> in its settings. For all of them, send:
          </p>
          <p className="text code">{'PUT /v1/settings\n{"userMemory": true}'}</p>
        </div>
      </Empty>
    </div>
  );
}
