import './why.css';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { findingMeta, useChat } from '../api/chat.js';
import { useCan } from '../api/scopes.js';
import { useSession } from '../api/session.js';
import { userKey } from '../api/user.js';
import { navigate, useRoute } from '../navigation/route.js';
import { fieldOf, submitting } from '../ui/form.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { Loaded } from '../ui/states.js';
import { diagnose } from './diagnose.js';
import { Finding } from './finding.js';
import { LostRules, PastRepairs } from './leads.js';
import { RepairProgress } from './repair-progress.js';

export function WhyView(): ReactNode {
  const { client } = useSession();
  const { conversation } = useChat();
  const { conversationId, userId = '' } = conversation;
  const { text, repair } = useRoute();
  const canExplain = useCan('audit');
  const [askedAgain, setAskedAgain] = useState(0);
  // It is not read again as the conversation changes, so that the evidence stays beside its repair. It is
  // read again when the operator changes the user's memories, or which conversations share them.
  const diagnosis = useQuery({
    queryKey: [...userKey(userId), 'diagnosis', conversationId, text, askedAgain],
    queryFn: ({ signal }) => diagnose(client, conversation, text ?? '', { signal }),
    enabled: text !== undefined && canExplain,
    meta: findingMeta,
    // Nothing tells this conversation when a memory, or another conversation, loses the words that it shows.
    refetchInterval: ({ state: { data } }) => (data?.memory ?? data?.elsewhere) !== undefined && 5000,
  });
  const ask = submitting((form) => {
    const asked = fieldOf(form, 'text').trim();
    if (asked === text) setAskedAgain(askedAgain + 1);
    navigate({ conversation: conversationId, view: 'why', text: asked || undefined });
  });

  return (
    <div className="page wide-page why">
      <NeedsScope scope="audit" to="trace a phrase">
        <form className="ask" role="search" onSubmit={ask}>
          <input
            key={text}
            name="text"
            aria-label="What should the model have known?"
            placeholder="What should the model have known? Type a few words as they were said."
            defaultValue={text}
            autoFocus={text === undefined && repair === undefined}
            autoComplete="off"
            dir="auto"
          />
          <button className={text === undefined ? 'primary' : undefined}>Explain</button>
        </form>
        {text !== undefined && (
          <Loaded query={diagnosis} label="Tracing it through turns, summaries and prompts">
            {(found) => <Finding diagnosis={found} text={text} isBeingRepaired={repair !== undefined} />}
          </Loaded>
        )}
      </NeedsScope>
      {repair !== undefined && <RepairProgress key={repair} repairId={repair} />}
      {(text === undefined || !canExplain) && repair === undefined && (
        <>
          <LostRules />
          <PastRepairs />
        </>
      )}
    </div>
  );
}
