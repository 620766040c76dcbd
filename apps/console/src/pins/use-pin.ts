import type { UseMutationResult } from '@tanstack/react-query';
import { useState } from 'react';
import { hasErrorCode } from '#contracts';
import { useCommand } from '../api/chat.js';
import { useSendOnce } from '../api/idempotency.js';
import { fieldOf } from '../ui/form.js';

/**
 * Pins the field `text` of a form that holds a `PinWarning`. It refuses a pin that does not fit, unless the operator
 * has ticked that warning, and one that rests on what has changed since `seenRevision`.
 */
export function usePin(
  sourceTurn: number | undefined,
  seenRevision: number,
): UseMutationResult<string, Error, FormData> {
  const sendOnce = useSendOnce();
  const [openedAt] = useState(seenRevision);
  const [toldAt, setToldAt] = useState<number>();
  return useCommand(async (api, form: FormData) => {
    const text = fieldOf(form, 'text').trim();
    // The warning may not have caught up with the text yet.
    if (!form.has('anyway') && !(await api.previewPrompt({ pin: text })).prompt)
      throw new Error('Nothing was pinned, because the pin does not fit the budget.');
    try {
      await sendOnce({ text, sourceTurn, expectedRevision: toldAt ?? openedAt }, (request) =>
        api.addPin(request),
      );
      return text;
    } catch (error) {
      if (!hasErrorCode(error, 'revision_conflict')) throw error;
      setToldAt((await api.getConversation()).revision);
      const advice =
        'The pins or the history have changed since you opened this. Check them, then pin again.';
      throw new Error(`Nothing was pinned. ${advice}`, { cause: error });
    }
  });
}
