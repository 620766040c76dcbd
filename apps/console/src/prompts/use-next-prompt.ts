import type { UseQueryResult } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { Answer, Request } from '#client';
import { useChatQuery } from '../api/chat.js';
import { readExact } from '../api/exact.js';
import { useCan } from '../api/scopes.js';
import { useSession } from '../api/session.js';

export type Preview = Answer<'previewPrompt'>;
export type PreviewChoices = Omit<Request<'previewPrompt'>, 'conversationId'>;

/** Recording a prompt does not move the conversation's revision, so receipts are polled. */
export const receiptPollMs = 5000;

/** The prompt that the app would get if it sent its last request again, but for these choices. */
export function useNextPrompt(choices: PreviewChoices = {}, enabled = true): UseQueryResult<Preview> {
  const { client } = useSession();
  const preview = useChatQuery(
    ['nextPrompt', choices],
    ({ conversationId }, options) =>
      readExact(client, 'previewPrompt', { conversationId, ...choices }, options),
    {
      staleTime: Infinity,
      enabled,
    },
  );
  const latest = useChatQuery(
    ['lastReceipt'],
    (api, options) => api.listReceipts({ newestFirst: true, limit: 1 }, options),
    { enabled: useCan('audit') && enabled, refetchInterval: receiptPollMs, staleTime: receiptPollMs },
  );
  const receiptId = latest.data?.receipts[0]?.receiptId;
  const { data, refetch } = preview;
  const isBehind = data !== undefined && receiptId !== undefined && data.basis.receiptId !== receiptId;
  useEffect(() => {
    if (isBehind) void refetch({ cancelRefetch: false });
  }, [isBehind, receiptId, refetch]);
  return preview;
}
