import { readableMessages } from '#conversation';
import { objectOf, parseJson, stringOf } from '#messages';
import type { ReadableConversation } from '../core/index.js';

const maxCharacters = 60;
/** A chat may open with a greeting, or with a message that has no words. */
const turnsToTry = 3;
const characters = new Intl.Segmenter();

/** A derived title is never stored, so whatever edits, masks or erases the question does the same to the title. */
export async function titleOf(
  conversation: ReadableConversation,
  metadataJson: string,
): Promise<string | undefined> {
  const own = stringOf(objectOf(parseJson(metadataJson)).title);
  if (own?.trim()) return own;
  let tried = 0;
  for (const turn of conversation.state.transcript.readable(1, Infinity)) {
    if (tried++ === turnsToTry) break;
    const question = readableMessages(turn).find(({ role }) => role === 'user');
    const content = await conversation.contents.readOne(question?.revision);
    const title = shortLine(
      content?.asMessage.message.cleanPassages.find(({ role }) => role === 'user')?.text,
    );
    if (title) return title;
  }
  return undefined;
}

/** The start of a text on one line, cut after a word where it has spaces. */
function shortLine(text = ''): string {
  // No character that a person types is longer than this many code units.
  const start = text.trimStart().slice(0, 16 * maxCharacters);
  const line: string[] = [];
  for (const { segment } of characters.segment(start.replaceAll(/\s+/g, ' ').trim()))
    if (line.push(segment) > maxCharacters) break;
  if (line.length <= maxCharacters) return line.join('');
  const space = line.lastIndexOf(' ', maxCharacters - 1);
  return `${line.slice(0, space > maxCharacters / 2 ? space : maxCharacters - 1).join('')}…`;
}
