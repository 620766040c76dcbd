import { exportLists, JsonText, type ResponseOf, timeOf } from '#contracts';
import type { ConversationState, Pin, Summary, Turn } from '#conversation';
import { giveWay } from '#pacing';
import { batchesOf, type Conversation } from '../core/index.js';
import { pinView } from '../pins/pin-view.js';
import { scanInputs } from '../receipts/prompt-inputs.js';
import { summaryViews } from '../summaries/summary-view.js';
import { scanTurns, type TurnView } from '../turns/turn-view.js';
import { eventViews } from './event-view.js';

export type ExportEntry = ResponseOf<'exportUser'>['conversations'][number];

type List = (typeof exportLists)[number];

/** The place of an item in the export of one conversation. */
export interface ExportPlace {
  /** The lists are those of this revision, so that a write between two pages moves nothing. */
  readonly revision: number;
  readonly list: List;
  /** The index of a message, a pin or a summary, or the revision of an event or an input. */
  readonly position: number;
}

interface Positioned<Of extends List> {
  readonly position: number;
  readonly value: ExportEntry[Of][number];
}

const messagesPerRead = 512;
const summariesPerRead = 32;

/** Appends to a list of the entry. The parts of one turn become one turn. */
export function addItem(entry: ExportEntry, list: List, item: object): void {
  const [last, part] = [entry.turns.at(-1), item as TurnView];
  if (list !== 'turns' || last?.turn !== part.turn) return void (entry[list] as object[]).push(item);
  for (const message of part.messages) last.messages.push(message);
  last.erased ??= part.erased;
}

/** Each item of a conversation from `start` on. `state` is that of `start.revision`. */
export async function* exportItems(
  conversation: Conversation,
  state: ConversationState,
  start: ExportPlace,
): AsyncGenerator<{ place: ExportPlace; value: object }> {
  const { revision } = start;
  // Copied before the first `await`, since a write changes the state in place.
  const turns = start.list === 'turns' ? [...state.transcript.standing()] : [];
  const pins = [...state.head.pins];
  const summaries = state.summaries.all();
  const readers: { [Of in List]: (from: number) => AsyncIterable<Positioned<Of>> } = {
    turns: (from) => turnItems(conversation, turns, from),
    pins: (from) => pinItems(conversation, pins, from),
    summaries: (from) => summaryItems(conversation, summaries, from),
    events: (from) => eventItems(conversation, from, revision),
    promptInputs: (from) => inputItems(conversation, from),
  };
  for (const list of exportLists.slice(exportLists.indexOf(start.list))) {
    for await (const { position, value } of readers[list](list === start.list ? start.position : 0))
      yield { place: { revision, list, position }, value };
  }
}

/** Each message comes as a turn of its own, since a whole turn can be larger than a page. */
async function* turnItems(
  conversation: Conversation,
  turns: readonly Turn[],
  from: number,
): AsyncGenerator<Positioned<'turns'>> {
  let next = from;
  for (const batch of batchesOf(singleMessages(turns, from), messagesPerRead)) {
    for await (const view of scanTurns(conversation, batch)) yield { position: next++, value: view };
    await giveWay();
  }
}

function* singleMessages(turns: readonly Turn[], from: number): Generator<Turn> {
  let toSkip = from;
  for (const turn of turns) {
    for (const message of turn.messages.slice(toSkip)) yield { ...turn, messages: [message] };
    toSkip = Math.max(0, toSkip - turn.messages.length);
  }
}

async function* pinItems(
  conversation: Conversation,
  pins: readonly Pin[],
  from: number,
): AsyncGenerator<Positioned<'pins'>> {
  let next = from;
  for (const pin of pins.slice(from)) yield { position: next++, value: await pinView(conversation, pin) };
}

async function* summaryItems(
  conversation: Conversation,
  summaries: readonly Summary[],
  from: number,
): AsyncGenerator<Positioned<'summaries'>> {
  let next = from;
  for (const batch of batchesOf(summaries.slice(from), summariesPerRead)) {
    for (const view of await summaryViews(conversation, batch)) yield { position: next++, value: view };
  }
}

async function* eventItems(
  conversation: Conversation,
  from: number,
  to: number,
): AsyncGenerator<Positioned<'events'>> {
  for await (const event of eventViews(conversation, from)) {
    if (event.revision > to) return;
    yield { position: event.revision, value: event };
  }
}

async function* inputItems(
  conversation: Conversation,
  from: number,
): AsyncGenerator<Positioned<'promptInputs'>> {
  const run = { first: Math.max(1, from), last: Infinity };
  for await (const { event, json } of scanInputs(conversation, run)) {
    const { revision, data, recordedAt, actor } = event;
    const value = { kind: data.kind, recordedAt: timeOf(recordedAt), actor, content: new JsonText(json) };
    yield { position: revision, value };
  }
}
