import './why.css';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useChat } from '../api/chat.js';
import { navigate, useRoute } from '../navigation/route.js';
import { fieldOf, submitting } from '../ui/form.js';
import { Loaded } from '../ui/states.js';
import { diagnose } from './diagnose.js';
import { Finding } from './finding.js';
import { LostRules, PastRepairs } from './leads.js';
import { RepairProgress } from './repair-progress.js';

export function WhyView(): ReactNode {
  const { api } = useChat();
  const { conversationId } = api;
  const { text, repair } = useRoute();
  const [askedAgain, setAskedAgain] = useState(0);
  // It is not read again as the conversation changes, so that the evidence stays beside its repair.
  const diagnosis = useQuery({
    queryKey: ['diagnosis', conversationId, text, askedAgain],
    queryFn: ({ signal }) => diagnose(api, text ?? '', { signal }),
    enabled: text !== undefined,
  });
  const ask = submitting((form) => {
    const asked = fieldOf(form, 'text').trim();
    if (asked === text) setAskedAgain(askedAgain + 1);
    navigate({ conversation: conversationId, view: 'why', text: asked || undefined });
  });

  return (
    <div className="page wide-page why">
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
      {repair !== undefined && <RepairProgress key={repair} repairId={repair} />}
      {text === undefined && repair === undefined && (
        <>
          <LostRules />
          <PastRepairs />
        </>
      )}
    </div>
  );
}
