import type { ReactNode } from 'react';
import { describeErased, type ResponseOf } from '#contracts';
import { queryClient } from '../api/session.js';
import { userKey, useUserCommand } from '../api/user.js';
import { Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { count } from '../ui/format.js';
import { clearSearches } from './clear-searches.js';
import { RedactForm, textToErase } from './redact-form.js';

function outcomeOf({ erased, conversations }: ResponseOf<'redactUser'>): string {
  const what = describeErased(erased);
  if (what === undefined) return 'Nothing was erased: the text was not found.';
  if (conversations.length === 0) return `Erased ${what}.`;
  return `Erased ${what}. Redacted in ${count(conversations.length, 'conversation')}.`;
}

export function RedactUserDialog({ userId, onClose }: { userId: string; onClose: () => void }): ReactNode {
  const redact = useUserCommand(userId, async (client, form: FormData) => {
    const request = { userId, ...textToErase(form), reason: fieldOf(form, 'reason') };
    const result = await client.redactUser(request, { timeoutMs: Infinity });
    clearSearches();
    // A query that is only read again shows its old answer meanwhile, and keeps it if the read fails.
    void queryClient.resetQueries({ queryKey: userKey(userId) });
    return result;
  });
  return (
    <Dialog title="Redact a text across this user" onClose={onClose}>
      <RedactForm command={redact} asksForText outcomeOf={outcomeOf}>
        The text leaves all of this user’s conversations and memories, with their summaries, search indexes
        and recorded prompts. It also leaves the copies of those messages in forks.
      </RedactForm>
    </Dialog>
  );
}
