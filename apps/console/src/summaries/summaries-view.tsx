import './summaries.css';
import type { ReactNode } from 'react';
import { useCommand, useChat } from '../api/chat.js';
import { useCan } from '../api/scopes.js';
import { useRoute } from '../navigation/route.js';
import { TurnScroller } from '../transcript/turn-scroller.js';
import { useLastTurn } from '../transcript/use-last-turn.js';
import { count } from '../ui/format.js';
import { Empty, Failure, Loaded } from '../ui/states.js';
import { SpanMessages } from './span-messages.js';
import { SummaryDetail } from './summary-detail.js';
import { SummaryTrees } from './summary-trees.js';
import { useSummaries } from './use-summaries.js';

export function SummariesView(): ReactNode {
  const { atRevision } = useChat();
  const { summary: selectedId } = useRoute();
  const summaries = useSummaries();
  const lastTurn = useLastTurn().data ?? 0;

  return (
    <div className="view summaries">
      <Loaded query={summaries} label="Loading the summaries">
        {(all) => {
          if (all.length === 0) return <NoSummaries />;
          const selected = all.find(({ summaryId }) => summaryId === selectedId);
          return (
            <>
              <SummaryTrees summaries={all} selected={selected} lastTurn={lastTurn} />
              {!selected && (
                <Empty
                  title={selectedId === undefined ? 'Choose a summary' : 'No such summary at this revision'}
                >
                  A leaf reads turns, a span reads part of a long turn, and a roll-up reads the summaries
                  under it. Choose one to read it beside its sources.
                </Empty>
              )}
              {selected && !summaries.isPlaceholderData && (
                <div key={`${selected.summaryId} ${atRevision}`} className="summary-panes">
                  <SummaryDetail summary={selected} all={all} />
                  {selected.firstMessageId === undefined ? (
                    <TurnScroller label="Source turns" range={selected} start={selected.firstTurn} />
                  ) : (
                    <SpanMessages summary={selected} />
                  )}
                </div>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function NoSummaries(): ReactNode {
  const { conversation, atRevision } = useChat();
  const { leafTurns, leafTokens, keepTurns } = conversation.settings;
  const compact = useCommand((api, _input: void) => api.compact({ wait: true }));
  const canWrite = useCan('write');
  if (atRevision !== undefined)
    return <Empty title="No summaries yet">None had been made at this revision.</Empty>;
  return (
    <Empty title="No summaries yet">
      A leaf closes at {count(leafTurns, 'turn')} or {count(leafTokens, 'token')}, and the last{' '}
      {count(keepTurns, 'turn')} stay as they are.
      {canWrite && (
        <button disabled={compact.isPending} onClick={() => compact.mutate()}>
          Summarize what is due
        </button>
      )}
      {compact.data?.summaries.length === 0 && <span role="status">Nothing was summarized.</span>}
      {compact.error && <Failure error={compact.error} />}
    </Empty>
  );
}
