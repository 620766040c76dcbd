import { defaultSettings, patchSettings, type Settings } from '#contracts';
import { type Call, HandlesCommand, HandlesQuery, Ports, TenantSettings } from '../core/index.js';
import { requireScopeToShorten } from './retention-scopes.js';

@HandlesQuery('getSettings')
export class GetSettingsHandler {
  constructor(private readonly settings: TenantSettings) {}

  async execute(call: Call<'getSettings'>): Promise<Settings> {
    return { ...defaultSettings, ...(await this.settings.overrides(call.caller.tenant)) };
  }
}

@HandlesCommand('putSettings')
export class PutSettingsHandler {
  constructor(
    private readonly ports: Ports,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ caller, request }: Call<'putSettings'>): Promise<Settings> {
    const before = await this.settings.overrides(caller.tenant);
    const overrides = patchSettings(before, request);
    requireScopeToShorten(caller, before.retention, overrides.retention);
    await this.settings.save(caller.tenant, overrides);
    // A new retention or summary size can make work due in a conversation that nobody touches.
    await this.ports.store.dueWork.wakeTenant(caller.tenant);
    return { ...defaultSettings, ...overrides };
  }
}
