import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query';
import type { Answer } from '#client';
import { collect } from '#contracts';
import { useChat, useChatQuery } from '../api/chat.js';
import type { Summary } from '../api/types.js';

export function useSummaries(): UseQueryResult<Summary[]> {
  const { atRevision } = useChat();
  return useChatQuery(
    ['summaries', atRevision],
    (api, options) => collect(api.all('listSummaries', { atRevision }, options)),
    { placeholderData: keepPreviousData },
  );
}

/** With all its revisions. A change of `version` reads it again. */
export function useSummary(summaryId: string, version: unknown): UseQueryResult<Answer<'getSummary'>> {
  const { atRevision } = useChat();
  return useChatQuery(
    ['summary', summaryId, atRevision, version],
    (api, options) => api.getSummary({ summaryId, atRevision }, options),
    { placeholderData: keepPreviousData },
  );
}
