import './users.css';
import { type ReactNode, useState } from 'react';
import { useCan } from '../api/scopes.js';
import type { Memory } from '../api/types.js';
import { useMemories } from '../api/user.js';
import { useRoute } from '../navigation/route.js';
import { RedactUserDialog } from '../redaction/redact-user-dialog.js';
import { ErrorBoundary } from '../ui/error-boundary.js';
import { count } from '../ui/format.js';
import { Failure, Loading } from '../ui/states.js';
import type { MemoryAction } from './memory-card.js';
import { MemoryDetail } from './memory-detail.js';
import { AssertDialog, CorrectDialog, ForgetDialog } from './memory-dialogs.js';
import { MemoryList } from './memory-list.js';
import { UserConversations } from './user-conversations.js';

type Opened = { action: MemoryAction; memoryId: string } | { action: 'Assert' | 'Redact' };

export function UserPage({ userId }: { userId: string }): ReactNode {
  const { memory: memoryId } = useRoute();
  const { data: memories, error, refetch } = useMemories(userId);
  const [opened, setOpened] = useState<Opened>();
  const open = (action: MemoryAction, memory: Memory): void =>
    setOpened({ action, memoryId: memory.memoryId });
  const close = (): void => setOpened(undefined);
  // Taken from the list as it is now, so that a dialog keeps no words that someone has erased meanwhile.
  const chosen = opened && 'memoryId' in opened && memories?.find((one) => one.memoryId === opened.memoryId);
  const [canErase, canWrite] = [useCan('erase'), useCan('write')];

  return (
    <>
      <header className="user-header row">
        <title>{`User ${userId} · Turnlog`}</title>
        <h1 className="clip">
          <span className="muted">User</span> <bdi>{userId}</bdi>
        </h1>
        {memories && <Counts memories={memories} />}
        <div className="row push">
          {canErase && <button onClick={() => setOpened({ action: 'Redact' })}>Redact a text…</button>}
          {canWrite && (
            <button className="primary" onClick={() => setOpened({ action: 'Assert' })}>
              Add a memory
            </button>
          )}
        </div>
      </header>
      {error && memories && (
        <p className="banner" role="alert">
          This page may be out of date. {error.message}
        </p>
      )}
      <div className="view user">
        <ErrorBoundary key={memoryId}>
          <section className="view" aria-label="Memories">
            {!memories && (
              <div className="page">{error ? <Failure error={error} onRetry={refetch} /> : <Loading />}</div>
            )}
            {memories && memoryId === undefined && (
              <MemoryList memories={memories} userId={userId} actions={open} />
            )}
            {memories && memoryId !== undefined && (
              <MemoryDetail memories={memories} userId={userId} memoryId={memoryId} actions={open} />
            )}
          </section>
        </ErrorBoundary>
        <UserConversations userId={userId} />
      </div>
      {opened?.action === 'Assert' && <AssertDialog userId={userId} onClose={close} />}
      {opened?.action === 'Correct' && chosen && (
        <CorrectDialog key={chosen.text} userId={userId} memory={chosen} onClose={close} />
      )}
      {opened?.action === 'Forget' && chosen && (
        <ForgetDialog userId={userId} memory={chosen} onClose={close} />
      )}
      {opened?.action === 'Redact' && <RedactUserDialog userId={userId} onClose={close} />}
    </>
  );
}

function Counts({ memories }: { memories: readonly Memory[] }): ReactNode {
  const current = memories.filter(({ status }) => status === 'current').length;
  return (
    <p className="facts">
      <span>{count(current, 'current memory', 'current memories')}</span>
      {current < memories.length && (
        <span>{count(memories.length - current, 'superseded', 'superseded')}</span>
      )}
    </p>
  );
}
