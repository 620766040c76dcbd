import { defaultSettings, type SettingOverrides, settingOverridesSchema, type Settings } from '#contracts';
import type { Store } from '#store';
import type { ReadableConversation } from './conversation.js';

const recordKind = 'settings';

export async function tenantOverrides(store: Store, tenant: string): Promise<SettingOverrides> {
  const stored = await store.records.get(recordKind, tenant);
  return stored === undefined ? {} : settingOverridesSchema.parse(stored);
}

export function saveTenantOverrides(
  store: Store,
  tenant: string,
  overrides: SettingOverrides,
): Promise<void> {
  return store.records.put(recordKind, tenant, overrides);
}

/** A conversation's settings override its tenant's, and those override the defaults. */
export async function settingsOf({ store, streams, state }: ReadableConversation): Promise<Settings> {
  return { ...defaultSettings, ...(await tenantOverrides(store, streams.tenant)), ...state.head.settings };
}
