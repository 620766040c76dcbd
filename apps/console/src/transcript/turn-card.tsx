import { memo, type ReactNode } from 'react';
import type { Turn } from '../api/types.js';
import { Message } from '../messages/message.js';
import { useHref } from '../navigation/route.js';
import { count, number } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import { Badge } from '../ui/states.js';
import { Time } from '../ui/text.js';

export type TurnAction = 'Pin' | 'Edit' | 'Redact' | 'Fork';
export type TurnActions = (action: TurnAction, turn: Turn) => void;

interface TurnCardProps {
  readonly turn: Turn;
  readonly isHighlighted: boolean;
  readonly mark: string | undefined;
  readonly actions: TurnActions | undefined;
}

export const TurnCard = memo(function TurnCard(props: TurnCardProps): ReactNode {
  const { turn, isHighlighted, mark, actions } = props;
  const href = useHref();
  const [first] = turn.messages;
  const tokens = turn.messages.reduce((total, message) => total + message.tokens, 0);
  return (
    <article className="turn" data-turn={turn.turn} data-highlighted={isHighlighted}>
      <header className="row">
        <a className="turn-number" href={href({ view: 'transcript', turn: turn.turn })}>
          Turn {number(turn.turn)}
        </a>
        {first && (
          <p className="facts">
            <Time at={first.sentAt} />
            <span>{count(tokens, 'token')}</span>
          </p>
        )}
        {turn.erased && <Badge tone="warn">erased</Badge>}
        {actions && first && (
          <span className="turn-actions">
            {(['Pin', 'Edit', 'Redact'] as const).map((action) => (
              <button
                key={action}
                className="quiet"
                aria-label={`${action} turn ${turn.turn}`}
                onClick={() => actions(action, turn)}
              >
                {action}
              </button>
            ))}
            <button
              className="quiet"
              aria-label={`Fork from here: turn ${turn.turn}`}
              onClick={() => actions('Fork', turn)}
            >
              Fork from here
            </button>
          </span>
        )}
      </header>
      {!first && <p className="muted">Its messages were redacted, or have expired.</p>}
      <ShowMore items={turn.messages} first={12}>
        {({ messageId, message, masked, finish, model, receiptId }) => (
          <Message key={messageId} message={message} mark={mark}>
            {(masked ?? finish ?? model ?? receiptId) !== undefined && (
              <p className="facts">
                {masked && <span>partly redacted</span>}
                {finish && <span>finish: {finish}</span>}
                {model !== undefined && <bdi>{model}</bdi>}
                {receiptId && <a href={href({ view: 'prompts', receipt: receiptId })}>its prompt</a>}
              </p>
            )}
          </Message>
        )}
      </ShowMore>
    </article>
  );
});
