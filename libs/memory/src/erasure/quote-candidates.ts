import { ascending, type MessageVersion } from '#conversation';
import { formatTraits } from '#messages';
import { giveWay } from '#pacing';
import { batchesOf, type Conversation, decodeEvent, isMessageEvent } from '../core/index.js';
import { headersOf } from './headers-of.js';
import { revisionsAfter } from './scan-contents.js';

const turnsPerStep = 1024;

/**
 * Which messages to read of those whose header is too old to have `mayQuote`: the ones that can hold a tool's call
 * or result, or all, since an app may have pasted a result into plain text.
 */
export type OlderMessages = 'tools' | 'all';

type Header = Omit<MessageVersion, 'historyRevision' | 'turn'>;

function isCandidate(header: Header, older: OlderMessages): boolean {
  const { mayQuote, chars, role, format, calls, results } = header;
  if (mayQuote) return true;
  if (chars !== undefined) return false;
  if (older === 'all' || role === 'tool' || calls || results) return true;
  // A reply that holds a call along with its result lists neither in its header.
  return role === 'assistant' && formatTraits[format].repliesHoldResults;
}

/** The events after a revision whose messages may hold a result of the memory tools. It decrypts nothing. */
export async function quoteCandidates(
  conversation: Conversation,
  { after, older }: { after: number; older: OlderMessages },
): Promise<number[]> {
  const { store, state, streams } = conversation;
  const candidates: number[] = [];
  // The state is quicker to go through than the whole log, but it has the headers of current versions only.
  const unknown = after > 0 ? revisionsAfter(after, conversation) : [];
  for (const turns of batchesOf(after > 0 ? [] : state.transcript.numbered(0), turnsPerStep)) {
    for (const { messages, superseded = [] } of turns) {
      for (const message of messages) if (isCandidate(message, older)) candidates.push(message.revision);
      for (const revision of superseded) unknown.push(revision);
    }
    if (turns.length === turnsPerStep) await giveWay();
  }
  const isReadable = (revision: number): boolean => state.erasures.holderOf(revision) !== undefined;
  for await (const stored of headersOf(store.log, streams.events, unknown.filter(isReadable))) {
    const event = decodeEvent(stored);
    if (isMessageEvent(event) && isCandidate(event.data, older)) candidates.push(event.revision);
    if (event.type === 'UiCopySaved' && event.data.mayQuote) candidates.push(event.revision);
  }
  return ascending(candidates.filter(isReadable));
}
