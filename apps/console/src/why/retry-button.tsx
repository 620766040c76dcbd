import type { ReactNode } from 'react';
import { useChat, useCommand } from '../api/chat.js';
import { useSendOnce } from '../api/idempotency.js';
import { useCan } from '../api/scopes.js';
import { navigate, useRoute } from '../navigation/route.js';
import { Failure } from '../ui/states.js';

/** Retries a failed repair with the same checks, and opens the new one. */
export function RetryButton({ repairId }: { repairId: string }): ReactNode {
  const { conversationId } = useChat().conversation;
  const { view, text } = useRoute();
  const sendOnce = useSendOnce();
  const retry = useCommand(async (api, _input: void) => {
    const started = await sendOnce({ repairId }, (request) => api.retryRepair(request));
    // Here and not in a callback of `mutate`, since the retry itself takes this button off the page.
    navigate({
      conversation: conversationId,
      view: 'why',
      text: view === 'why' ? text : undefined,
      repair: started.repairId,
    });
  });
  if (!useCan('repair')) return null;
  return (
    <>
      <button className="primary" disabled={retry.isPending} onClick={() => retry.mutate()}>
        Retry the repair
      </button>
      {retry.error && <Failure error={retry.error} />}
    </>
  );
}
