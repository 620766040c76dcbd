import { ExportedConversationWriter, exportLists, TurnlogError, writeJson } from '#contracts';
import type { ResponseOf } from '#contracts';
import { addItem } from './export-items.js';

// A caller who does not ask for `split` gets a large conversation in one entry, joined from the pages that hold it.

type Page = ResponseOf<'exportUser'>;
type ReadPage = (cursor: string | undefined) => Promise<Page>;

export async function joinWhole(first: Page, readPage: ReadPage): Promise<Page> {
  const whole = first.conversations[0]!;
  let page = first;
  while (page.conversations[0]!.hasMore) {
    page = await pageAfter(page, readPage);
    for (const list of exportLists)
      for (const item of page.conversations[0]![list]) addItem(whole, list, item);
  }
  return { ...first, nextCursor: page.nextCursor, conversations: [{ ...whole, hasMore: undefined }] };
}

/** The JSON of the answer, in pieces. It holds one page at a time, however slowly it is read. */
export async function* streamWhole(page: Page, readPage: ReadPage): AsyncGenerator<string> {
  const writer = new ExportedConversationWriter();
  const { userId, memories, memoryEvents } = page;
  const opening = writeJson({ userId, memories, memoryEvents }).slice(0, -'}'.length);
  yield `${opening},"conversations":[${writer.open(page.conversations[0]!)}`;
  yield writer.add(page.conversations[0]!);
  while (page.conversations[0]!.hasMore) {
    page = await pageAfter(page, readPage);
    yield writer.add(page.conversations[0]!);
  }
  const cursor = page.nextCursor === undefined ? '' : `,"nextCursor":${writeJson(page.nextCursor)}`;
  yield `${writer.close()}]${cursor}}`;
}

async function pageAfter({ nextCursor }: Page, readPage: ReadPage): Promise<Page> {
  const page = await readPage(nextCursor);
  if (page.conversations[0]?.continued) return page;
  throw new TurnlogError(
    'not_found',
    'A conversation was deleted while it was being exported. Repeat the call.',
  );
}
