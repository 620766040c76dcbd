import type { Answer } from '#client';
import { ExportedConversationWriter, writeJson } from '#contracts';

type Page = Answer<'exportUser'>;

/**
 * A user's export as one JSON document, with one object for each conversation. It holds a page at a time,
 * and is begun only once the server has answered.
 */
export async function* userLines(
  userId: string,
  readPage: (cursor: string | undefined) => Promise<Page>,
): AsyncGenerator<string> {
  const first = await readPage(undefined);
  const { memories, memoryEvents } = first;
  yield `${writeJson({ userId, memories, memoryEvents }).slice(0, -'}'.length)},"conversations":[`;
  let written = 0;
  let writer: ExportedConversationWriter | undefined;
  for await (const entry of entriesFrom(first, readPage)) {
    if (writer && !entry.continued) break;
    let line = '';
    if (!writer) {
      writer = new ExportedConversationWriter();
      line = (written++ === 0 ? '' : ',') + writer.open(entry);
    }
    line += writer.add(entry);
    if (!entry.hasMore) {
      line += writer.close();
      writer = undefined;
    }
    yield line;
  }
  if (writer)
    throw new Error('A conversation was deleted while it was being exported. Run the export again.');
  yield ']}';
}

async function* entriesFrom(
  first: Page,
  readPage: (cursor: string) => Promise<Page>,
): AsyncGenerator<Page['conversations'][number]> {
  for (let page = first; ; page = await readPage(page.nextCursor)) {
    yield* page.conversations;
    if (page.nextCursor === undefined) return;
  }
}
