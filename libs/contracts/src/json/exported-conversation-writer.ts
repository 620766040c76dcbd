import { writeJson } from './json-text.js';

/** In the order of the export. The events hold what the rest does not: old versions of text, and reasons. */
export const exportLists = ['turns', 'pins', 'summaries', 'events', 'promptInputs'] as const;

type Entry = Readonly<Record<(typeof exportLists)[number], readonly object[]>>;

interface Turn {
  readonly turn: number;
  readonly messages: readonly object[];
  readonly erased?: boolean;
}

/** Joins the entries of one conversation in a user's export. Each method returns the next piece of its JSON. */
export class ExportedConversationWriter {
  private listIndex = -1;
  private itemsInList = 0;
  /** The latest turn stays open, since the next entry may have more of its messages. */
  private turn: { number: number; messageCount: number; isErased: boolean } | undefined;

  open(entry: Entry): string {
    const omitted = new Set<string>([...exportLists, 'hasMore']);
    const head = Object.entries(entry).filter(([name]) => !omitted.has(name));
    return writeJson(Object.fromEntries(head)).slice(0, -'}'.length);
  }

  add(entry: Entry): string {
    let text = '';
    for (const [index, list] of exportLists.entries()) {
      for (const item of entry[list]) {
        text += this.moveTo(index);
        text += list === 'turns' ? this.addTurn(item as Turn) : this.separator() + writeJson(item);
      }
    }
    return text;
  }

  close(): string {
    return `${this.moveTo(exportLists.length - 1)}]}`;
  }

  private moveTo(listIndex: number): string {
    let text = '';
    while (this.listIndex < listIndex) {
      if (this.listIndex >= 0) text += `${this.closeTurn()}]`;
      text += `,"${exportLists[++this.listIndex]}":[`;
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
    for (const message of messages) text += (this.turn.messageCount++ > 0 ? ',' : '') + writeJson(message);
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
