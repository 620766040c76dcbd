import type { ReactNode } from 'react';
import type { JsonObject } from '#client';
import { showMessage } from '../messages/show-message.js';
import { useHref } from '../navigation/route.js';
import { findPhrase } from '../ui/phrases.js';

const shownLength = 80;
/** The longest phrase that `explain` takes. */
const maxPhraseLength = 10_000;
/** Up to the end of the next word, or a little of it in a script without spaces. */
const nextWord = /^[^\p{L}\p{N}]*[\p{L}\p{M}\p{N}]{1,20}/u;

/**
 * Shows how a message goes on after a sentence, which may have been cut at an abbreviation that the server does not
 * know. The link traces the sentence with one more word, so the server adds the rest of that word's sentence.
 */
export function ReadOn({ message, sentence }: { message: JsonObject; sentence: string }): ReactNode {
  const href = useHref();
  const [rest = ''] = showMessage(message).parts.flatMap(({ look, text, sent }) => {
    // A result that was rewritten for reading has words that the server would not find.
    const found = (look === 'said' || sent === text) && findPhrase(text, sentence);
    return found ? text.slice(found.end) : [];
  });
  const [word] = nextWord.exec(rest) ?? [];
  if (word === undefined) return null;
  const longer = sentence + word;
  return (
    <p className="muted">
      The message goes on:{' '}
      <q dir="auto">
        {rest.slice(0, shownLength).trim()}
        {rest.length > shownLength && '…'}
      </q>{' '}
      {longer.length <= maxPhraseLength && (
        <a href={href({ view: 'why', text: longer })}>Include the next sentence</a>
      )}
    </p>
  );
}
