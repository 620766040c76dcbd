import type { JsonObject } from '#contracts';
import { objectOf, objectsOf, stringOf } from '#messages';

type Mutable = Record<string, unknown>;

/** A list of an item that streams part by part, and the field of an event that numbers its parts. */
interface PartList {
  readonly name: string;
  readonly index: string;
}

const content: PartList = { name: 'content', index: 'content_index' };
const summary: PartList = { name: 'summary', index: 'summary_index' };

/** By an event's type, without `response.` and `.added` or `.done`. */
const partEvents = new Map([
  ['content_part', content],
  ['reasoning_summary_part', summary],
]);

/** The text that each kind of `.delta` adds to: a field of the item, or of one of its parts. */
const textEvents = new Map<string, { field: string; list?: PartList; partType?: string }>([
  ['output_text', { field: 'text', list: content, partType: 'output_text' }],
  ['refusal', { field: 'refusal', list: content, partType: 'refusal' }],
  ['reasoning_text', { field: 'text', list: content, partType: 'reasoning_text' }],
  ['reasoning_summary_text', { field: 'text', list: summary, partType: 'summary_text' }],
  ['function_call_arguments', { field: 'arguments' }],
  ['mcp_call_arguments', { field: 'arguments' }],
  ['custom_tool_call_input', { field: 'input' }],
  ['code_interpreter_call_code', { field: 'code' }],
]);

/** The fields that the format requires, which an item may lack until its deltas come. */
const emptyItems = new Map<unknown, JsonObject>([
  ['message', { role: 'assistant', content: [] }],
  ['reasoning', { summary: [] }],
  ['function_call', { arguments: '' }],
  ['custom_tool_call', { input: '' }],
]);

interface StreamedItem {
  readonly fields: Mutable;
  isDone: boolean;
}

/** Puts a response's output items together from its events, for a stream that does not end with all of them. */
export class StreamedItems {
  private readonly items: StreamedItem[] = [];
  /** Some servers use an index again, so it names only the latest item that had it. */
  private readonly itemAt = new Map<unknown, StreamedItem>();

  /** With `isCutOff`, an item that was not done keeps the status `in_progress`. */
  joined({ isCutOff }: { isCutOff: boolean }): JsonObject[] {
    return this.items.map(({ fields, isDone }) => {
      if (isDone || !(isCutOff || 'status' in fields)) return fields;
      return { ...fields, status: isCutOff ? 'in_progress' : 'completed' };
    });
  }

  add(event: JsonObject): void {
    const [, subject = '', stage] = /^response\.(.+)\.(added|delta|done)$/.exec(String(event.type)) ?? [];
    if (subject === 'output_item') return this.setItem(event, stage === 'done');
    const item = this.itemAt.get(event.output_index) ?? this.startUnannounced(event, subject);
    if (!item || item.isDone) return;

    const [list, text] = [partEvents.get(subject), textEvents.get(subject)];
    if (list) Object.assign(partOf(item.fields, list, event), objectOf(event.part));
    if (subject === 'output_text.annotation') {
      const part = partOf(item.fields, content, event);
      part.annotations = [...objectsOf(part.annotations), event.annotation];
    }
    if (!text) return;
    const holder = text.list ? partOf(item.fields, text.list, event) : item.fields;
    holder.type ??= text.partType;
    const whole = stage === 'done' ? stringOf(event[text.field]) : undefined;
    holder[text.field] = whole ?? (stringOf(holder[text.field]) ?? '') + (stringOf(event.delta) ?? '');
  }

  private setItem({ output_index: index, item: given }: JsonObject, isDone: boolean): void {
    const fields = structuredClone({ ...emptyItems.get(objectOf(given).type), ...objectOf(given) });
    const begun = this.itemAt.get(index);
    const item = { fields, isDone };
    if (isDone && begun && !begun.isDone) this.items[this.items.lastIndexOf(begun)] = item;
    else this.items.push(item);
    this.itemAt.set(index, item);
  }

  /** Text needs nothing from the event that adds its message, so it is kept even where a server sends none. */
  private startUnannounced(event: JsonObject, subject: string): StreamedItem | undefined {
    if (subject !== 'output_text') return undefined;
    this.setItem({ ...event, item: { type: 'message', id: event.item_id } }, false);
    return this.items.at(-1);
  }
}

/** The part that an event is about. An index past the end begins the next part. */
function partOf(item: Mutable, { name, index }: PartList, event: JsonObject): Mutable {
  const parts: Mutable[] = objectsOf(item[name]);
  item[name] = parts;
  const part = parts[Number(event[index] ?? 0)] ?? {};
  if (!parts.includes(part)) parts.push(part);
  return part;
}
