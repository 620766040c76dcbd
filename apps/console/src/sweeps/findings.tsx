import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useCan } from '../api/scopes.js';
import { useSession } from '../api/session.js';
import type { Finding, Sweep } from '../api/types.js';
import { hrefOf } from '../navigation/route.js';
import { count, turnRange } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import { Badge, Loaded } from '../ui/states.js';

const problems = { failed: 'repair failed', incomplete: 'repair incomplete', damaged: 'damaged log' };

/** One page at a time, read again every few seconds, since a conversation on it may be repaired or erased. */
export function Findings({ sweep }: { sweep: Sweep }): ReactNode {
  const { client } = useSession();
  const { sweepId, conversations, failed } = sweep;
  const [cursors, setCursors] = useState<string[]>([]);
  const cursor = cursors.at(-1);
  const query = useQuery({
    queryKey: ['findings', sweepId, cursor, conversations + failed],
    queryFn: ({ signal }) => client.listFindings({ sweepId, cursor, limit: 25 }, { signal }),
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
  });
  if (conversations + failed === 0) return null;
  return (
    <section className="stack" aria-labelledby="findings-heading">
      <h2 id="findings-heading">Findings, as they are now</h2>
      <Loaded query={query}>
        {({ findings, nextCursor }) => (
          <>
            <ul className="card findings">
              {findings.map((finding) => (
                <FindingRow key={finding.stream} {...finding} />
              ))}
            </ul>
            <div className="actions">
              {cursor !== undefined && (
                <button onClick={() => setCursors(cursors.slice(0, -1))}>Previous findings</button>
              )}
              {nextCursor !== undefined && (
                <button
                  disabled={query.isPlaceholderData}
                  onClick={() => setCursors([...cursors, nextCursor])}
                >
                  Next findings
                </button>
              )}
            </div>
          </>
        )}
      </Loaded>
    </section>
  );
}

function FindingRow(finding: Finding): ReactNode {
  const { conversationId: conversation, stream, affectedPrompts, receiptIds, repairId, problem } = finding;
  const canReplay = useCan('audit');
  const found = [...finding.summaries, ...finding.dependents];
  return (
    <li>
      <p className="row">
        {conversation === undefined ? (
          <span className="muted">
            {problem === 'damaged' ? 'Stream' : 'A deleted conversation, stream'} <code>{stream}</code>
          </span>
        ) : (
          <a className="clip" href={hrefOf({ conversation, view: 'summaries' })}>
            <bdi>{conversation}</bdi>
          </a>
        )}
        {problem && <Badge tone={problem === 'incomplete' ? 'warn' : 'bad'}>{problems[problem]}</Badge>}
        <span className="facts push">
          {repairId && <a href={hrefOf({ conversation, view: 'why', repair: repairId })}>Its repair</a>}
          {canReplay && receiptIds[0] ? (
            <a
              href={hrefOf({ conversation, view: 'prompts', receipt: receiptIds[0] })}
              title="Open the newest"
            >
              reached {count(affectedPrompts, 'prompt')}
            </a>
          ) : (
            problem !== 'damaged' && <span>reached {count(affectedPrompts, 'prompt')}</span>
          )}
        </span>
      </p>
      <div className="row chips">
        <ShowMore items={found} first={6}>
          {(summary) => (
            <a
              key={summary.summaryId}
              href={hrefOf({
                conversation,
                view: 'summaries',
                summary: summary.summaryId,
                summaryRevision: summary.summaryRevision,
              })}
            >
              {turnRange(summary)}, r{summary.summaryRevision}: {summary.status}
            </a>
          )}
        </ShowMore>
      </div>
    </li>
  );
}
