import { expect, it, vi } from 'vitest';
import { type ErrorCode, type OperationName, scopes, TurnlogError } from '#contracts';
import { type Story, user } from '../story.js';

export function refusals({ call, expectRefused, needsKey, other, store, transport }: Story) {
  it.each<[OperationName, object, ErrorCode, string | undefined]>([
    ['appendMessages', { messages: [] }, 'invalid_request', 'messages'],
    [
      'appendMessages',
      { messages: [user('Hi.'), { role: 'wizard' }] },
      'invalid_request',
      'messages[1].role',
    ],
    ['appendMessages', { messages: [[]] }, 'invalid_request', 'messages[0]'],
    ['appendMessages', { messages: Array(101).fill(user('Hi.')) }, 'too_large', 'messages'],
    ['buildContext', { budget: 0 }, 'invalid_request', 'budget'],
    [
      'buildContext',
      { budget: 99, documents: [{ id: '', text: 'x' }] },
      'invalid_request',
      'documents[0].id',
    ],
    ['putConversation', { settings: { keepTurns: -1 } }, 'invalid_request', 'settings.keepTurns'],
    ['getConversation', { conversationId: 'x'.repeat(201) }, 'invalid_request', 'conversationId'],
    ['getSummary', { summaryId: 'none' }, 'not_found', undefined],
    ['forkConversation', { forkId: 'new', toTurn: 999 }, 'not_found', 'toTurn'],
    ['forkConversation', { forkId: '' }, 'invalid_request', 'forkId'],
    ['forkConversation', { forkId: 'branch' }, 'revision_conflict', 'forkId'],
    ['forkConversation', { conversationId: 'none', forkId: 'new' }, 'not_found', undefined],
    ['followEvents', { conversationId: 'none' }, 'not_found', undefined],
  ])('refuses a bad %s (%#) in the same words as the other transport', async (name, fields, code, path) => {
    const request = { conversationId: 'turns', ...fields };
    const refusal = await expectRefused(name, request, { code, ...(path && { path }) });
    expect((await other().send(name, request)).refusal).toEqual(refusal);
  });

  it.each<[OperationName, object, ErrorCode]>([
    ['listMemories', { limit: 0 }, 'invalid_request'],
    ['addMemory', { text: ' ' }, 'invalid_request'],
    ['addMemory', { text: 'I swim.', supersedes: 'none' }, 'not_found'],
    ['addMemory', { text: 'Noted.', conversationId: 'lunch' }, 'invalid_request'],
    // The routes of the archive have these words where a memory's id stands.
    ['forgetMemory', { memoryId: 'export' }, 'not_found'],
    ['forgetMemory', { memoryId: 'import' }, 'not_found'],
    ['listMemoryReceipts', { memoryId: 'export' }, 'not_found'],
    ['redactUser', { text: 'Noted', reason: ' ' }, 'invalid_request'],
    ['exportMemories', { userId: 'nobody' }, 'not_found'],
    ['importMemories', { lines: ['{}'] }, 'invalid_request'],
  ])(
    'refuses a bad %s (%#) for a user, in the same words as the other transport',
    async (name, fields, code) => {
      const request = { userId: 'carol', ...fields };
      const refusal = await expectRefused(name, request, { code });
      expect((await other().send(name, request)).refusal).toEqual(refusal);
    },
  );

  it('refuses a request over the size limit', async () => {
    await expectRefused(
      'appendMessages',
      { conversationId: 'big', messages: [user('x'.repeat(200_001))] },
      { code: 'too_large' },
    );
  });

  it('tells of a store that is down, and hides the cause of its own failure', async () => {
    const reading = vi.spyOn(store().log, 'read');
    reading.mockRejectedValue(new TurnlogError('store_unavailable', 'The database is locked.'));
    await expectRefused('listEvents', { conversationId: 'turns' }, { code: 'store_unavailable' });
    reading.mockRejectedValue(new Error('A private cause.'));
    const { detail } = await expectRefused('listEvents', { conversationId: 'turns' }, { code: 'internal' });
    reading.mockRestore();
    expect(detail).not.toContain('private');
  });

  it('tells a caller without a key that it has every scope', async () => {
    const actor = needsKey ? 'anonymous' : 'embedded';
    // Not through `call`, which expects the same actor over the other transport.
    expect((await transport().send('getCaller', {})).answer).toEqual({ tenant: 'default', actor, scopes });
  });

  it('asks for a key once there is one, and holds it to its scopes and its rate', async () => {
    const root = await call('createKey', { scopes: [...scopes] });
    // Whoever opens the database itself needs no key.
    await (needsKey ? expectRefused('getSettings', {}, { code: 'unauthenticated' }) : call('getSettings'));
    const { key, keyId } = await call(
      'createKey',
      { scopes: ['read'], tenant: 'acme', requestsPerMinute: 1 },
      root.key,
    );
    await expectRefused('listKeys', {}, { code: 'forbidden' }, key);
    expect(
      (await expectRefused('getSettings', {}, { code: 'rate_limited' }, key)).retryAfterMs,
    ).toBeGreaterThan(0);

    const revoked = await call('revokeKey', { keyId }, root.key);
    expect((await call('listKeys', { tenant: 'acme' }, root.key)).keys).toEqual([revoked]);
    await expectRefused('getSettings', {}, { code: 'unauthenticated' }, key);
    await expectRefused('getCaller', {}, { code: 'unauthenticated' }, key);

    const expiresAt = '2999-01-01T00:00:00.000Z';
    for (const granted of [[], ['write', 'erase']]) {
      const own = await call('createKey', { scopes: granted, tenant: 'acme', expiresAt }, root.key);
      const caller = { tenant: 'acme', actor: own.keyId, scopes: granted, expiresAt };
      expect(await call('getCaller', {}, own.key)).toEqual(caller);
    }
  });
}
