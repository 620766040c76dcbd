import { JsonText, type ResponseOf, timeOf } from '#contracts';
import type { ConversationState, Pin, Summary, Turn } from '#conversation';
import type { Store } from '#store';
import { batchesOf } from '../api/paging.js';
import type { Conversation } from '../conversations/conversation.js';
import { pinView } from '../pins/pin-view.js';
import { scanInputs } from '../receipts/prompt-inputs.js';
import { summaryViews } from '../summaries/summary-view.js';
import { scanTurns, type TurnView } from '../turns/turn-view.js';
import { eventViews } from './event-view.js';

export type ExportEntry = ResponseOf<'exportUser'>['conversations'][number];

/** In the order of the export. The events hold what the rest does not: old versions of text, and reasons. */
export const exportLists = ['turns', 'pins', 'summaries', 'events', 'promptInputs'] as const;
type List = (typeof exportLists)[number];

/** The place of an item in the export of one conversation. */
export interface ExportPlace {
  /** The lists are those of this revision, so that a write between two pages moves nothing. */
  readonly revision: number;
  readonly list: List;
  /** The index of a message, a pin or a summary, or the revision of an event or an input. */
  readonly position: number;
}

type Positioned<Of extends List> = readonly [position: number, value: ExportEntry[Of][number]];

/** A page of a user's export ends before the item that would take its JSON past this. */
export const exportPageBytes = 8 * 1024 * 1024;
const summariesPerRead = 32;

/** Each item of a conversation from `start` on. `state` is that of `start.revision`. */
export async function* exportItems(
  store: Store,
  conversation: Conversation,
  state: ConversationState,
  start: ExportPlace,
): AsyncGenerator<{ place: ExportPlace; value: object }> {
  const { revision } = start;
  // Copied before the first `await`, since a write changes the state in place.
  const [turns, pins, summaries] = [
    [...state.transcript.standing()],
    [...state.head.pins],
    state.summaries.all(),
  ];
  const readers: { [Of in List]: (from: number) => AsyncIterable<Positioned<Of>> } = {
    turns: (from) => turnItems(conversation, turns, from),
    pins: (from) => pinItems(conversation, pins, from),
    summaries: (from) => summaryItems(conversation, summaries, from),
    events: (from) => eventItems(store, conversation, from, revision),
    promptInputs: (from) => inputItems(store, conversation, from),
  };
  for (const list of exportLists.slice(exportLists.indexOf(start.list))) {
    for await (const [position, value] of readers[list](list === start.list ? start.position : 0))
      yield { place: { revision, list, position }, value };
  }
}

/** A turn that is larger than a page, such as an agent's loop over screenshots, is split between messages. */
async function* turnItems(
  conversation: Conversation,
  turns: readonly Turn[],
  from: number,
): AsyncGenerator<Positioned<'turns'>> {
  const singleMessages = turns
    .flatMap((turn) => turn.messages.map((message) => ({ ...turn, messages: [message] })))
    .slice(from);
  let next = from;
  let part: { position: number; view: TurnView; length: number } | undefined;
  for await (const { turn, messages, erased } of scanTurns(conversation, singleMessages)) {
    const length = messages[0]?.message.text.length ?? 0;
    if (part && (part.view.turn !== turn || part.length + length > exportPageBytes)) {
      yield [part.position, part.view];
      part = undefined;
    }
    part ??= { position: next, view: { turn, messages: [] }, length: 0 };
    part.view.messages.push(...messages);
    part.view.erased ??= erased;
    part.length += length;
    next += 1;
  }
  if (part) yield [part.position, part.view];
}

async function* pinItems(
  conversation: Conversation,
  pins: readonly Pin[],
  from: number,
): AsyncGenerator<Positioned<'pins'>> {
  let next = from;
  for (const pin of pins.slice(from)) yield [next++, await pinView(conversation, pin)];
}

async function* summaryItems(
  conversation: Conversation,
  summaries: readonly Summary[],
  from: number,
): AsyncGenerator<Positioned<'summaries'>> {
  let next = from;
  for (const batch of batchesOf(summaries.slice(from), summariesPerRead)) {
    for (const view of await summaryViews(conversation, batch)) yield [next++, view];
  }
}

async function* eventItems(
  { log }: Store,
  conversation: Conversation,
  from: number,
  to: number,
): AsyncGenerator<Positioned<'events'>> {
  for await (const event of eventViews(log, conversation, from)) {
    if (event.revision > to) return;
    yield [event.revision, event];
  }
}

async function* inputItems(
  store: Store,
  conversation: Conversation,
  from: number,
): AsyncGenerator<Positioned<'promptInputs'>> {
  const run = { first: Math.max(1, from), last: Infinity };
  for await (const { event, json } of scanInputs(store, conversation, run)) {
    const { revision, data, recordedAt, actor } = event;
    yield [revision, { kind: data.kind, recordedAt: timeOf(recordedAt), actor, content: new JsonText(json) }];
  }
}
