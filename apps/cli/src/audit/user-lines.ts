import type { Item } from '#client';

type Entry = Item<'exportUser'>;
type Turn = Entry['turns'][number];

/** In the order in which the server sends them. */
const lists = ['turns', 'pins', 'summaries', 'events', 'promptInputs'] as const;

/**
 * A user's export as one JSON document, with one object for each conversation. It holds one entry at a time,
 * and is begun only once the server has answered.
 */
export async function* userLines(userId: string, entries: AsyncIterable<Entry>): AsyncGenerator<string> {
  const opening = `{"userId":${JSON.stringify(userId)},"conversations":[`;
  let written = 0;
  let unfinished: ConversationWriter | undefined;
  for await (const entry of entries) {
    let line = '';
    if (!unfinished || !entry.continued) {
      // A conversation that is deleted between two pages never gets its last entry.
      line = (unfinished?.close() ?? '') + (written++ === 0 ? opening : ',');
      unfinished = new ConversationWriter();
      line += unfinished.open(entry);
    }
    line += unfinished.add(entry);
    if (!entry.hasMore) {
      line += unfinished.close();
      unfinished = undefined;
    }
    yield line;
  }
  yield `${unfinished?.close() ?? ''}${written === 0 ? opening : ''}]}`;
}

/** Joins the entries of one conversation. Each method answers the next piece of its JSON. */
class ConversationWriter {
  private listIndex = -1;
  private itemsInList = 0;
  /** The latest turn stays open, since the next entry may have more of its messages. */
  private turn: { number: number; messageCount: number; isErased: boolean } | undefined;

  open(entry: Entry): string {
    const omitted = new Set<string>([...lists, 'hasMore']);
    const head = Object.entries(entry).filter(([name]) => !omitted.has(name));
    return JSON.stringify(Object.fromEntries(head)).slice(0, -'}'.length);
  }

  add(entry: Entry): string {
    let text = '';
    for (const [index, list] of lists.entries()) {
      // An older server sends no `promptInputs`.
      for (const item of entry[list] ?? []) {
        text += this.moveTo(index);
        text += list === 'turns' ? this.addTurn(item as Turn) : this.separator() + JSON.stringify(item);
      }
    }
    return text;
  }

  close(): string {
    return `${this.moveTo(lists.length - 1)}]}`;
  }

  private moveTo(listIndex: number): string {
    let text = '';
    while (this.listIndex < listIndex) {
      if (this.listIndex >= 0) text += `${this.closeTurn()}]`;
      text += `,"${lists[++this.listIndex]}":[`;
      this.itemsInList = 0;
    }
    return text;
  }

  private addTurn({ turn, messages, erased = false }: Turn): string {
    let text = '';
    if (this.turn?.number !== turn) {
      text = `${this.closeTurn()}${this.separator()}{"turn":${turn},"messages":[`;
      this.turn = { number: turn, messageCount: 0, isErased: false };
    }
    this.turn.isErased ||= erased;
    for (const message of messages)
      text += (this.turn.messageCount++ > 0 ? ',' : '') + JSON.stringify(message);
    return text;
  }

  private closeTurn(): string {
    const { turn } = this;
    this.turn = undefined;
    if (!turn) return '';
    return turn.isErased ? '],"erased":true}' : ']}';
  }

  private separator(): string {
    return this.itemsInList++ > 0 ? ',' : '';
  }
}
