import { expect, it } from 'vitest';
import { defaultTenant } from '#memory';
import { exchanges, type Story } from '../story.js';

export function costAndHealth({ call, chatWith, expectRefused, store }: Story) {
  it('counts prompts and summaries, and finds a conversation by its stream', async () => {
    const chat = chatWith('counted');
    await chat('appendMessages', { messages: exchanges(20) });
    await chat('compact', { wait: true });
    const { tokens, receipt } = await chat('buildContext', { budget: 900, model: 'counted-model' });
    const { usage } = await call('listUsage', { until: receipt.recordedAt });
    expect(usage).toContainEqual(expect.objectContaining({ model: 'extractive', summarizerFailures: 0 }));
    expect(usage).toContainEqual(
      expect.objectContaining({
        day: receipt.recordedAt.slice(0, 10),
        model: 'counted-model',
        prompts: 1,
        promptTokensSent: tokens,
      }),
    );
    expect(await call('listFailingConversations')).toEqual({ conversations: [] });

    const stream = (await store().directory.find(defaultTenant, 'counted'))!.events.name;
    expect(await call('resolveStream', { stream })).toMatchObject({ conversationId: 'counted' });
    await expectRefused('resolveStream', { stream: '0'.repeat(32) }, { code: 'not_found', path: 'stream' });
  });
}
