import { JsonStream, type RequestOf, type ResponseOf, writeJson } from '#contracts';
import { Catalog, numberOf } from '../catalog/catalog.js';
import { Conversations, HandlesQuery, invalidCursor, pageSize, PastStates } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { conversationView } from '../profile/conversation-view.js';
import { type MemoryView, memoryViews } from '../user-memory/api/memory-view.js';
import { RememberedUsers } from '../user-memory/memories/remembered-users.js';
import { type EventView, eventViews } from './event-view.js';
import { readExportCursor, writeExportCursor } from './export-cursor.js';
import { addItem, type ExportEntry, exportItems, type ExportPlace } from './export-items.js';
import { joinWhole, streamWhole } from './export-whole.js';

/** A page ends before the item that would take its JSON past this. */
const exportPageBytes = 8 * 1024 * 1024;

/** As much of one conversation as was read for a page. */
interface Part {
  readonly entry: ExportEntry;
  readonly bytes: number;
  /** The first item that did not fit. */
  readonly next?: ExportPlace;
}

@HandlesQuery('exportUser')
export class ExportUserHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly pastStates: PastStates,
    private readonly conversations: Conversations,
    private readonly users: RememberedUsers,
  ) {}

  async execute(call: Call<'exportUser'>): Promise<ResponseOf<'exportUser'>> {
    const { caller, request } = call;
    const memories = request.cursor === undefined ? await this.memoriesOf(caller.tenant, request.userId) : {};
    const page = { ...(await this.page(caller.tenant, request)), ...memories };
    const [first] = page.conversations;
    if (request.split || !first?.hasMore || first.continued) return page;
    const readPage = (cursor: string | undefined): Promise<ResponseOf<'exportUser'>> =>
      this.page(caller.tenant, { ...request, cursor, limit: 1 });
    // The stream is the JSON of this answer, which only the transport that accepts it will see.
    if (call.acceptsJsonStream) return new JsonStream(streamWhole(page, readPage)) as never;
    return joinWhole(page, readPage);
  }

  private async memoriesOf(
    tenant: string,
    userId: string,
  ): Promise<Pick<ResponseOf<'exportUser'>, 'memories' | 'memoryEvents'>> {
    const log = await this.conversations.findUserLog(tenant, userId);
    const memoryEvents: EventView[] = [];
    if (log) for await (const event of eventViews(log)) memoryEvents.push(event);
    const user = await this.users.current({ tenant, userId });
    const memories: MemoryView[] = [];
    for await (const { view } of memoryViews(user)) memories.push(view);
    return { ...(memories.length > 0 && { memories }), ...(log && { memoryEvents }) };
  }

  private async page(tenant: string, request: RequestOf<'exportUser'>): Promise<ResponseOf<'exportUser'>> {
    const { userId } = request;
    const { start, place } = readExportCursor(request);
    const conversations: ExportEntry[] = [];
    let room = exportPageBytes;
    for await (const conversation of this.catalog.list(tenant, { userId, start })) {
      const number = numberOf(conversation);
      const pageBefore = { userId, conversations, nextCursor: writeExportCursor(number) };
      if (conversations.length === pageSize(request)) return pageBefore;

      // The cursor's own conversation is not listed if it has been deleted since.
      const part = await this.read(conversation, room, number === start ? place : undefined).catch(
        (error: unknown) => {
          if (conversation.exists) throw error;
        },
      );
      if (!part) continue;
      // It starts the next page, so that a conversation is split only if no page can hold it.
      if (conversations.length > 0 && (part.next || part.bytes > room)) return pageBefore;
      conversations.push(part.entry);
      if (part.next) return { userId, conversations, nextCursor: writeExportCursor(number, part.next) };
      room -= part.bytes;
    }
    return { userId, conversations };
  }

  /** The items that fit in `room`, and at least one, so that every page gets further. */
  private async read(conversation: Conversation, room: number, resumed?: ExportPlace): Promise<Part> {
    const entry = await this.emptyEntry(conversation, resumed !== undefined);
    const { revision } = conversation.state.head;
    const start = resumed ?? { revision, list: 'turns', position: 0 };
    if (start.revision > revision) throw invalidCursor();
    const state =
      start.revision === revision
        ? conversation.state
        : await this.pastStates.of(conversation, { atRevision: start.revision });

    let bytes = jsonBytes(entry);
    let isEmpty = true;
    for await (const { place, value } of exportItems(conversation, state, start)) {
      const withItem = bytes + jsonBytes(value) + ','.length;
      if (withItem > room && !isEmpty) return { entry: { ...entry, hasMore: true }, bytes, next: place };
      addItem(entry, place.list, value);
      bytes = withItem;
      isEmpty = false;
    }
    return { entry, bytes };
  }

  private async emptyEntry(conversation: Conversation, isContinued: boolean): Promise<ExportEntry> {
    return {
      ...(await conversationView(conversation)),
      // Each can fill a page, so only the first entry has them.
      ...(isContinued && { continued: true, title: undefined, metadata: undefined, instructions: undefined }),
      turns: [],
      pins: [],
      summaries: [],
      events: [],
      promptInputs: [],
    };
  }
}

function jsonBytes(value: object): number {
  return Buffer.byteLength(writeJson(value));
}
