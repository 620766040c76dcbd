import type { ReactNode } from 'react';
import type { Memory } from '../api/types.js';
import { useUserCommand } from '../api/user.js';
import { CommandForm, Dialog } from '../ui/dialog.js';
import { fieldOf } from '../ui/form.js';
import { Text } from '../ui/text.js';

interface DialogProps {
  readonly userId: string;
  readonly onClose: () => void;
}

interface AssertDialogProps extends DialogProps {
  /** The words to start from. */
  readonly text?: string;
  /** The conversation that they come from. */
  readonly saidIn?: string;
}

export function AssertDialog({ userId, text, saidIn, onClose }: AssertDialogProps): ReactNode {
  const add = useUserCommand(userId, (client, form: FormData) =>
    client.addMemory({
      userId,
      text: fieldOf(form, 'text').trim(),
      conversationId: form.has('quote') ? saidIn : undefined,
    }),
  );
  return (
    <Dialog title="Add a memory" onClose={onClose}>
      <CommandForm command={add} verb="Remember it">
        <p className="muted">
          It is offered to the prompts of each of this user’s conversations that shares memories.
        </p>
        <label>
          Memory
          <textarea
            name="text"
            required
            dir="auto"
            defaultValue={text}
            placeholder="Is allergic to peanuts."
          />
        </label>
        {saidIn !== undefined && (
          <label className="inline">
            <input name="quote" type="checkbox" defaultChecked />
            <span>
              The user said exactly this in <bdi>{saidIn}</bdi>. Drop the memory if that message is edited or
              erased.
            </span>
          </label>
        )}
      </CommandForm>
    </Dialog>
  );
}

export function CorrectDialog({ userId, memory, onClose }: DialogProps & { memory: Memory }): ReactNode {
  const correct = useUserCommand(userId, (client, form: FormData) =>
    client.addMemory({ userId, text: fieldOf(form, 'text').trim(), supersedes: memory.memoryId }),
  );
  return (
    <Dialog title="Correct a memory" onClose={onClose}>
      <CommandForm command={correct} verb="Save the correction">
        <p className="muted">The correction is a new memory. The old one stays in the list, as superseded.</p>
        <label>
          What is true now
          <textarea name="text" required dir="auto" defaultValue={memory.text} />
        </label>
      </CommandForm>
    </Dialog>
  );
}

export function ForgetDialog({ userId, memory, onClose }: DialogProps & { memory: Memory }): ReactNode {
  const forget = useUserCommand(userId, (client, _form: FormData) =>
    client.forgetMemory({ userId, memoryId: memory.memoryId }),
  );
  return (
    <Dialog title="Forget this memory?" onClose={onClose}>
      <CommandForm command={forget} verb="Forget it" isDestructive>
        <div className="note" data-tone="plain">
          <Text text={memory.text} />
        </div>
        <p className="muted">
          {memory.conversationId === undefined
            ? 'It leaves this list and later prompts.'
            : 'It leaves this list and the later prompts of other conversations. The message that said it stays.'}{' '}
          To erase the words themselves, redact them.
        </p>
      </CommandForm>
    </Dialog>
  );
}
