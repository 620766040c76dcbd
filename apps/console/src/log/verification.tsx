import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Answer } from '#client';
import { chatKey, isQuickToScan, useChat } from '../api/chat.js';
import { fieldOf, submitting } from '../ui/form.js';
import { count, number } from '../ui/format.js';
import { Badge, Loaded } from '../ui/states.js';
import { Time } from '../ui/text.js';

/** Tampering adds no event, and nor does a recorded prompt, so only another check can notice them. */
const recheckMs = 30_000;

export function Verification(): ReactNode {
  const { api, conversation } = useChat();
  const [asked, setAsked] = useState<{ headHash?: string; times: number }>({ times: 0 });
  const { headHash, times } = asked;
  const isQuick = isQuickToScan(conversation);
  const verdict = useQuery({
    queryKey: [...(isQuick ? chatKey(api.conversationId) : [api.conversationId]), 'verify', asked],
    queryFn: ({ signal }) => api.verify({ headHash }, { signal, timeoutMs: Infinity }),
    enabled: times > 0 || isQuick,
    refetchInterval: isQuick && recheckMs,
  });
  const ask = submitting((form) =>
    setAsked({ headHash: fieldOf(form, 'headHash').trim() || undefined, times: times + 1 }),
  );
  return (
    <section className="card stack" aria-label="Verification">
      <form className="row verify-form" onSubmit={ask}>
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
          {(result) => <Verdict verdict={result} checkedAt={verdict.dataUpdatedAt} />}
        </Loaded>
      ) : (
        <p className="muted">Verifying reads all {count(conversation.revision, 'event')}.</p>
      )}
    </section>
  );
}

function Verdict({ verdict, checkedAt }: { verdict: Answer<'verify'>; checkedAt: number }): ReactNode {
  const { ok, events, receipts, headHash, firstBadEvent: bad } = verdict;
  const { conversation } = useChat();
  const unchecked = ok ? conversation.revision - events : 0;
  return (
    <>
      <p className="row" role="status">
        {!ok && <Badge tone="bad">Not verified</Badge>}
        {ok && (unchecked > 0 ? <Badge tone="warn">Out of date</Badge> : <Badge tone="good">Verified</Badge>)}
        {bad
          ? `In the ${bad.stream}, at revision ${number(bad.revision)}: ${bad.problem}`
          : `Checked ${count(events, 'event')}, and ${count(receipts, 'event')} of recorded prompts.`}
        {unchecked > 0 && ` The log has since grown by ${count(unchecked, 'event')}.`}
      </p>
      <p className="muted">
        Checked: <Time at={new Date(checkedAt).toISOString()} />. Head <code>{headHash}</code>
      </p>
    </>
  );
}
