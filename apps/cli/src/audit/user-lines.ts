import type { Item } from '#client';
import { ExportedConversationWriter } from '#contracts';

/**
 * A user's export as one JSON document, with one object for each conversation. It holds one entry at a time,
 * and is begun only once the server has answered.
 */
export async function* userLines(
  userId: string,
  entries: AsyncIterable<Item<'exportUser'>>,
): AsyncGenerator<string> {
  const opening = `{"userId":${JSON.stringify(userId)},"conversations":[`;
  let written = 0;
  let writer: ExportedConversationWriter | undefined;
  for await (const entry of entries) {
    if (writer && !entry.continued) break;
    let line = '';
    if (!writer) {
      writer = new ExportedConversationWriter();
      line = (written++ === 0 ? opening : ',') + writer.open(entry);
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
  yield `${written === 0 ? opening : ''}]}`;
}
