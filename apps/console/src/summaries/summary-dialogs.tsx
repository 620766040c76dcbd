import { type ReactNode, useState } from 'react';
import { useCommand } from '../api/chat.js';
import { useSendOnce } from '../api/idempotency.js';
import type { Summary } from '../api/types.js';
import { navigate } from '../navigation/route.js';
import { CommandForm, Dialog } from '../ui/dialog.js';
import { fieldOf, linesOf } from '../ui/form.js';
import { historyRange } from '../ui/format.js';

interface SummaryDialogProps {
  readonly summary: Summary;
  readonly onClose: () => void;
}

export function RepairDialog({ summary, onClose }: SummaryDialogProps): ReactNode {
  const [{ conversationId, summaryId, summaryRevision }] = useState(summary);
  const sendOnce = useSendOnce();
  const repair = useCommand((api, form: FormData) => {
    const asked = {
      summaryId,
      expectedSummaryRevision: summaryRevision,
      reason: fieldOf(form, 'reason'),
      mustInclude: linesOf(form, 'mustInclude'),
      mustNotInclude: linesOf(form, 'mustNotInclude'),
      text: fieldOf(form, 'text').trim() || undefined,
      keepChecks: form.has('keepChecks'),
    };
    return sendOnce(asked, (request) => api.repairSummary(request));
  });
  return (
    <Dialog title={`Repair the summary of ${historyRange(summary)}`} onClose={onClose}>
      <CommandForm
        command={repair}
        verb="Start the repair"
        onDone={({ repairId }) => navigate({ conversation: conversationId, view: 'why', repair: repairId })}
      >
        <p className="muted">It is rebuilt from its sources, and then all that was built on it.</p>
        <label>
          Reason
          <input name="reason" required />
        </label>
        <label>
          Must include: exact quotes from the source turns, one a line
          <textarea name="mustInclude" dir="auto" />
        </label>
        <label>
          Must not include: one phrase a line
          <textarea name="mustNotInclude" dir="auto" />
        </label>
        <label>
          Your own text, instead of the summarizer’s (optional)
          <textarea name="text" dir="auto" />
        </label>
        <label className="inline">
          <input type="checkbox" name="keepChecks" defaultChecked /> Keep the checks of its earlier repairs,
          failed ones too
        </label>
      </CommandForm>
    </Dialog>
  );
}

export function InvalidateDialog({ summary, onClose }: SummaryDialogProps): ReactNode {
  // As it was when the dialog opened, since the page behind the dialog follows the conversation.
  const [{ summaryId, summaryRevision: expectedSummaryRevision }] = useState(summary);
  const sendOnce = useSendOnce();
  const invalidate = useCommand((api, form: FormData) =>
    sendOnce({ summaryId, expectedSummaryRevision, reason: fieldOf(form, 'reason') }, (request) =>
      api.invalidateSummary(request),
    ),
  );
  return (
    <Dialog title={`Invalidate the summary of ${historyRange(summary)}`} onClose={onClose}>
      <CommandForm command={invalidate} verb="Invalidate" isDestructive>
        <p className="muted">It and its dependents stay out of prompts until you repair them.</p>
        <label>
          Reason
          <input name="reason" required />
        </label>
      </CommandForm>
    </Dialog>
  );
}
