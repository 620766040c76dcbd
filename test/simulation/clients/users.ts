import type { Version } from '../model/version.js';
import type { World } from '../world/world.js';
import type { Action, Request } from './request.js';

export const userIds = ['ann', 'bob'] as const;

/** The conversation's user, or one for it to get. Most get the same one, so that there is something to share. */
export function userOf({ conditions, random }: World, seen: Version) {
  if (seen.userId !== undefined) return seen.userId;
  return conditions.hasUsers ? userIds[random.oneOf(0, 0, 0, 0, 1)] : `owner of ${seen.chat.conversationId}`;
}

/** `null` takes the user or the setting away. */
export function changeProfile({
  userId,
  userMemory,
}: {
  userId?: string | null;
  userMemory?: boolean | null;
}): Request {
  const userIn = (version: Version) => (userId === undefined ? version.userId : (userId ?? undefined));
  const settingIn = (version: Version) =>
    userMemory === undefined ? version.userMemory : (userMemory ?? undefined);
  return {
    operation: 'putConversation',
    fields: { userId, settings: userMemory === undefined ? undefined : { userMemory } },
    creates: true,
    isIdle: (version) => version.userId === userIn(version) && version.userMemory === settingIn(version),
    effect: (version) => Object.assign(version, { userId: userIn(version), userMemory: settingIn(version) }),
  };
}

export const reassign: Action = ({ random }, seen) =>
  changeProfile({
    userId: random.any([...userIds, ...userIds, null].filter((userId) => userId !== seen.userId)),
  });

export const switchMemory: Action = ({ random }, seen) =>
  changeProfile({
    userMemory: seen.userMemory === false ? random.oneOf(true, null) : random.oneOf(false, false, true),
  });

/** The ledger learns of it from the store, since no event records it. */
export const switchDefault: Action = ({ ledger }, { chat }) => ({
  operation: 'putSettings',
  fields: { userMemory: !ledger.defaults.findLast(({ tenant }) => tenant === chat.tenant)!.userMemory },
  creates: true,
});
