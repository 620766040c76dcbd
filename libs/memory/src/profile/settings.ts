import { defaultSettings, patchSettings, type Settings } from '#contracts';
import { HandlesCommand, HandlesQuery, Ports, saveTenantOverrides, tenantOverrides } from '../core/index.js';
import type { Call } from '../core/index.js';
import { requireScopeToShorten } from './retention-scopes.js';

@HandlesQuery('getSettings')
export class GetSettingsHandler {
  constructor(private readonly ports: Ports) {}

  async execute(call: Call<'getSettings'>): Promise<Settings> {
    return { ...defaultSettings, ...(await tenantOverrides(this.ports.store, call.caller.tenant)) };
  }
}

@HandlesCommand('putSettings')
export class PutSettingsHandler {
  constructor(private readonly ports: Ports) {}

  async execute({ caller, request }: Call<'putSettings'>): Promise<Settings> {
    const { store } = this.ports;
    const before = await tenantOverrides(store, caller.tenant);
    const overrides = patchSettings(before, request);
    requireScopeToShorten(caller, before.retention, overrides.retention);
    await saveTenantOverrides(store, caller.tenant, overrides);
    // A new retention or summary size can make work due in a conversation that nobody touches.
    await store.dueWork.wakeTenant(caller.tenant);
    return { ...defaultSettings, ...overrides };
  }
}
