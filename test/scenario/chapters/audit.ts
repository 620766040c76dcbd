import { expect, it, vi } from 'vitest';
import { assistant, patiently, reason, type Story, user } from '../story.js';

export function auditAndErasure({ call, chatWith, expectRefused }: Story) {
  it('imports in bulk past a bad line, searches, and erases a user', async () => {
    const line = {
      conversationId: 'imported',
      userId: 'bob',
      messages: [user('My locker is 4412.'), assistant('OK.')],
    };
    expect(await call('importConversations', { lines: ['{"conversationId":', line] })).toMatchObject([
      { line: 1, error: { code: 'invalid_request' } },
      { line: 2, conversationId: 'imported', added: 2 },
    ]);
    const hit = { conversationId: 'imported', turn: 1, text: 'My locker is 4412.' };
    expect(
      (await call('searchConversation', { conversationId: 'imported', query: 'locker' })).hits,
    ).toMatchObject([hit]);
    expect((await call('searchUser', { userId: 'bob', query: 'locker' })).hits).toMatchObject([hit]);
    await call('buildContext', { conversationId: 'imported', budget: 500, instructions: 'Be brief.' });
    expect((await call('exportUser', { userId: 'bob' })).conversations).toMatchObject([
      { turns: [{ turn: 1 }], promptInputs: [{ kind: 'instructions', content: 'Be brief.' }] },
    ]);

    const { erasureId } = await call('deleteUser', { userId: 'bob' });
    await vi.waitFor(async () => {
      expect(await call('getErasure', { erasureId })).toMatchObject({ status: 'succeeded', erased: 1 });
    }, patiently);
    await expectRefused('getConversation', { conversationId: 'imported' }, { code: 'not_found' });
  });

  it('redacts, replays, exports, deletes and imports again', async () => {
    const chat = chatWith('audit');
    await chat('appendMessages', {
      messages: [user('The gate code is 5521.'), assistant('OK.'), user('Bye.')],
    });
    expect(await chat('redact', { reason, text: '55-21', loose: true })).toMatchObject({
      redactedTurns: [1],
      erased: { messages: 1, pins: 0 },
    });
    expect(await chat('redact', { reason, turns: [2] })).toMatchObject({ redactedTurns: [2] });
    const { events } = await chat('listEvents');
    const { revision } = events.findLast(({ type }: any) => type === 'ContentErased');
    expect(await chat('getConversation')).toMatchObject({
      erasedRevision: revision,
      redactedRevision: revision,
    });
    expect(JSON.stringify(events.map(({ data }: any) => data.content))).not.toContain('5521');
    expect(await chat('followEvents', { live: false, fromRevision: 2 })).toEqual(events.slice(1));

    const verdict = await chat('verify', { headHash: events[1].hash });
    expect(verdict).toMatchObject({ ok: true, events: events.length });
    const lines = await chat('exportConversation');
    expect(await chat('deleteConversation')).toEqual({ deleted: true });
    const erasures = await vi.waitFor(async () => {
      const listed = await call('listErasures');
      expect(listed.filter(({ kind }: any) => kind === 'deletion')).toHaveLength(2);
      return listed;
    }, patiently);
    expect(await call('applyErasures', { lines: erasures })).toEqual({
      applied: 0,
      skipped: erasures.length,
    });
    expect(await chat('importArchive', { lines })).toEqual(verdict);
    expect((await chat('listEvents')).events).toEqual(events);
  });
}
