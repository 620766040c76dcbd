import { patchSettings, type Retention, type SettingOverrides, type SettingsPatch } from '#contracts';
import { type Caller, requireScope } from '../core/index.js';

// Retention erases, so changing it takes more than the scope that other settings do.

const measures = ['age', 'turns', 'summaries'] as const;

/** How much a retention keeps, by each of its measures. More is looser. */
function keptBy({ maxAgeSeconds = Infinity, maxTurns = Infinity, keepSummaries }: Retention = {}): Record<
  (typeof measures)[number],
  number
> {
  const expiresNothing = maxAgeSeconds === Infinity && maxTurns === Infinity;
  return { age: maxAgeSeconds, turns: maxTurns, summaries: keepSummaries || expiresNothing ? 1 : 0 };
}

/** Whether, by some one measure, the retention keeps more than each of the others. */
function keepsMore(retention: Retention | undefined, ...others: (Retention | undefined)[]): boolean {
  return measures.some((measure) =>
    others.every((other) => keptBy(retention)[measure] > keptBy(other)[measure]),
  );
}

export function requireScopeToShorten(
  caller: Caller,
  before: Retention | undefined,
  after: Retention | undefined,
): void {
  if (keepsMore(before, after)) requireScope(caller, 'erase', 'Shortening retention erases turns, so it');
}

/** The patch of a conversation's settings as it is to be applied. Refuses a retention that the caller may not set. */
export function permittedPatch(
  caller: Caller,
  { tenant, own }: { tenant: SettingOverrides; own: SettingOverrides },
  patch: SettingsPatch | null | undefined,
): SettingsPatch | null | undefined {
  if (patch === undefined) return undefined;
  const before = own.retention ?? tenant.retention;
  const after = patchSettings(own, patch).retention ?? tenant.retention;
  requireScopeToShorten(caller, before, after);
  if (keepsMore(after, before, tenant.retention))
    requireScope(caller, 'admin', "Keeping more than the tenant's retention allows");

  // Stored as the conversation's own, a copy of the tenant's retention would exempt it from the tenant's next one.
  const equalsTenantRetention = !keepsMore(after, tenant.retention) && !keepsMore(tenant.retention, after);
  return patch?.retention && equalsTenantRetention && !caller.scopes.includes('admin')
    ? { ...patch, retention: null }
    : patch;
}
