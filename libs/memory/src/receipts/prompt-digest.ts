import { createHmac } from 'node:crypto';
import { allBorrowed, revisionsOf, type Selection } from '#context';
import type { RenderedPrompt } from '#messages';
import type { Contents } from '../core/index.js';
import { ListBytes } from './list-bytes.js';

const lineFeed = 0x0a;

/** The keys and messages of one conversation's last prompt, as the bytes that its digest read. */
export class DigestInput {
  /** By the revisions of their events. */
  readonly keys = new ListBytes<number>('latin1');
  readonly messages = new ListBytes<string>('utf8', lineFeed);
}

export interface BuiltPrompt {
  /** The conversation's revision when the prompt was built. */
  readonly revision: number;
  readonly selection: Selection;
  readonly rendered: RenderedPrompt;
  /** It may have more than the prompt was made from. */
  readonly contents: Contents;
  /** The text of other streams, by the stream's id in the selection. */
  readonly borrowed: ReadonlyMap<number, Contents>;
  readonly digestInput?: DigestInput;
}

/** Keyed by the keys of all its text, so that it confirms no guess once any of that is erased. */
export function promptDigest(
  {
    selection,
    rendered,
    tools,
    contents,
    borrowed,
    digestInput = new DigestInput(),
  }: Omit<BuiltPrompt, 'revision'> & { readonly tools?: string },
  inputKeys: readonly string[],
): string {
  const ownKeys = digestInput.keys.of(
    revisionsOf(selection),
    (revision) => contents.get(revision)?.key ?? '',
  );
  let borrowedKeys = '';
  for (const { streamId, revision, paraphrase } of allBorrowed(selection)) {
    const own = borrowed.get(streamId);
    borrowedKeys += `${own?.get(revision)?.key ?? ''}${(paraphrase && own?.get(paraphrase[0])?.key) ?? ''}`;
  }
  const keys = [Buffer.from(inputKeys.join(''), 'latin1'), ownKeys, Buffer.from(borrowedKeys, 'latin1')];
  // Line feeds go between the messages, and none after the last.
  const messages = digestInput.messages.of(rendered.messages, (json) => json).subarray(0, -1);
  return createHmac('sha256', Buffer.concat(keys))
    .update(`${rendered.system ?? ''}\n${tools ?? ''}\n`)
    .update(messages)
    .digest()
    .toString('base64url', 0, 16);
}
