import { fieldPath, invalidField, TurnlogError } from '#contracts';
import { instructionsTurn, type Recorded } from '#conversation';
import { sameMessage } from '#messages';
import { giveWay } from '#pacing';
import { type Contents, type Conversation, decodeEvent, pagesOf } from '../core/index.js';
import { type ImportedMessage, type ImportLine, messageSteps } from './parse-line.js';

type Appended = Recorded<'MessageAppended'>;

/**
 * The messages of a line that the conversation has never had. The line is compared with what was appended, not
 * with what stands, so that it undoes no edit, rewind or erasure.
 */
export async function missingMessages(
  conversation: Conversation,
  { offset, messages }: ImportLine,
): Promise<readonly ImportedMessage[]> {
  const { imported, importedCount, live } = await appendedTo(conversation);
  // An app that writes to both systems has already appended the newest messages of its export.
  const expected = (sourceIndex: number): Appended | undefined =>
    sourceIndex < importedCount ? imported.get(sourceIndex) : live[sourceIndex - importedCount];
  if (offset > importedCount + live.length) {
    throw invalidField(
      'offset',
      `is ${offset}, and ${importedCount} messages are imported. Send the earlier lines first.`,
    );
  }
  if (offset === 0 && messages[0]?.message.role !== 'system') dropInstructions(live);

  for (const step of messageSteps(messages)) {
    const revisions = step.flatMap(({ sourceIndex }) => expected(sourceIndex)?.revision ?? []);
    const contents = await conversation.contents.read(revisions, { keep: false });
    for (const sent of step) {
      const event = expected(sent.sourceIndex);
      const wasImported = sent.sourceIndex < importedCount;
      if (event ? matches(event, contents, sent) : wasImported) continue;
      const isAnotherHistory =
        wasImported || (importedCount === 0 && event && event.data.turn !== instructionsTurn);
      if (isAnotherHistory) throw differs(sent);
      return messages.slice(sent.sourceIndex - offset);
    }
    await giveWay();
  }
  return [];
}

/** `imported` is keyed by index in the source. `live` has what other calls appended after the last import. */
async function appendedTo({
  store,
  streams,
  state,
}: Conversation): Promise<{ imported: Map<number, Appended>; importedCount: number; live: Appended[] }> {
  const imported = new Map<number, Appended>();
  let importedCount = 0;
  let live: Appended[] = [];
  for await (const page of pagesOf(store.log, streams.events, { to: state.head.revision })) {
    for (const event of page.map(decodeEvent)) {
      if (event.type !== 'MessageAppended') continue;
      const { sourceIndex } = event.data;
      if (sourceIndex === undefined) live.push(event);
      else {
        imported.set(sourceIndex, event);
        [importedCount, live] = [sourceIndex + 1, []];
      }
    }
  }
  // Instructions that were set or replaced after the first turn are in no export.
  const firstTurn = importedCount > 0 ? 0 : live.findIndex(({ data }) => data.turn !== instructionsTurn);
  const isOpening = (index: number): boolean => firstTurn < 0 || index < firstTurn;
  live = live.filter(({ data }, index) => data.turn !== instructionsTurn || isOpening(index));
  return { imported, importedCount, live };
}

function dropInstructions(live: Appended[]): void {
  while (live[0]?.data.turn === instructionsTurn) live.shift();
}

/** An erased or masked message matches any message of its role, so that an old export cannot bring text back. */
function matches({ revision, data }: Appended, contents: Contents, { message }: ImportedMessage): boolean {
  const content = contents.get(revision);
  return content && !content.isMasked
    ? sameMessage(content.asMessage.message, message)
    : data.role === message.role;
}

function differs({ path }: ImportedMessage): TurnlogError {
  const field = fieldPath(path);
  const detail =
    `${field}: the conversation has another message at this place, so this is another chat or another branch of it. ` +
    'Import it under another id.';
  return new TurnlogError('revision_conflict', detail, { path: field });
}
