import { createHmac } from 'node:crypto';
import { allBorrowed, revisionsOf, type Selection } from '#context';
import type { RenderedPrompt } from '#messages';
import type { Contents } from '../core/index.js';

export interface BuiltPrompt {
  /** The conversation's revision when the prompt was built. */
  readonly revision: number;
  readonly selection: Selection;
  readonly rendered: RenderedPrompt;
  readonly contents: Contents;
  /** The text of other streams, by the stream's id in the selection. */
  readonly borrowed: ReadonlyMap<number, Contents>;
}

/** Keyed by the keys of all its text, so that it confirms no guess once any of that is erased. */
export function promptDigest(
  {
    selection,
    rendered,
    tools,
    contents,
    borrowed,
  }: Omit<BuiltPrompt, 'revision'> & { readonly tools?: string },
  inputKeys: readonly string[],
): string {
  let keys = inputKeys.join('');
  for (const revision of revisionsOf(selection)) keys += contents.get(revision)?.key ?? '';
  for (const { streamId, revision, paraphrase } of allBorrowed(selection)) {
    const own = borrowed.get(streamId);
    keys += `${own?.get(revision)?.key ?? ''}${(paraphrase && own?.get(paraphrase[0])?.key) ?? ''}`;
  }
  const output = `${rendered.system ?? ''}\n${tools ?? ''}\n${rendered.messages.join('\n')}`;
  return createHmac('sha256', Buffer.from(keys, 'latin1'))
    .update(output)
    .digest()
    .toString('base64url', 0, 16);
}
