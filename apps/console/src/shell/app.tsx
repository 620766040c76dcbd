import './shell.css';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { signOut, useSession } from '../api/session.js';
import { ConversationPage } from '../conversation/conversation-page.js';
import { useRoute } from '../navigation/route.js';
import { useSearchKey } from '../redaction/clear-searches.js';
import { Empty } from '../ui/states.js';
import { UserPage } from '../users/user-page.js';
import { ConversationList } from './conversation-list.js';
import { KeysHelp } from './keys-help.js';
import logo from './logo.svg';
import { ThemeChoice } from './theme-choice.js';

export function App(): ReactNode {
  const { hasKey } = useSession();
  const { conversation, user } = useRoute();
  const searchKey = useSearchKey();
  const main = useRef<HTMLElement>(null);
  const leaveField = ({ key, target }: KeyboardEvent): void => {
    if (key === 'Escape' && (target as Element).matches('input:not(dialog *)')) main.current?.focus();
  };
  return (
    <div className="shell" data-open={(conversation ?? user) !== undefined} onKeyDown={leaveField}>
      <aside className="sidebar" aria-label="Conversations">
        <button className="unseen" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <a className="brand" href="#">
          <img src={logo} alt="" /> Turnlog
        </a>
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
        ) : (
          <Empty title="Why did it forget?" level={1}>
            Choose a conversation and type a phrase that the model should have known. You will see the turn
            that said it, the summary that dropped it, and a button that repairs it.
          </Empty>
        )}
      </main>
    </div>
  );
}
