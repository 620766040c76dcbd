import { Injectable } from '@nestjs/common';
import { defaultSettings, type SettingOverrides, settingOverridesSchema, type Settings } from '#contracts';
import { Ports } from '../ports/ports.js';
import type { Conversation } from './conversation.js';

const recordKind = 'settings';

/** A conversation's settings override its tenant's, and those override the defaults. */
@Injectable()
export class TenantSettings {
  constructor(private readonly ports: Ports) {}

  async overrides(tenant: string): Promise<SettingOverrides> {
    const stored = await this.ports.store.records.get(recordKind, tenant);
    return stored === undefined ? {} : settingOverridesSchema.parse(stored);
  }

  save(tenant: string, overrides: SettingOverrides): Promise<void> {
    return this.ports.store.records.put(recordKind, tenant, overrides);
  }

  async of({ streams, state }: Conversation): Promise<Settings> {
    return { ...defaultSettings, ...(await this.overrides(streams.tenant)), ...state.head.settings };
  }
}
