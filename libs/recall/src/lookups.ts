import { mayQuote, type Message, type Passage } from '#messages';

// A lookup is a call of the agent's own memory tools, or its result. It only repeats the query or the history.

/** Hosts put a prefix or a suffix on a tool's name, or respell it. A call reads `name(arguments)`. */
const memoryCall =
  /^[\w.:/-]{0,100}memory[_.-]?(?:search|read|expand[_-]?summary|list[_-]?pins|pin|unpin|report[_-]?summary|remember|correct|forget)(?:[_.-][\w.-]{0,60})?\(/i;
/** A result is known by what it quotes. That of a search that found nothing quotes nothing. */
const noHits = /\{\s{0,8}\\?"hits\\?":\s?\[\](?:,\s{0,8}\\?"degraded\\?":\s?true)?\s{0,8}\}/;
/** Nor does that of a change to the user's memories. */
const memoryChanged = /\{\s{0,8}\\?"memoryId\\?":\s?\\?"mem_\d/;
const longestEmptyResult = 200;

export function isLookupPassage({ role, text }: Passage): boolean {
  if (role !== 'tool') return false;
  if (memoryCall.test(text) || mayQuote(text)) return true;
  return text.length <= longestEmptyResult && (noHits.test(text) || memoryChanged.test(text));
}

/** Whether a message holds nothing but lookups, or the words that announce them. */
export function isLookup({ cleanPassages, calls }: Message): boolean {
  const others = cleanPassages.filter((passage) => !isLookupPassage(passage));
  if (others.length === cleanPassages.length) return false;
  return others.length === 0 || (calls.length > 0 && others.every(({ role }) => role !== 'tool'));
}
