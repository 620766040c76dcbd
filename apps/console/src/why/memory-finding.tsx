import { type ReactNode, useState } from 'react';
import { useChat } from '../api/chat.js';
import { useCan } from '../api/scopes.js';
import { Message } from '../messages/message.js';
import { hrefOf } from '../navigation/route.js';
import { TurnLink } from '../navigation/turn-link.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { MemorySource, MemoryWords } from '../users/memory-card.js';
import { AssertDialog } from '../users/memory-dialogs.js';
import { MemorySwitch } from '../users/memory-switch.js';
import type { Diagnosis } from './diagnose.js';

interface MemoryFindingProps {
  readonly diagnosis: Diagnosis;
  readonly userId: string;
  readonly text: string;
}

/** The steps of a trail that starts outside this conversation: in a memory, or another of the user's conversations. */
export function MemorySteps({ diagnosis, userId, text }: MemoryFindingProps): ReactNode {
  const { memory, successor, conversationId, elsewhere } = diagnosis;
  if (!memory) {
    return (
      conversationId !== undefined && (
        <li className="card stack">
          <h3>
            Said in <TurnLink conversationId={conversationId} turn={elsewhere?.turn} />
          </h3>
          {elsewhere?.message && <Message message={elsewhere.message} mark={text} />}
          <a href={hrefOf({ conversation: conversationId, text })}>Find it in that conversation</a>
        </li>
      )
    );
  }
  return (
    <>
      <li className="card stack">
        <h3>
          A <a href={hrefOf({ user: userId, memory: memory.memoryId })}>memory of the user</a>
        </h3>
        <MemoryWords memory={memory} mark={text} />
        <MemorySource memory={memory} />
      </li>
      {successor && (
        <li className="card stack">
          <h3>
            Superseded by a <a href={hrefOf({ user: userId, memory: successor.memoryId })}>later memory</a>
          </h3>
          <MemoryWords memory={successor} />
          <MemorySource memory={successor} />
        </li>
      )}
    </>
  );
}

/** What the operator can do when user memory did not bring a phrase. After each change, it is explained again. */
export function MemoryRemedy({ diagnosis, userId, text }: MemoryFindingProps): ReactNode {
  const { conversation } = useChat();
  const { cause, source, memory, quote, conversationId, elsewhere } = diagnosis;
  const canWrite = useCan('write');
  const [isAsserting, setAsserting] = useState(false);

  if (cause === 'memory_off') {
    return (
      <div className="card stack">
        {[conversation, ...(source ? [source] : [])].map((one) => (
          <div key={one.conversationId} className="row">
            <MemorySwitch conversation={one} userId={userId} />
            <span className="muted">
              in{' '}
              {one === conversation ? 'this conversation' : <TurnLink conversationId={one.conversationId} />}
            </span>
          </div>
        ))}
      </div>
    );
  }
  return (
    <div className="card row remedy">
      <p>
        {cause === 'memory_superseded'
          ? 'If the later memory is wrong, correct it or forget it on its page.'
          : 'Assert it as a memory, and the prompt is checked again.'}
      </p>
      <a href={hrefOf({ user: userId })}>All memories</a>
      {cause !== 'memory_superseded' && canWrite && (
        <button className="primary" onClick={() => setAsserting(true)}>
          Assert it…
        </button>
      )}
      <NeedsScope scope="write" to="change memories" />
      {isAsserting && (
        <AssertDialog
          userId={userId}
          text={memory?.text ?? elsewhere?.sentence ?? quote ?? text}
          // A turn whose memory was forgotten cannot be quoted again.
          saidIn={cause === 'memory_forgotten' ? undefined : conversationId}
          onClose={() => setAsserting(false)}
        />
      )}
    </div>
  );
}
