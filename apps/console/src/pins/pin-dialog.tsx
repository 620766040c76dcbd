import { type ReactNode, useState } from 'react';
import { useChat } from '../api/chat.js';
import type { Turn } from '../api/types.js';
import { textsOf } from '../messages/show-message.js';
import { CommandForm, Dialog } from '../ui/dialog.js';
import { useDebounced } from '../ui/use-debounced.js';
import { PinWarning } from './pin-warning.js';
import { usePin } from './use-pin.js';

export function PinDialog({ turn, onClose }: { turn?: Turn; onClose: () => void }): ReactNode {
  const pin = usePin(turn?.turn, useChat().conversation.revision);
  const opening = turn?.messages[0];
  const [settled, setSettled] = useState((opening && textsOf(opening.message)[0]) ?? '');
  const [text, setText] = useDebounced(settled, setSettled);
  return (
    <Dialog title={turn ? `Pin from turn ${turn.turn}` : 'Add a pin'} onClose={onClose}>
      <CommandForm command={pin} verb="Pin to every prompt">
        <label>
          Text
          <textarea
            name="text"
            required
            dir="auto"
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        </label>
        <PinWarning text={settled} />
      </CommandForm>
    </Dialog>
  );
}
