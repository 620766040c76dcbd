import type { UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import type { Answer } from '#client';
import { useChat, useChatQuery } from '../api/chat.js';
import { useRoute } from '../navigation/route.js';
import { type Mark, wordsPattern } from '../ui/marks.js';

export type Hit = Answer<'searchConversation'>['hits'][number];

export interface Search {
  readonly query: UseQueryResult<Answer<'searchConversation'>>;
  /** The text as it was typed, and each form of its words that the server found. */
  readonly mark: Mark | undefined;
  /** The hit that the route names, or else the best one in its turn. */
  readonly chosen: Hit | undefined;
}

export const maxHits = 30;

/** The search for the route's text, in the revision that is shown. */
export function useSearch(): Search {
  const { atRevision } = useChat();
  const { text = '', turn, message } = useRoute();
  const request = { query: text, limit: maxHits, atRevision, highlight: true, includeCopies: true };
  const query = useChatQuery(
    ['search', request],
    (api, options) => api.searchConversation(request, options),
    {
      enabled: text.trim() !== '',
    },
  );
  const hits = query.data?.hits;
  const mark = useMemo(
    () => wordsPattern([text, ...(hits ?? []).flatMap(({ matchedWords = [] }) => matchedWords)]),
    [text, hits],
  );
  const chosen =
    hits?.find(({ messageId }) => messageId === message) ?? hits?.find((hit) => hit.turn === turn);
  return { query, mark, chosen };
}
