import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { TurnlogError } from '#client';
import { useCommand, useChat } from '../api/chat.js';
import { useSession } from '../api/session.js';
import type { Turn } from '../api/types.js';
import { CommandForm, Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { Loaded } from '../ui/states.js';
import { TurnDraft } from './turn-draft.js';

export function EditDialog({ turn, onClose }: { turn: Turn; onClose: () => void }): ReactNode {
  const { client } = useSession();
  const { conversationId } = useChat().api;

  const read = async (): Promise<TurnDraft> => {
    const { value } = await client
      .raw('listTurns', { conversationId, from: turn.turn, to: turn.turn })
      .next();
    return new TurnDraft(value as string);
  };
  const draft = useQuery({ queryKey: ['draft', conversationId, turn.turn], queryFn: read });

  const save = useCommand(async (api, form: FormData) => {
    // Appends to a live conversation are no conflict, so only a change to this turn stops the edit.
    const latest = await read();
    const { turns, historyRevision } = latest.answer;
    if (JSON.stringify(turns) !== JSON.stringify(draft.data?.answer.turns)) {
      throw new TurnlogError(
        'revision_conflict',
        'This turn has changed since you opened it. Open it again.',
      );
    }
    const stored = turns[0]?.messages ?? [];
    return api.editTurn({
      turn: turn.turn,
      messages: latest.messagesWith(latest.fields.map((_field, index) => fieldOf(form, `text${index}`))),
      formats: stored.map(({ format }) => format),
      finish: stored.findLast(({ finish }) => finish)?.finish,
      expectedHistoryRevision: historyRevision,
    });
  });

  return (
    <Dialog title={`Edit turn ${turn.turn}`} onClose={onClose}>
      <p className="muted">
        The old version stays in the log. Summaries over this turn are rebuilt, and later turns stay.
      </p>
      <Loaded query={draft}>
        {({ fields }) => (
          <CommandForm command={save} verb="Save the new version">
            {fields.map(({ role, text }, index) => (
              <label key={index}>
                {role}
                <textarea name={`text${index}`} defaultValue={text} dir="auto" autoFocus={index === 0} />
              </label>
            ))}
          </CommandForm>
        )}
      </Loaded>
    </Dialog>
  );
}
