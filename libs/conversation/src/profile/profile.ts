import { isDeepStrictEqual } from 'node:util';
import { exactMembers, invalidField, patchSettings, type SettingsPatch } from '#contracts';
import type { EventData, Proposed } from '../events.js';
import type { ConversationState } from '../state/state.js';

export function startConversation(
  started: { conversationId: string } & EventData<'ConversationStarted'>,
): Proposed {
  const { conversationId, ...data } = started;
  return { type: 'ConversationStarted', data, content: JSON.stringify({ conversationId }) };
}

export function assignUser(current: string | undefined, userId: string | null | undefined): Proposed[] {
  if (userId === undefined || (userId ?? undefined) === current) return [];
  return [{ type: 'UserAssigned', data: {}, content: JSON.stringify({ userId }) }];
}

/** An append may name the owner of a conversation that has none, but never hands one to another user. */
export function claimForUser(current: string | undefined, userId: string | undefined): Proposed[] {
  if (current !== undefined && userId !== undefined && userId !== current) {
    throw invalidField(
      'userId',
      'the conversation belongs to another user. To reassign it, PUT the conversation.',
    );
  }
  return assignUser(current, userId);
}

/** Both are JSON text. */
export function changeMetadata(current: string | undefined, metadata: string | undefined): Proposed[] {
  if (metadata === undefined || metadata === (current ?? 'null')) return [];
  return [{ type: 'MetadataChanged', data: {}, content: metadata }];
}

/** Replaces the fields that `patch` names, and removes those that it sets to `null`. The others keep their exact text. */
export function patchMetadata(current: string | undefined, patch: string): Proposed[] {
  // An import may have stored metadata that is no object.
  const before = exactMembers(current?.trimStart().startsWith('{') ? current : '{}');
  const fields = new Map(before);
  for (const [name, value] of exactMembers(patch)) {
    if (value.text === 'null') fields.delete(name);
    else fields.set(name, value);
  }
  if (isDeepStrictEqual(fields, before)) return [];
  const members = Array.from(fields, ([name, { text }]) => `${JSON.stringify(name)}:${text}`);
  return changeMetadata(current, `{${members.join(',')}}`);
}

export function changeSettings(
  state: ConversationState,
  patch: SettingsPatch | null | undefined,
): Proposed[] {
  if (patch === undefined) return [];
  const settings = patchSettings(state.head.settings, patch);
  return isDeepStrictEqual(settings, state.head.settings)
    ? []
    : [{ type: 'SettingsChanged', data: { settings } }];
}
