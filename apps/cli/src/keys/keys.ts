import { type Command, InvalidArgumentError } from 'commander';
import type { Answer } from '#client';
import { type Scope, scopes } from '#contracts';
import { clientCommand, positiveNumber } from '../terminal/command.js';
import { confirm, type ConfirmOptions, yesOption } from '../terminal/confirm.js';
import { note, report, reportList } from '../terminal/output.js';
import { type KeyManager, type ManagerOptions, withKeyManager, withManagerOptions } from './key-manager.js';

type Key = Answer<'revokeKey'>;

interface CreateOptions extends ManagerOptions {
  readonly scopes: Scope[];
  readonly tenant?: string;
  readonly name?: string;
  readonly requestsPerMinute?: number;
  readonly expiresAt?: string;
}

export function addKeysCommand(program: Command): void {
  const keys = program
    .command('keys')
    .description('Make, list and revoke API keys')
    .addHelpText(
      'after',
      '\nExamples:\n  turnlog keys create --scopes all --name admin\n  turnlog keys list',
    );
  addCreate(keys);
  addList(keys);
  addRevoke(keys);
}

function addCreate(keys: Command): void {
  const create = clientCommand(keys, 'create', {
    summary: 'Make a key and print it, this once',
    details: 'From the first key on, every call needs one, so make the first with --scopes all.',
    examples: [
      'keys create --scopes all --name admin',
      'keys create --scopes read,write --tenant acme --requests-per-minute 600',
      'keys create --scopes audit --name review --expires-at 2030-01-31',
      'keys create --scopes all --local',
    ],
  });
  withManagerOptions(create)
    .requiredOption('--scopes <list>', `any of ${scopes.join(',')}; or all, or none (required)`, scopeList)
    .option('--tenant <tenant>', "whose conversations it reaches (default: your own key's, or default)")
    .option('--name <text>', 'what it is for')
    .option('--requests-per-minute <n>', "overrides the server's rate limit", positiveNumber)
    .option('--expires-at <time>', 'the ISO 8601 date or time from which it is refused')
    .action(async (options: CreateOptions) => {
      const { tenant, name, requestsPerMinute, expiresAt } = options;
      const request = { scopes: options.scopes, tenant, name, requestsPerMinute, expiresAt };
      const made = await withKeyManager(options, (manager) => manager.createKey(request), {
        mayCreateDatabase: true,
      });
      // Only the secret goes to standard output, so that a script can capture it.
      report(options, made, () => made.key);
      if (options.json) return;
      note(`Made ${made.keyId} for the tenant ${made.tenant}. Keep the key: it cannot be shown again.`);
      if (made.createdBy === 'anonymous') {
        note(
          'Every call now needs a key, in TURNLOG_API_KEY. Without an admin key, manage keys with --local.',
        );
      }
    });
}

function addList(keys: Command): void {
  const list = clientCommand(keys, 'list', {
    summary: 'List the keys, without their secrets',
    examples: ['keys list', 'keys list --tenant acme --json'],
  });
  withManagerOptions(list)
    .option('--tenant <tenant>', "only this tenant's")
    .action(async (options: ManagerOptions & { tenant?: string }) => {
      const all = await withKeyManager(options, (manager) => allKeys(manager, options.tenant));
      const listing = { name: 'keys', rows: all };
      reportList(options, listing, {
        id: (key) => key.keyId,
        tenant: (key) => key.tenant,
        name: (key) => key.name,
        scopes: (key) => key.scopes.join(',') || 'none',
        'per minute': (key) => key.requestsPerMinute,
        created: (key) => key.createdAt,
        expires: (key) => key.expiresAt,
        revoked: (key) => key.revokedAt,
      });
    });
}

function addRevoke(keys: Command): void {
  const revoke = clientCommand(keys, 'revoke <keyId>', {
    summary: 'Revoke a key',
    details: 'Every instance refuses it within 2 seconds. Revoking the last key leaves the server closed.',
    examples: ['keys revoke key_3f9c1a7e5b2d8046'],
  });
  withManagerOptions(revoke)
    .option(...yesOption)
    .action(async (keyId: string, options: ManagerOptions & ConfirmOptions) => {
      await confirm(options, `Revoke ${keyId}?`);
      const revoked = await withKeyManager(options, (manager) => manager.revokeKey({ keyId }));
      report(options, revoked, () => `Revoked ${revoked.keyId} of the tenant ${revoked.tenant}.`);
    });
}

/** Oldest first. */
async function allKeys(manager: KeyManager, tenant: string | undefined): Promise<Key[]> {
  const keys: Key[] = [];
  let cursor: string | undefined;
  do {
    const page = await manager.listKeys({ tenant, cursor });
    keys.push(...page.keys);
    cursor = page.nextCursor;
  } while (cursor !== undefined);
  return keys.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

function scopeList(text: string, earlier: Scope[] = []): Scope[] {
  const named = (text.toLowerCase().match(/[^\s,]+/g) ?? ['']).flatMap((name) => {
    const matching = scopes.filter((scope) => scope === name || name === 'all');
    if (matching.length > 0 || name === 'none') return matching;
    throw new InvalidArgumentError(`Expected any of ${scopes.join(',')}; or all, or none.`);
  });
  return [...earlier, ...named];
}
