import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import type { Answer } from '#client';
import { JsonText } from '#contracts';
import { type JsonPath, readMessage } from '#readable';

export interface DraftField {
  readonly role: string;
  readonly text: string;
  readonly node: Node;
}

/** A turn to edit, as the JSON text that the server wrote. Parsing it would round a tool's long numbers. */
export class TurnDraft {
  readonly answer: Answer<'listTurns'>;
  readonly fields: DraftField[] = [];
  private readonly messages: Node[] = [];

  constructor(private readonly json: string) {
    this.answer = JSON.parse(json) as Answer<'listTurns'>;
    const root = parseTree(json) as Node;
    for (const [index, { message }] of (this.answer.turns[0]?.messages ?? []).entries()) {
      const nodeAt = (path: JsonPath): Node =>
        findNodeAtLocation(root, ['turns', 0, 'messages', index, 'message', ...path]) as Node;
      const { role, parts } = readMessage(message);
      this.messages.push(nodeAt([]));
      for (const part of parts) {
        if (part.kind === 'text') this.fields.push({ role, text: part.text, node: nodeAt(part.path) });
      }
    }
  }

  /** The messages with one text for each field. Every byte outside a changed text stays as it was. */
  messagesWith(texts: readonly string[]): JsonText[] {
    return this.messages.map(({ offset, length }) => {
      let [edited, at] = ['', offset];
      for (const [index, { node, text }] of this.fields.entries()) {
        const isInside = node.offset >= offset && node.offset < offset + length;
        // A text area turns every line ending into a line feed, which is no edit.
        if (!isInside || texts[index] === text.replaceAll(/\r\n?/g, '\n')) continue;
        edited += this.json.slice(at, node.offset) + JSON.stringify(texts[index]);
        at = node.offset + node.length;
      }
      return new JsonText(edited + this.json.slice(at, offset + length));
    });
  }
}
