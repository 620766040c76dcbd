import type { ReactNode } from 'react';
import { strategies, type Strategy } from '#contracts';
import type { Receipt } from '../api/types.js';
import { amendRoute, useRoute } from '../navigation/route.js';
import { fieldOf, submitting } from '../ui/form.js';
import { number } from '../ui/format.js';
import { Badge, Failure, Loaded, Loading } from '../ui/states.js';
import { BudgetBar } from './budget-bar.js';
import { holdsPhrase, messagesOf, PromptBody } from './prompt-body.js';
import { type PromptChoices, useNextPrompt } from './use-next-prompt.js';

const explanations: Record<Strategy, string> = {
  trim: 'Cuts the oldest turns once the budget overflows.',
  window: 'Only the last few turns that fit.',
  summary: 'Everything while it fits, then summaries.',
  hybrid: 'Summaries, then every later turn verbatim.',
};

/** The next prompt under each strategy, side by side. */
export function Strategies({ usual }: { usual: PromptChoices }): ReactNode {
  const { budget = usual.budget, strategy = usual.strategy, text } = useRoute();
  const choices = { ...usual, budget };
  const chosen = useNextPrompt({ ...choices, strategy });
  const compare = submitting((form) =>
    amendRoute({ budget: Number(fieldOf(form, 'budget')), text: fieldOf(form, 'text').trim() }),
  );
  return (
    <>
      <form className="row" onSubmit={compare}>
        <h2>The next prompt</h2>
        <label className="inline push">
          Budget
          <input name="budget" type="number" min={1} required defaultValue={budget} />
        </label>
        <input
          name="text"
          aria-label="A phrase to look for"
          placeholder="A phrase to look for"
          defaultValue={text}
        />
        <button>Compare</button>
      </form>
      <div className="strategies">
        {strategies.map((name) => (
          <StrategyCard
            key={name}
            choices={choices}
            strategy={name}
            isChosen={name === strategy}
            phrase={text}
          />
        ))}
      </div>
      {!chosen.error && (
        <Loaded query={chosen}>{(prompt) => <PromptBody prompt={prompt} mark={text} />}</Loaded>
      )}
    </>
  );
}

interface StrategyCardProps {
  readonly choices: PromptChoices;
  readonly strategy: Strategy;
  readonly isChosen: boolean;
  readonly phrase: string | undefined;
}

function StrategyCard({ choices, strategy, isChosen, phrase }: StrategyCardProps): ReactNode {
  const { data: prompt, error, isPending } = useNextPrompt({ ...choices, strategy });
  const holds = prompt && phrase && messagesOf(prompt).some((message) => holdsPhrase(message, phrase));
  return (
    <section className="card strategy" aria-label={strategy} data-chosen={isChosen}>
      <div className="row">
        <button aria-pressed={isChosen} onClick={() => amendRoute({ strategy })}>
          {strategy}
        </button>
        {typeof holds === 'boolean' && (
          <Badge tone={holds ? 'good' : 'bad'}>{holds ? 'has it' : 'lacks it'}</Badge>
        )}
      </div>
      <p className="muted">{explanations[strategy]}</p>
      {error && <Failure error={error} />}
      {isPending && <Loading />}
      {prompt && !error && (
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
