import { fromRuns, repairContentSchema, repairsOn } from '#conversation';
import type { MaskedCopy, RepairContents, Runs } from '#conversation';
import type { Message } from '#messages';
import { giveWay } from '#pacing';
import { runCounting } from '#threads';
import type { Content, Conversation, MessageHolder } from '../core/index.js';

/** Masking and counting this many characters takes a few milliseconds. Then other requests may run. */
const stepLength = 16 * 1024;

/** The text of the events that have any, with a pause after each step's worth. */
export async function* scanContents(
  conversation: Conversation,
  revisions: readonly number[],
): AsyncGenerator<Content> {
  let charsSincePause = 0;
  for await (const content of conversation.contents.scan(revisions)) {
    if (!content) continue;
    yield content;
    if ((charsSincePause += content.json.length) < stepLength) continue;
    charsSincePause = 0;
    await giveWay();
  }
}

export function revisionsAfter(revision: number, { state }: Conversation): number[] {
  return fromRuns([[revision + 1, state.head.revision]]);
}

export function messageIdOf(event: MessageHolder): number {
  return event.type === 'MessageEdited' ? event.data.messageId : event.revision;
}

export async function copyOfMessage(event: MessageHolder, masked: Message): Promise<MaskedCopy> {
  if (event.type === 'UiCopySaved')
    return { of: event.revision, turn: event.data.turn, content: masked.json };
  return {
    of: event.revision,
    turn: event.data.turn,
    messageId: messageIdOf(event),
    tokens: await runCounting(() => masked.count()),
    content: masked.json,
  };
}

/** The reasons and checks of the repairs that may quote these turns. */
export async function repairsAbout(conversation: Conversation, turns: Runs): Promise<RepairContents> {
  const contents = await conversation.contents.read(repairsOn(conversation.state, turns));
  return new Map(Array.from(contents, ([repairId, content]) => [repairId, content.as(repairContentSchema)]));
}
