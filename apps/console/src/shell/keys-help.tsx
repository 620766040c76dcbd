import { type ReactNode, useState } from 'react';
import { useShortcuts } from '../navigation/shortcuts.js';
import { Dialog } from '../ui/dialog.js';

const keys = [
  ['/', 'Find a conversation or a user'],
  ['1 – 6', 'Switch view'],
  ['[ ]', 'One revision back or forward'],
  ['g', 'Go to a turn, in the transcript'],
  ['← → ↑ ↓', 'Move through the summary tree'],
  ['+ -', 'Zoom the summary tree'],
  ['Esc', 'Leave a field, so that these keys work'],
  ['?', 'Show these keys'],
] as const;

export function KeysHelp(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useShortcuts({ '?': () => setOpen(true) });
  return (
    <>
      <button className="quiet" onClick={() => setOpen(true)}>
        Shortcuts
      </button>
      {isOpen && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <dl className="pairs">
            {keys.map(([key, effect]) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{effect}</dd>
              </div>
            ))}
          </dl>
          <form method="dialog" className="actions">
            <button>Close</button>
          </form>
        </Dialog>
      )}
    </>
  );
}
