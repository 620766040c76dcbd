import { generateId } from 'ai';
import { useCallback, useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { api } from './api.js';
import { Chat } from './chat.jsx';

/** The address holds the chat's id, so that a reload opens the same chat. */
function idInAddress() {
  if (!location.hash) history.replaceState(null, '', `#${generateId()}`);
  return location.hash.slice(1);
}

function App() {
  const [id, setId] = useState(idInAddress);
  const [opened, setOpened] = useState();
  const [list, setList] = useState({ chats: [] });
  const [failure, setFailure] = useState();
  const refresh = useCallback(() => api('GET', '').then(setList, setFailure), []);

  useEffect(() => {
    window.onhashchange = () => setId(idInAddress());
    let isCurrent = true;
    api('GET', `/${id}`).then((chat) => isCurrent && setOpened({ id, ...chat }), setFailure);
    void refresh();
    return () => void (isCurrent = false);
  }, [id, refresh]);

  async function showMore() {
    const { chats, nextCursor } = await api('GET', `?cursor=${list.nextCursor}`);
    setList({ chats: [...list.chats, ...chats], nextCursor });
  }
  async function rename(chat) {
    const title = prompt('Title', chat.title);
    if (title !== null) await api('PATCH', `/${chat.id}`, { title }).then(refresh, setFailure);
  }
  async function remove(chat) {
    if (!confirm(`Delete "${chat.title}"?`)) return;
    await api('DELETE', `/${chat.id}`).then(refresh, setFailure);
    if (chat.id === id) location.hash = '';
  }

  return (
    <>
      <nav aria-label="Chats">
        <h1>useChat with Turnlog</h1>
        <button onClick={() => (location.hash = generateId())}>New chat</button>
        <ul>
          {list.chats.map((chat) => (
            <li key={chat.id}>
              <a href={`#${chat.id}`} aria-current={chat.id === id || undefined}>
                {chat.isBranch && '↳ '}
                {chat.title}
              </a>
              {chat.id === id && (
                <small>
                  <button onClick={() => void rename(chat)}>Rename</button>
                  <button onClick={() => void remove(chat)}>Delete</button>
                </small>
              )}
            </li>
          ))}
        </ul>
        {list.nextCursor && <button onClick={() => void showMore().catch(setFailure)}>Show more</button>}
        {failure && <p role="alert">{failure.message}</p>}
      </nav>
      {opened?.id === id && <Chat key={id} opened={opened} onChange={refresh} onFailure={setFailure} />}
    </>
  );
}

createRoot(document.getElementById('app')).render(<App />);
