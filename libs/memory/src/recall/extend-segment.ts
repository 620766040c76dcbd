import { lookupsShownBy, type MessageToIndex, Segment, segmentTask } from '#recall';
import type { RunTask } from '#threads';
import { messagesIn, supersededBy } from './indexable.js';
import type { SegmentKind } from './segment-indexer.js';

/** Up to this much text is indexed at once, in a few milliseconds. More goes to a worker thread. */
const mostCharsAtOnce = 16 * 1024;
/** Bounds the text that waits to be indexed. */
const charsPerTask = 256 * 1024;

/** Adds the messages of some events to a keyword segment, and hides those that the events make unfindable. */
export function segmentExtender(runTask: RunTask): SegmentKind<Segment>['extend'] {
  return async (conversation, start, events, pool) => {
    const hidden = new Set([...start.hidden, ...supersededBy(conversation, events)]);
    let segment = start;
    let waiting: MessageToIndex[] = [];
    let chars = 0;
    const indexWaiting = async (): Promise<void> => {
      const bytes =
        chars <= mostCharsAtOnce
          ? segmentTask.run(waiting)
          : await runTask({ ...segmentTask, pool }, waiting);
      segment = segment.concat(new Segment(bytes));
      [waiting, chars] = [[], 0];
    };

    for await (const batch of messagesIn(conversation, events)) {
      for (const { content, ...indexed } of batch) {
        const { message, entry } = content.asMessage;
        const lookups = lookupsShownBy(content.asMessage, conversation.state.transcript, hidden);
        for (const revision of lookups) hidden.add(revision);
        if (lookups.includes(entry.revision)) continue;
        // A thread takes only plain data.
        const { cleanPassages, isTurnScoped, role, speaker } = message;
        waiting.push({
          ...indexed,
          sentAt: entry.sentAt,
          message: { cleanPassages, isTurnScoped, role, speaker },
        });
        for (const { text } of cleanPassages) chars += text.length;
      }
      if (chars >= charsPerTask) await indexWaiting();
    }
    if (waiting.length > 0) await indexWaiting();
    return hidden.size > start.hidden.length ? segment.concat(Segment.of([], [...hidden])) : segment;
  };
}
