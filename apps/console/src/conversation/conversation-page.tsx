import './conversation.css';
import { type ComponentType, type ReactNode, useMemo } from 'react';
import { hasErrorCode } from '#contracts';
import { ChatContext } from '../api/chat.js';
import { useSession } from '../api/session.js';
import { LogView } from '../log/log-view.js';
import { hrefOf, navigate, useRoute, type View, views } from '../navigation/route.js';
import { useShortcuts } from '../navigation/shortcuts.js';
import { PinsView } from '../pins/pins-view.js';
import { PromptsView } from '../prompts/prompts-view.js';
import { ErasureWatch } from '../redaction/erasure-watch.js';
import { SummariesView } from '../summaries/summaries-view.js';
import { TranscriptView } from '../transcript/transcript-view.js';
import { ErrorBoundary } from '../ui/error-boundary.js';
import { Failure, Loading } from '../ui/states.js';
import { SummarizerFailures } from '../why/summarizer-failures.js';
import { WhyView } from '../why/why-view.js';
import { Heading } from './heading.js';
import { MissingConversation } from './missing-conversation.js';
import { RevisionBar } from './revision-bar.js';
import { useLiveConversation } from './use-live-conversation.js';
import { useViewRoutes } from './use-view-routes.js';

const tabs: Record<View, { label: string; Body: ComponentType; hasPast: boolean }> = {
  transcript: { label: 'Transcript', Body: TranscriptView, hasPast: true },
  why: { label: 'Why did it forget?', Body: WhyView, hasPast: false },
  summaries: { label: 'Summaries', Body: SummariesView, hasPast: true },
  prompts: { label: 'Prompts', Body: PromptsView, hasPast: false },
  pins: { label: 'Pins', Body: PinsView, hasPast: true },
  log: { label: 'Log', Body: LogView, hasPast: true },
};

export function ConversationPage({ conversationId }: { conversationId: string }): ReactNode {
  const { client } = useSession();
  const { view = 'transcript', at } = useRoute();
  const api = useMemo(() => client.conversation(conversationId), [client, conversationId]);
  const live = useLiveConversation(api);
  const conversation = live.data;
  const { Body, hasPast } = tabs[view];
  const atRevision = hasPast && at !== undefined && at < (conversation?.revision ?? 0) ? at : undefined;
  const chat = useMemo(
    () => conversation && { api, conversation, atRevision },
    [api, conversation, atRevision],
  );

  const routeTo = useViewRoutes();
  useShortcuts(Object.fromEntries(views.map((next, index) => [index + 1, () => navigate(routeTo(next))])));

  if (hasErrorCode(live.error, 'not_found')) return <MissingConversation conversationId={conversationId} />;
  if (!chat) return live.error ? <Failure error={live.error} onRetry={live.refetch} /> : <Loading />;
  return (
    <ChatContext value={chat}>
      <header className="chat-header">
        <Heading />
        <nav className="tabs" aria-label="Views">
          {views.map((name) => (
            <a key={name} href={hrefOf(routeTo(name))} aria-current={name === view ? 'page' : undefined}>
              {tabs[name].label}
            </a>
          ))}
        </nav>
      </header>
      {live.error && (
        <p className="banner" role="alert">
          This page may be out of date. {live.error.message}
        </p>
      )}
      {atRevision === undefined && <SummarizerFailures />}
      <ErasureWatch />
      <ErrorBoundary key={view}>
        <Body />
      </ErrorBoundary>
      {hasPast && <RevisionBar />}
    </ChatContext>
  );
}
