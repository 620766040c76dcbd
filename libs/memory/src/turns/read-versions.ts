import { HiddenVersions, type MaskedUiMessage, turnsWithHidden, type Version } from '#conversation';
import { isUi } from '#messages';
import { type Conversation, holdsMessage, isMessageEvent } from '../core/index.js';

/** All that is left of the messages in the turns that an erasure has reached. */
export async function hiddenVersions(conversation: Conversation): Promise<HiddenVersions> {
  const { state } = conversation;
  const versions: Version[] = [];
  const revisions: number[] = [];
  for (const { turn, messages, superseded = [] } of turnsWithHidden(state)) {
    for (const entry of messages) {
      // The entry of a masked message has the token count of the copy, and only its event has the original's.
      if (entry.erased && !state.erasures.wasMasked(entry.revision))
        versions.push({ revision: entry.revision, turn, header: entry });
      else revisions.push(entry.revision);
    }
    for (const revision of superseded) revisions.push(revision);
  }

  const maskedUi: MaskedUiMessage[] = [];
  const contents = await conversation.contents.read(revisions);
  for (const revision of revisions) {
    const content = contents.get(revision);
    const event = content?.event ?? (await conversation.readEvents(revision, revision))[0];
    if (event && isMessageEvent(event))
      versions.push({
        revision,
        turn: event.data.turn,
        header: event.data,
        message: content?.asMessage.message,
      });
    const isMasked = content && holdsMessage(content.event) && state.erasures.isErasedOrMasked(revision);
    if (isMasked && isUi(content.message))
      maskedUi.push({ revision, ui: content.message, isUiCopy: !isMessageEvent(content.event) });
  }
  return new HiddenVersions(state, versions, maskedUi);
}
