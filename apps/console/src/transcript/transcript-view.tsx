import { type ReactNode, useCallback, useRef, useState } from 'react';
import { useChat } from '../api/chat.js';
import { useCan } from '../api/scopes.js';
import { useShownConversation } from '../api/shown-conversation.js';
import type { Turn } from '../api/types.js';
import { ForkDialog } from '../forks/fork-dialog.js';
import { Message } from '../messages/message.js';
import { amendRoute, useRoute } from '../navigation/route.js';
import { useShortcuts } from '../navigation/shortcuts.js';
import { PinDialog } from '../pins/pin-dialog.js';
import { useSearchKey } from '../redaction/clear-searches.js';
import { RedactDialog } from '../redaction/redact-dialog.js';
import { fieldOf, submitting } from '../ui/form.js';
import { number } from '../ui/format.js';
import { Empty, Loaded } from '../ui/states.js';
import { useDebounced } from '../ui/use-debounced.js';
import { EditDialog } from './edit-dialog.js';
import { MissingTurn } from './missing-turn.js';
import { SearchHits } from './search-hits.js';
import type { TurnAction } from './turn-card.js';
import { TurnScroller } from './turn-scroller.js';
import { useLastTurn } from './use-last-turn.js';
import { useReaderPlace } from './use-reader-place.js';
import { useSearch } from './use-search.js';

type Opened = { action: TurnAction; turn: Turn } | { action: 'Redact'; turn?: undefined };

/** Up to this many turns, the scroll bar spans the whole conversation and no slider is needed. */
const scrubberFromTurns = 50;

export function TranscriptView(): ReactNode {
  const { atRevision } = useChat();
  const canErase = useCan('erase');
  const search = useSearch();
  const { turn, text } = useRoute();
  const lastTurn = useLastTurn();
  const searchKey = useSearchKey();
  const [opened, setOpened] = useState<Opened>();
  const open = useCallback((action: TurnAction, chosen: Turn) => setOpened({ action, turn: chosen }), []);
  const close = (): void => setOpened(undefined);

  const place = useReaderPlace();
  const { jump } = place;
  const [position, setPosition] = useState<number>();
  const turnInput = useRef<HTMLInputElement>(null);
  useShortcuts({ g: () => turnInput.current?.select() });
  const isNow = atRevision === undefined;

  return (
    <div className="view">
      <div className="toolbar">
        <form
          role="search"
          onSubmit={submitting((form) => amendRoute({ text: fieldOf(form, 'text').trim() }))}
        >
          <input
            key={`${searchKey} ${text}`}
            name="text"
            type="search"
            aria-label="Search the turns"
            placeholder="Search the turns"
            defaultValue={text}
          />
        </form>
        <form onSubmit={submitting((form) => jump(Number(fieldOf(form, 'turn'))))}>
          <input
            ref={turnInput}
            name="turn"
            type="number"
            min={1}
            max={Number.MAX_SAFE_INTEGER}
            required
            aria-label="Go to turn"
            placeholder="Go to turn"
          />
        </form>
        <button onClick={() => jump(1)}>First</button>
        <button onClick={() => jump(undefined)}>Latest</button>
        {isNow && canErase && (
          <button className="push" onClick={() => setOpened({ action: 'Redact' })}>
            Redact a text…
          </button>
        )}
      </div>
      <Instructions />
      {turn !== undefined && lastTurn.data !== undefined && (
        <MissingTurn turn={turn} lastTurn={lastTurn.data} />
      )}
      <div className="transcript">
        {text?.trim() && <SearchHits text={text} search={search} onChoose={jump} />}
        <Loaded query={lastTurn}>
          {(last) =>
            last === 0 ? (
              <Empty title="No turns">
                {isNow
                  ? 'Messages appear here as your app appends them.'
                  : 'Nothing had been said at this revision.'}
              </Empty>
            ) : (
              <>
                <TurnScroller
                  key={`${atRevision} ${place.request}`}
                  label="Turns"
                  range={{ firstTurn: 1, lastTurn: last }}
                  start={turn}
                  place={place}
                  highlighted={search.chosen?.turn ?? turn}
                  mark={search.mark}
                  hitId={search.chosen?.messageId}
                  actions={isNow ? open : undefined}
                  onPosition={setPosition}
                />
                {last > scrubberFromTurns && (
                  <Scrubber turn={position ?? turn ?? last} lastTurn={last} onJump={jump} />
                )}
              </>
            )
          }
        </Loaded>
      </div>
      {opened?.action === 'Pin' && <PinDialog turn={opened.turn} onClose={close} />}
      {opened?.action === 'Edit' && <EditDialog turn={opened.turn} onClose={close} />}
      {opened?.action === 'Fork' && <ForkDialog turn={opened.turn.turn} onClose={close} />}
      {opened?.action === 'Redact' && <RedactDialog turn={opened.turn?.turn} onClose={close} />}
    </div>
  );
}

function Instructions(): ReactNode {
  const instructions = useShownConversation()?.instructions;
  // They stay open while those of another revision are read.
  const [isOpen, setOpen] = useState(false);
  if (instructions === undefined) return null;
  return (
    <details
      className="instructions"
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>Instructions</summary>
      <div tabIndex={0}>
        <Message message={{ role: 'system', content: instructions }} />
      </div>
    </details>
  );
}

function Scrubber(props: { turn: number; lastTurn: number; onJump: (turn: number) => void }): ReactNode {
  const [turn, slide] = useDebounced(props.turn, props.onJump);
  return (
    <div className="scrubber">
      <span aria-hidden>{number(turn)}</span>
      <input
        type="range"
        aria-label="Turn"
        aria-orientation="vertical"
        min={1}
        max={props.lastTurn}
        value={turn}
        onChange={({ target }) => slide(target.valueAsNumber)}
      />
      <span aria-hidden>{number(props.lastTurn)}</span>
    </div>
  );
}
