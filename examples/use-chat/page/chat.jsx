import { useChat } from '@ai-sdk/react';
import {
  DefaultChatTransport,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
} from 'ai';
import { useEffect } from 'react';
import { api } from './api.js';

const transport = new DefaultChatTransport({ api: '/api/chats' });

export function Chat({ opened: { id, messages, isReplying }, onChange, onFailure }) {
  const chat = useChat({
    id,
    messages,
    transport,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const { status, resumeStream, setMessages } = chat;
  const isBusy = status === 'submitted' || status === 'streaming';

  useEffect(() => {
    if (!isReplying) return;
    // The reply may have ended before the page could rejoin it, so the chat is loaded again either way.
    void resumeStream()
      .then(() => api('GET', `/${id}`))
      .then((loaded) => loaded.isReplying || setMessages(loaded.messages), onFailure);
  }, [id, isReplying, resumeStream, setMessages, onFailure]);
  useEffect(() => void onChange(), [status, onChange]);

  async function branch(messageId) {
    location.hash = (await api('POST', `/${id}/branch`, { messageId })).id;
  }

  return (
    <main>
      <div className="scroller" tabIndex={0}>
        <div role="log" aria-busy={isBusy}>
          {chat.messages.map(({ id: messageId, role, parts, metadata }, at) => (
            <article key={messageId} className={role}>
              {parts.map((part, index) => (
                <Part
                  key={index}
                  part={part}
                  answer={at === chat.messages.length - 1 && chat.addToolApprovalResponse}
                />
              ))}
              {role === 'assistant' && !isBusy && (
                <small>
                  {metadata?.model}
                  <button onClick={() => void chat.regenerate({ messageId })}>Regenerate</button>
                  <button onClick={() => void branch(messageId).catch(onFailure)}>Branch from here</button>
                </small>
              )}
            </article>
          ))}
          {chat.error && <p role="alert">{chat.error.message}</p>}
        </div>
      </div>
      <form action={(form) => void chat.sendMessage({ text: form.get('text') })}>
        <input
          name="text"
          aria-label="Message"
          placeholder="Ask for the weather in Oslo"
          required
          autoComplete="off"
        />
        <button disabled={isBusy}>Send</button>
        <button
          type="button"
          disabled={!isBusy}
          onClick={() => void api('POST', `/${id}/stop`).catch(onFailure)}
        >
          Stop
        </button>
      </form>
    </main>
  );
}

/** `useChat` goes on only from its last message, so an earlier one gets no `answer`. */
function Part({ part, answer }) {
  if (part.type === 'text') return <p>{part.text}</p>;
  if (!isToolUIPart(part)) return null;
  const { state, input, output, errorText, approval } = part;
  return (
    <p className="tool">
      <code>
        {getToolName(part)}({JSON.stringify(input)})
      </code>
      {state === 'approval-requested' && !answer && 'Not answered.'}
      {state === 'approval-requested' && answer && (
        <span>
          <button onClick={() => answer({ id: approval.id, approved: true })}>Approve</button>
          <button onClick={() => answer({ id: approval.id, approved: false })}>Deny</button>
        </span>
      )}
      {state === 'output-available' && <code>→ {JSON.stringify(output)}</code>}
      {state === 'output-denied' && 'Denied.'}
      {errorText}
    </p>
  );
}
