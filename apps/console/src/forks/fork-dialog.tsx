import type { ReactNode } from 'react';
import { conversationsKey, useChat, useCommand } from '../api/chat.js';
import { queryClient } from '../api/session.js';
import type { Conversation } from '../api/types.js';
import { navigate } from '../navigation/route.js';
import { CommandForm, Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { number } from '../ui/format.js';

export function ForkDialog({ turn, onClose }: { turn: number; onClose: () => void }): ReactNode {
  const { conversationId } = useChat().api;
  const fork = useCommand((api, form: FormData) =>
    api.forkConversation({ forkId: fieldOf(form, 'forkId').trim(), toTurn: turn }, { timeoutMs: Infinity }),
  );
  return (
    <Dialog title={`Fork from turn ${turn}`} onClose={onClose}>
      <CommandForm command={fork} verb="Fork and open" onDone={openFork}>
        <p className="muted">
          The fork is a new conversation with the turns up to {number(turn)}, and their pins and summaries.
          Edits, rewinds and deletion of one leave the other whole, but a redaction reaches both.
        </p>
        <label>
          Id of the new conversation
          <input
            name="forkId"
            required
            autoComplete="off"
            dir="auto"
            defaultValue={`${conversationId}-fork-${turn}`}
          />
        </label>
      </CommandForm>
    </Dialog>
  );
}

function openFork({ conversationId }: Conversation): void {
  void queryClient.invalidateQueries({ queryKey: conversationsKey });
  navigate({ conversation: conversationId });
}
