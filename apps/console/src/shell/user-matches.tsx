import type { ReactNode } from 'react';
import { hrefOf, useRoute } from '../navigation/route.js';

const maxShown = 5;

/** The users that a search found. A user may have memories and no conversation, so the text is offered as an id too. */
export function UserMatches({ users, text }: { users: readonly string[]; text: string }): ReactNode {
  const { user: openUser } = useRoute();
  return (
    <ul className="choices" aria-label="Users">
      {(users.length > 0 ? users.slice(0, maxShown) : [text]).map((user) => (
        <li key={user}>
          <a href={hrefOf({ user })} aria-current={user === openUser || undefined}>
            <span className="clip">
              <span className="muted">{users.length > 0 ? 'User' : 'Open as a user:'}</span> <bdi>{user}</bdi>
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}
