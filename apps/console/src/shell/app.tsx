import './shell.css';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { signOut, useSession } from '../api/session.js';
import { ConversationPage } from '../conversation/conversation-page.js';
import { hrefOf, useRoute } from '../navigation/route.js';
import { OverviewPage } from '../overview/overview-page.js';
import { useSearchKey } from '../redaction/clear-searches.js';
import { SweepPage } from '../sweeps/sweep-page.js';
import { UserPage } from '../users/user-page.js';
import { ConversationList } from './conversation-list.js';
import { KeysHelp } from './keys-help.js';
import logo from './logo.svg';
import { ThemeChoice } from './theme-choice.js';

export function App(): ReactNode {
  const { hasKey } = useSession();
  const { conversation, user, sweep, list } = useRoute();
  const isOverview = (conversation ?? user ?? sweep) === undefined;
  const showsList = isOverview && list !== undefined;
  const searchKey = useSearchKey();
  const main = useRef<HTMLElement>(null);
  const leaveField = ({ key, target }: KeyboardEvent): void => {
    if (key === 'Escape' && (target as Element).matches('input:not(dialog *)')) main.current?.focus();
  };
  return (
    <div className="shell" data-open={!showsList} onKeyDown={leaveField}>
      <aside className="sidebar" aria-label="Conversations">
        <button className="unseen" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <nav className="places" aria-label="Console">
          <a className="brand" href="#">
            <img src={logo} alt="" /> Turnlog
          </a>
          <a href="#" aria-current={(isOverview && !showsList) || undefined}>
            Overview
          </a>
          <a
            className="to-list"
            href={hrefOf({ list: 'conversations' })}
            aria-current={showsList || undefined}
          >
            Conversations
          </a>
        </nav>
        <ConversationList key={searchKey} />
        <div className="sidebar-foot">
          <ThemeChoice />
          <KeysHelp />
          {hasKey && (
            <button className="quiet" onClick={signOut}>
              Sign out
            </button>
          )}
        </div>
      </aside>
      <main ref={main} tabIndex={-1}>
        {conversation !== undefined ? (
          <ConversationPage key={conversation} conversationId={conversation} />
        ) : user !== undefined ? (
          <UserPage key={user} userId={user} />
        ) : sweep !== undefined ? (
          <SweepPage sweepId={sweep} />
        ) : (
          <OverviewPage />
        )}
      </main>
    </div>
  );
}
