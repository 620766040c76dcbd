import type { JsonObject } from '#contracts';
import { isObject, objectOf, parseJson, stringOf } from '#messages';
import { joinDeltas } from './join-deltas.js';

interface StreamedCall {
  id: unknown;
  /** Its arguments so far. */
  json: string;
  readonly pieces: JsonObject[];
}

/** Sorts the pieces of `tool_calls` into calls. Some servers give no `index`, one index to all calls, or no `id`. */
export class StreamedCalls {
  private readonly calls: StreamedCall[] = [];
  private readonly byIndex = new Map<unknown, StreamedCall>();
  private readonly byId = new Map<unknown, StreamedCall>();

  get joined(): JsonObject[] {
    return this.calls.map(({ id, pieces }) => ({ ...joinDeltas(pieces), id }));
  }

  add({ index, ...piece }: JsonObject): void {
    const hasIndex = index != null;
    let call = hasIndex ? this.byIndex.get(index) : (this.byId.get(piece.id) ?? this.calls.at(-1));
    if (!call || beginsAnother(call, piece, hasIndex)) {
      call = { id: undefined, json: '', pieces: [] };
      this.calls.push(call);
    }
    call.id ||= piece.id;
    call.json += stringOf(objectOf(piece.function).arguments) ?? '';
    call.pieces.push(piece);
    this.byIndex.set(index, call);
    if (call.id) this.byId.set(call.id, call);
  }
}

function beginsAnother(call: StreamedCall, piece: JsonObject, hasIndex: boolean): boolean {
  const { name, arguments: json, input } = objectOf(piece.function ?? piece.custom);
  // Some servers make up a new id for each piece of the arguments.
  if (call.id && piece.id) return call.id !== piece.id && Boolean(name || !(json || input));
  // Others repeat the name in each piece, so a name begins a call only once the last one's arguments are whole.
  const couldBegin = json ? stringOf(json)?.trimStart().startsWith('{') : !hasIndex;
  return Boolean(name && couldBegin) && isObject(parseJson(call.json));
}
