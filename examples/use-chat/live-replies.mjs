// The replies that are being written, so that a reloaded page can rejoin one. They are in this process's memory:
// an app with several instances routes each chat to one of them, or shares the streams.
import { createUIMessageStream, getToolName, isToolUIPart } from 'ai';

const replies = new Map();

export function liveReplyOf(chatId) {
  return replies.get(chatId);
}

/** Reads the stream to its end whether or not a page does, so that the reply is always saved. */
export function startLiveReply(chatId, { messages, stream, stopper }) {
  let unread = stream;
  /** The whole stream from its start. The branch that nobody reads holds on to the chunks. */
  function read() {
    const [branch, rest] = unread.tee();
    unread = rest;
    return branch;
  }
  const ended = read()
    .pipeTo(new WritableStream())
    .catch(console.error)
    .finally(() => replies.get(chatId) === live && replies.delete(chatId));

  const live = {
    messages,
    read,
    replay: () =>
      createUIMessageStream({
        execute({ writer }) {
          for (const chunk of chunksOf(messages.at(-1))) writer.write(chunk);
          writer.merge(read());
        },
      }),
    async stop() {
      stopper.abort();
      await ended;
    },
  };
  replies.set(chatId, live);
  return live;
}

/** `useChat` resumes from an empty message. After an approval, it must first hear the part that came before. */
function* chunksOf({ id, role, parts }) {
  if (role !== 'assistant') return;
  yield { type: 'start', messageId: id };
  for (const part of parts) {
    if (part.type === 'step-start') yield { type: 'start-step' };
    if (part.type === 'text') {
      yield { type: 'text-start', id };
      yield { type: 'text-delta', id, delta: part.text };
      yield { type: 'text-end', id };
    }
    if (!isToolUIPart(part)) continue;
    const { toolCallId, input, output, state } = part;
    yield { type: 'tool-input-available', toolCallId, toolName: getToolName(part), input };
    if (state === 'output-available') yield { type: 'tool-output-available', toolCallId, output };
  }
}
