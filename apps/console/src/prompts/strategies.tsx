import { type ReactNode, useState } from 'react';
import { budgetSchema, strategies, type Strategy } from '#contracts';
import type { Receipt } from '../api/types.js';
import { amendRoute, useRoute } from '../navigation/route.js';
import { fieldOf, submitting } from '../ui/form.js';
import { number } from '../ui/format.js';
import { Badge, Failure, Loaded, Loading } from '../ui/states.js';
import { BudgetBar } from './budget-bar.js';
import { overBudgetText, PreviewBasis } from './preview-basis.js';
import { PromptBody, promptHolds } from './prompt-body.js';
import { type Preview, useNextPrompt } from './use-next-prompt.js';

const explanations: Record<Strategy, string> = {
  trim: 'Cuts the oldest turns once the budget overflows.',
  window: 'Only the last few turns that fit.',
  summary: 'Everything while it fits, then summaries.',
  hybrid: 'Summaries, then every later turn verbatim.',
};

/** The next prompt under each strategy, side by side. */
export function Strategies({ usual }: { usual: Preview['basis'] }): ReactNode {
  const { budget = usual.budget, strategy = usual.strategy, text } = useRoute();
  const chosen = useNextPrompt({ budget, strategy });
  const compare = submitting((form) =>
    amendRoute({ budget: Number(fieldOf(form, 'budget')), text: fieldOf(form, 'text').trim() }),
  );
  return (
    <>
      <form className="row" onSubmit={compare}>
        <h2>The next prompt</h2>
        <BudgetField usual={usual.budget} />
        <input
          key={text}
          name="text"
          aria-label="A phrase to look for"
          placeholder="A phrase to look for"
          defaultValue={text}
        />
        <button>Compare</button>
      </form>
      <PreviewBasis basis={chosen.data?.basis ?? usual} />
      <div className="strategies">
        {strategies.map((name) => (
          <StrategyCard
            key={name}
            budget={budget}
            strategy={name}
            isChosen={name === strategy}
            phrase={text}
          />
        ))}
      </div>
      {!chosen.error && (
        <Loaded query={chosen}>{({ prompt }) => prompt && <PromptBody prompt={prompt} mark={text} />}</Loaded>
      )}
    </>
  );
}

/** The cards follow what is typed, and the field follows the route. What is no budget goes once the field is left. */
function BudgetField({ usual }: { usual: number }): ReactNode {
  const { budget = usual } = useRoute();
  const [draft, setDraft] = useState<string>();
  const isBudget = (typed: string): boolean => budgetSchema.safeParse(Number(typed)).success;
  const showsDraft = draft !== undefined && (!isBudget(draft) || Number(draft) === budget);
  const change = (typed: string): void => {
    if (isBudget(typed)) amendRoute({ budget: Number(typed) });
    setDraft(typed);
  };
  return (
    <>
      <label className="inline push">
        Budget
        <input
          name="budget"
          type="number"
          min={1}
          required
          value={showsDraft ? draft : budget}
          onChange={({ target }) => change(target.value)}
          onBlur={() => setDraft(undefined)}
        />
      </label>
      {draft && !isBudget(draft) && (
        <span className="muted" role="status">
          Not a valid budget. The cards use {number(budget)}.
        </span>
      )}
    </>
  );
}

interface StrategyCardProps {
  readonly budget: number;
  readonly strategy: Strategy;
  readonly isChosen: boolean;
  readonly phrase: string | undefined;
}

function StrategyCard({ budget, strategy, isChosen, phrase }: StrategyCardProps): ReactNode {
  const { data, error, isPending } = useNextPrompt({ budget, strategy });
  const { basis, prompt } = (error ? undefined : data) ?? {};
  const holds = prompt && phrase && promptHolds(prompt, phrase);
  const heldTone = basis?.notReproduced.length === 0 ? 'good' : 'plain';
  return (
    <section className="card strategy" aria-label={strategy} data-chosen={isChosen}>
      <div className="row">
        <button aria-pressed={isChosen} onClick={() => amendRoute({ strategy })}>
          {strategy}
        </button>
        {typeof holds === 'boolean' && (
          <Badge tone={holds ? heldTone : 'bad'}>{holds ? 'has it' : 'lacks it'}</Badge>
        )}
      </div>
      <p className="muted">{explanations[strategy]}</p>
      {error && <Failure error={error} />}
      {isPending && <Loading />}
      {basis && !prompt && (
        <p className="note" data-tone="bad">
          <strong>Budget too small.</strong> {overBudgetText(basis)}
        </p>
      )}
      {prompt && (
        <>
          <Coverage receipt={prompt.receipt} />
          <BudgetBar receipt={prompt.receipt} />
        </>
      )}
    </section>
  );
}

function Coverage({ receipt: { parts } }: { receipt: Receipt }): ReactNode {
  // A part with message ids lies inside a turn that another part counts.
  const turnsOf = (kind: string): number =>
    parts
      .filter((part) => part.kind === kind && part.firstMessageId === undefined)
      .reduce((total, { firstTurn = 1, lastTurn = 0 }) => total + lastTurn - firstTurn + 1, 0);
  const kinds = { turns: 'Turns verbatim', summary: 'Turns summarized', omitted: 'Turns omitted' };
  return (
    <dl className="coverage">
      {Object.entries(kinds).map(([kind, name]) => (
        <div key={kind}>
          <dt>{name}</dt>
          <dd>{number(turnsOf(kind))}</dd>
        </div>
      ))}
    </dl>
  );
}
