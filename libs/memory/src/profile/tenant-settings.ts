import { Injectable } from '@nestjs/common';
import { CommandHandler, type ICommandHandler, type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import {
  defaultSettings,
  patchSettings,
  type SettingOverrides,
  settingOverridesSchema,
  type Settings,
} from '#contracts';
import { ApiCommand, ApiQuery } from '../api/call.js';
import type { Conversation } from '../conversations/conversation.js';
import { Ports } from '../ports.js';
import { requireScopeToShorten } from './retention-scopes.js';

const recordKind = 'settings';

/** A conversation's settings lie over its tenant's, and those over the defaults. */
@Injectable()
export class TenantSettings {
  constructor(private readonly ports: Ports) {}

  async overrides(tenant: string): Promise<SettingOverrides> {
    const stored = await this.ports.store.records.get(recordKind, tenant);
    return stored === undefined ? {} : settingOverridesSchema.parse(stored);
  }

  async of({ streams, state }: Conversation): Promise<Settings> {
    return { ...defaultSettings, ...(await this.overrides(streams.tenant)), ...state.head.settings };
  }
}

export class GetSettings extends ApiQuery<'getSettings'> {}

@QueryHandler(GetSettings)
export class GetSettingsHandler implements IQueryHandler<GetSettings> {
  constructor(private readonly settings: TenantSettings) {}

  async execute({ call }: GetSettings): Promise<Settings> {
    return { ...defaultSettings, ...(await this.settings.overrides(call.caller.tenant)) };
  }
}

export class PutSettings extends ApiCommand<'putSettings'> {}

@CommandHandler(PutSettings)
export class PutSettingsHandler implements ICommandHandler<PutSettings> {
  constructor(
    private readonly ports: Ports,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ call: { caller, request } }: PutSettings): Promise<Settings> {
    const { records, dueWork } = this.ports.store;
    const before = await this.settings.overrides(caller.tenant);
    const overrides = patchSettings(before, request);
    requireScopeToShorten(caller, before.retention, overrides.retention);
    await records.put(recordKind, caller.tenant, overrides);
    // A new retention or summary size can make work due in a conversation that nobody touches.
    await dueWork.wakeTenant(caller.tenant);
    return { ...defaultSettings, ...overrides };
  }
}
