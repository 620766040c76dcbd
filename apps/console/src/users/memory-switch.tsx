import './users.css';
import { type ReactNode, useState } from 'react';
import { conversationKey } from '../api/chat.js';
import { useCan } from '../api/scopes.js';
import { queryClient } from '../api/session.js';
import type { Conversation } from '../api/types.js';
import { useUserCommand } from '../api/user.js';
import { Failure } from '../ui/states.js';

/** Sets a conversation's `userMemory`. The caller gives `userId`, because without a user the setting does nothing. */
export function MemorySwitch(props: { conversation: Conversation; userId: string }): ReactNode {
  const { conversationId, settings } = props.conversation;
  const [chosen, setChosen] = useState<boolean>();
  const change = useUserCommand(props.userId, async (client, userMemory: boolean) => {
    // A PUT would create the conversation anew, if it had been deleted since it was listed.
    await client.getConversation({ conversationId });
    await client.putConversation({ conversationId, settings: { userMemory } });
    await queryClient.invalidateQueries({ queryKey: conversationKey(conversationId) });
  });
  if (!useCan('write'))
    return <p className="facts">{settings.userMemory ? 'Shares memories' : 'Does not share memories'}</p>;
  const choose = (isOn: boolean): void => {
    if (chosen !== undefined) return;
    setChosen(isOn);
    change.mutate(isOn, { onSettled: () => setChosen(undefined) });
  };
  return (
    <>
      <label className="inline memory-switch">
        <input
          type="checkbox"
          role="switch"
          aria-label={`Share memories: ${conversationId}`}
          checked={chosen ?? settings.userMemory}
          onChange={({ target }) => choose(target.checked)}
        />
        Share memories
      </label>
      {change.error && <Failure error={change.error} />}
    </>
  );
}
