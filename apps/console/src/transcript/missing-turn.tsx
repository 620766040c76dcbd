import type { ReactNode } from 'react';
import { useChat, useChatQuery } from '../api/chat.js';
import { useHref } from '../navigation/route.js';
import { number } from '../ui/format.js';

type Standing = 'stands' | 'retracted' | 'later' | 'never';

/** Says why the turn that was asked for is not in the transcript. It is nothing where that turn is there. */
export function MissingTurn({ turn, lastTurn }: { turn: number; lastTurn: number }): ReactNode {
  const { atRevision } = useChat();
  const href = useHref();
  const { data: standing } = useChatQuery(
    ['standing', turn, atRevision],
    async (api, options): Promise<Standing> => {
      const request = { from: turn, to: turn, maxMessages: 1 };
      const shown = await api.listTurns({ ...request, atRevision }, options);
      if (shown.turns.length > 0) return 'stands';
      if (turn <= shown.highestTurn) return 'retracted';
      const now = atRevision === undefined ? shown : await api.listTurns(request, options);
      return turn <= now.highestTurn ? 'later' : 'never';
    },
  );
  if (standing === undefined || standing === 'stands') return null;
  const name = `Turn ${number(turn)}`;
  return (
    <p className="banner" role="status">
      {standing === 'retracted' &&
        `${name} was retracted${atRevision === undefined ? '' : ' by this revision'}.`}
      {standing === 'never' && `${name} does not exist.`}
      {standing === 'later' && (
        <>
          {name} came after this revision. <a href={href({ turn, at: undefined })}>Go to it now</a>.
        </>
      )}
      {turn > lastTurn &&
        lastTurn > 0 &&
        ` The last turn${atRevision === undefined ? '' : ' here'} is ${number(lastTurn)}.`}
    </p>
  );
}
