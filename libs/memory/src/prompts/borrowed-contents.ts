import type { Borrowed, BorrowedContents } from '#context';
import { addTo } from '#conversation';
import { type Content, type Contents, type Conversation, unlessDeleted } from '../core/index.js';
import { promptContents } from './prompt-contents.js';

export interface BorrowedTexts {
  /** By the stream's id in the selection. */
  readonly stored: ReadonlyMap<number, Contents>;
  readonly converted: BorrowedContents;
}

/** The text of the lines. One that has been masked since is left out, because its ranges no longer fit it. */
export async function readBorrowed(
  lines: readonly Borrowed[],
  sourceOf: (streamId: number) => Conversation | undefined,
): Promise<BorrowedTexts> {
  const byStream = new Map<number, Borrowed[]>();
  for (const line of lines) addTo(byStream, line.streamId, line);
  const stored = new Map<number, Contents>();
  const converted = new Map<number, ReturnType<typeof promptContents>>();
  const readStream = async ([streamId, own]: [number, Borrowed[]]): Promise<void> => {
    const source = sourceOf(streamId);
    const revisions = own.flatMap(({ revision, paraphrase }) =>
      paraphrase ? [revision, paraphrase[0]] : revision,
    );
    const read = source && (await unlessDeleted(source, () => source.contents.read(revisions)));
    if (!read) return;
    const contents = new Map<number, Content>(read);
    for (const { revision, holder } of own)
      if (contents.get(revision)?.holder.revision !== holder) contents.delete(revision);
    stored.set(streamId, contents);
    converted.set(streamId, promptContents(source.state, contents));
  };
  await Promise.all(Array.from(byStream, readStream));
  return { stored, converted };
}
