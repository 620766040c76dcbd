import type { ReactNode } from 'react';
import { overBudgetText, PreviewBasis } from '../prompts/preview-basis.js';
import { useNextPrompt } from '../prompts/use-next-prompt.js';
import { number } from '../ui/format.js';

/** With less of the budget left for the conversation, a pin that fits today is still worth a warning. */
const scantShare = 0.1;
const fixedKinds = new Set(['instructions', 'pin', 'document']);

/** Warns of a pin that would make prompts fail, or crowd out the conversation. It belongs in the form of `usePin`. */
export function PinWarning({ text }: { text: string }): ReactNode {
  const pin = text.trim();
  const { data } = useNextPrompt({ pin }, pin !== '');
  if (!data) return null;
  const { basis, prompt } = data;
  if (!prompt) {
    return (
      <div className="note stack" data-tone="bad" role="alert">
        <p>
          <strong>This pin will not fit the budget, and every later prompt would fail.</strong>{' '}
          {overBudgetText(basis)}
        </p>
        <PreviewBasis basis={basis} />
        <label className="inline">
          <input type="checkbox" name="anyway" /> Pin anyway: I will raise the budget
        </label>
      </div>
    );
  }
  const { parts, tokens, budget } = prompt.receipt;
  const left = parts.reduce(
    (total, part) => total + (fixedKinds.has(part.kind) ? 0 : part.tokens),
    budget - tokens,
  );
  if (left < scantShare * budget) {
    return (
      <p className="note" data-tone="warn" role="status">
        This pin leaves only {number(left)} of the budget’s {number(budget)} tokens for the conversation.
      </p>
    );
  }
  // Another query takes no room from a pin.
  return (
    basis.notReproduced.some((gap) => gap !== 'query' && gap !== 'options') && <PreviewBasis basis={basis} />
  );
}
