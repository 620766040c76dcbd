import type { CallOptions, Turnlog } from '#client';
import { hasErrorCode, maxPageSize } from '#contracts';
import type { Conversation } from '../api/types.js';

// Ids are encrypted, so the server cannot search them. The browser reads the newest conversations and filters them.

/** How far a search has come. It keeps only the matches, so no other conversation's text lingers in the tab. */
export interface Search {
  readonly text: string;
  readonly found: readonly Conversation[];
  readonly searched: number;
  /** Where it goes on. Absent once every conversation has been searched. */
  readonly cursor: string | undefined;
  /** When each conversation of the first page was created, which tells a later first page whether it leaves a gap. */
  readonly newest: readonly string[];
  /** The latest change that it has seen, by the server's clock. */
  readonly changedAt: string | undefined;
}

const pageSize = 100;

/** The first page, and the conversations that have the text as their whole id or user id, however old. */
export async function startSearch(client: Turnlog, text: string, options: CallOptions): Promise<Search> {
  const { conversations, nextCursor } = await client.listConversations({ limit: pageSize }, options);
  const exact = nextCursor === undefined ? [] : await exactMatches(client, text, options);
  return {
    text,
    found: matching(text, [...exact, ...conversations]),
    searched: conversations.length,
    cursor: nextCursor,
    newest: conversations.map(({ createdAt }) => createdAt),
    changedAt: latestChange(undefined, conversations),
  };
}

export async function searchFurther(client: Turnlog, search: Search, options: CallOptions): Promise<Search> {
  const { text, found, searched, cursor } = search;
  const { conversations, nextCursor } = await client.listConversations({ limit: pageSize, cursor }, options);
  return {
    ...search,
    found: matching(text, [...found, ...conversations]),
    searched: searched + conversations.length,
    cursor: nextCursor,
  };
}

/**
 * Brings a search up to date in a few requests, however many pages it has read: the first page for what is new, one
 * page of what has changed, and the matches themselves. `wanted` is the number of matches on screen.
 */
export async function refreshSearch(
  client: Turnlog,
  { search, wanted }: { search: Search; wanted: number },
  options: CallOptions,
): Promise<Search> {
  const { text } = search;
  const fresh = await startSearch(client, text, options);
  const isEnough = fresh.cursor === undefined || fresh.found.length >= wanted;
  const leavesGap = !fresh.newest.some((createdAt) => search.newest.includes(createdAt));
  if (isEnough || leavesGap || search.found.length > maxPageSize) return fresh;

  const conversationIds = search.found.map(({ conversationId }) => conversationId);
  const [known, changed] = await Promise.all([
    client.getConversations({ conversationIds }, options),
    // Without a text every conversation matches, so no change can make a new match.
    text === ''
      ? { conversations: [] }
      : client.listConversations({ since: search.changedAt, limit: pageSize }, options),
  ]);
  return {
    ...search,
    found: matching(text, [...fresh.found, ...known.conversations, ...changed.conversations]),
    newest: fresh.newest,
    changedAt: latestChange(search.changedAt, changed.conversations),
  };
}

/** The conversation with this id, and then those of the user with this id. */
export async function exactMatches(
  client: Turnlog,
  id: string,
  options: CallOptions,
): Promise<Conversation[]> {
  if (id === '') return [];
  const pages = await Promise.all([
    client.getConversations({ conversationIds: [id] }, options),
    client.listConversations({ userId: id, limit: pageSize }, options),
  ]).catch(ignoreInvalidId);
  return pages?.flatMap(({ conversations }) => conversations) ?? [];
}

/** A text that is longer than this server's ids may be is the id of nothing. */
export function ignoreInvalidId(error: unknown): undefined {
  if (!hasErrorCode(error, 'invalid_request')) throw error;
}

export function contains(field: string, text: string): boolean {
  return field.toLowerCase().includes(text.toLowerCase());
}

/** A conversation that is given twice stands in its first place, as it was read last. */
function matching(text: string, conversations: readonly Conversation[]): Conversation[] {
  const byId = new Map(conversations.map((one) => [one.conversationId, one]));
  return [...byId.values()].filter(({ conversationId, userId, title, metadata }) =>
    [conversationId, userId, title, ...Object.values(metadata ?? {})].some(
      (field) => typeof field === 'string' && contains(field, text),
    ),
  );
}

function latestChange(last: string | undefined, conversations: readonly Conversation[]): string | undefined {
  return conversations.reduce(
    (latest, { updatedAt }) => (latest && latest > updatedAt ? latest : updatedAt),
    last,
  );
}
