import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { resetFindings, useChat } from '../api/chat.js';
import { useRoute } from '../navigation/route.js';
import { clearSearches } from './clear-searches.js';

/** Takes erased text off the screen, whoever erased it from the open conversation. */
export function ErasureWatch(): ReactNode {
  const { erasedRevision, redactedRevision } = useChat().conversation;
  const { text } = useRoute();
  const [hasInterrupted, setInterrupted] = useState(false);

  useOnChange(erasedRevision, resetFindings);
  // The console cannot learn which words were redacted, so it drops all that might hold them.
  useOnChange(redactedRevision, () => {
    // A redaction's own dialog stays, to show its outcome.
    const dialogs = document.querySelectorAll<HTMLDialogElement>('dialog:not(:has(.redaction))');
    for (const dialog of dialogs) dialog.close();
    setInterrupted(text !== undefined || dialogs.length > 0);
    clearSearches();
  });

  if (!hasInterrupted) return null;
  return (
    <p className="banner" role="status">
      Text was just redacted in this conversation. Your search, finding or dialog was closed, in case it held
      that text.{' '}
      <button className="link" onClick={() => setInterrupted(false)}>
        Dismiss
      </button>
    </p>
  );
}

function useOnChange(value: unknown, onChange: () => void): void {
  const seen = useRef(value);
  const notify = useEffectEvent(onChange);
  useEffect(() => {
    if (seen.current === value) return;
    seen.current = value;
    notify();
  }, [value]);
}
