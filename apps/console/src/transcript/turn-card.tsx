import { memo, type ReactNode, useState } from 'react';
import { useCan } from '../api/scopes.js';
import type { Turn } from '../api/types.js';
import { Message } from '../messages/message.js';
import { useHref } from '../navigation/route.js';
import { count, number } from '../ui/format.js';
import type { Mark } from '../ui/marks.js';
import { ShowMore } from '../ui/show-more.js';
import { Badge } from '../ui/states.js';
import { Time } from '../ui/text.js';
import { UiExtras } from './ui-extras.js';

export type TurnAction = 'Pin' | 'Edit' | 'Redact' | 'Fork';
export type TurnActions = (action: TurnAction, turn: Turn) => void;

interface TurnCardProps {
  readonly turn: Turn;
  readonly isHighlighted: boolean;
  readonly mark: Mark | undefined;
  /** The message that a search found, which is shown however far down the turn it is. */
  readonly hitId?: string;
  readonly actions: TurnActions | undefined;
}

export const TurnCard = memo(function TurnCard(props: TurnCardProps): ReactNode {
  const { turn, isHighlighted, mark, hitId, actions } = props;
  const { messages, editedAtRevision, uiCopies } = turn;
  const href = useHref();
  const canAudit = useCan('audit');
  const [asJson, setAsJson] = useState(false);
  const [first] = messages;
  const tokens = messages.reduce((total, message) => total + message.tokens, 0);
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
        {first && editedAtRevision !== undefined && (
          <p className="facts">
            <Badge tone="plain">edited</Badge>
            <a href={href({ view: 'transcript', turn: turn.turn, at: editedAtRevision - 1 })}>
              earlier version
            </a>
          </p>
        )}
        {first && (
          <span className="turn-actions">
            {actions && <ActionButtons turn={turn} actions={actions} />}
            <button
              className="quiet"
              aria-label={`JSON of turn ${turn.turn}`}
              aria-pressed={asJson}
              onClick={() => setAsJson(!asJson)}
            >
              JSON
            </button>
          </span>
        )}
      </header>
      {!first && <p className="muted">Its messages were redacted, or have expired.</p>}
      <ShowMore
        items={messages}
        first={12}
        reveal={messages.findIndex(({ messageId }) => messageId === hitId)}
      >
        {({ messageId, message, masked, finish, model, receiptId }) => (
          <Message key={messageId} messageId={messageId} message={message} mark={mark} asJson={asJson}>
            {(masked ?? finish ?? model ?? receiptId) !== undefined && (
              <p className="facts">
                {masked && <span>partly redacted</span>}
                {finish && <span>finish: {finish}</span>}
                {model !== undefined && <bdi>{model}</bdi>}
                {receiptId && canAudit && (
                  <a href={href({ view: 'prompts', receipt: receiptId })}>its prompt</a>
                )}
              </p>
            )}
          </Message>
        )}
      </ShowMore>
      <ShowMore items={uiCopies?.messages ?? []} first={4}>
        {(copy, index) => <UiExtras key={index} copy={copy} mark={mark} asJson={asJson} />}
      </ShowMore>
    </article>
  );
});

function ActionButtons({ turn, actions }: { turn: Turn; actions: TurnActions }): ReactNode {
  const [canWrite, canErase] = [useCan('write'), useCan('erase')];
  const button = (
    action: TurnAction,
    text: string = action,
    name = `${action} turn ${turn.turn}`,
  ): ReactNode => (
    <button className="quiet" aria-label={name} onClick={() => actions(action, turn)}>
      {text}
    </button>
  );
  return (
    <>
      {canWrite && button('Pin')}
      {canWrite && button('Edit')}
      {canErase && button('Redact')}
      {canWrite && button('Fork', 'Fork from here', `Fork from here: turn ${turn.turn}`)}
    </>
  );
}
