import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Answer } from '#client';
import { isQuickToScan, useChat } from '../api/chat.js';
import { fieldOf, submitting } from '../ui/form.js';
import { count, number } from '../ui/format.js';
import { Badge, Loaded } from '../ui/states.js';

export function Verification(): ReactNode {
  const { api, conversation } = useChat();
  const [asked, setAsked] = useState<{ headHash?: string; times: number }>({ times: 0 });
  const { headHash, times } = asked;
  const verdict = useQuery({
    queryKey: ['verify', api.conversationId, asked],
    queryFn: ({ signal }) => api.verify({ headHash }, { signal, timeoutMs: Infinity }),
    enabled: times > 0 || isQuickToScan(conversation),
  });
  const ask = submitting((form) =>
    setAsked({ headHash: fieldOf(form, 'headHash').trim() || undefined, times: times + 1 }),
  );
  return (
    <section className="card stack" aria-label="Verification">
      <form className="row" onSubmit={ask}>
        <h2>Hash chain</h2>
        <input
          className="push wide"
          name="headHash"
          aria-label="An earlier head hash"
          placeholder="An earlier head hash (optional)"
          autoComplete="off"
        />
        <button>Verify</button>
      </form>
      {verdict.isEnabled ? (
        <Loaded query={verdict} label="Checking every event">
          {(result) => <Verdict verdict={result} />}
        </Loaded>
      ) : (
        <p className="muted">Verifying reads all {count(conversation.revision, 'event')}.</p>
      )}
    </section>
  );
}

function Verdict({ verdict }: { verdict: Answer<'verify'> }): ReactNode {
  const { ok, events, receipts, headHash, firstBadEvent: bad } = verdict;
  return (
    <>
      <p className="row" role="status">
        {ok ? <Badge tone="good">Verified</Badge> : <Badge tone="bad">Not verified</Badge>}
        {bad
          ? `In the ${bad.stream}, at revision ${number(bad.revision)}: ${bad.problem}`
          : `${count(events, 'event')} and ${count(receipts, 'receipt')} were checked.`}
      </p>
      <p className="muted">
        Head <code>{headHash}</code>
      </p>
    </>
  );
}
