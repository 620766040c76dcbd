import type { ReactNode } from 'react';
import { useCommand } from '../api/chat.js';
import type { Turn } from '../api/types.js';
import { textsOf } from '../messages/show-message.js';
import { CommandForm, Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';

export function PinDialog({ turn, onClose }: { turn?: Turn; onClose: () => void }): ReactNode {
  const pin = useCommand((api, form: FormData) =>
    api.addPin({ text: fieldOf(form, 'text').trim(), sourceTurn: turn?.turn }),
  );
  const opening = turn?.messages[0];
  return (
    <Dialog title={turn ? `Pin from turn ${turn.turn}` : 'Add a pin'} onClose={onClose}>
      <CommandForm command={pin} verb="Pin to every prompt">
        <label>
          Text
          <textarea name="text" required dir="auto" defaultValue={opening && textsOf(opening.message)[0]} />
        </label>
      </CommandForm>
    </Dialog>
  );
}
