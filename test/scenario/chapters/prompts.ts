import { expect, it } from 'vitest';
import { formats } from '#contracts';
import { assistant, type Story, user } from '../story.js';

export function prompts({ call, chatWith, expectRefused }: Story) {
  it.each(formats)('builds a prompt in the format %s, and replays it', async (format) => {
    const chat = chatWith(format);
    const { pinId } = await chat('addPin', { text: 'Quote prices in euros.' });
    const append = { messages: [user('What does it cost?')] };
    const documents = [{ id: 'prices', text: 'A box costs 4.' }];
    const prompt = await chat('buildContext', {
      budget: 2000,
      format,
      append,
      documents,
      instructions: 'Be brief.',
    });
    expect(prompt).toMatchObject({ appended: { lastTurn: 1 }, receipt: { format, strategy: 'hybrid' } });
    expect(JSON.stringify([prompt.system, prompt.messages])).toMatch(/Be brief.*euros.*costs 4.*cost\?/);

    const { receiptId } = prompt.receipt;
    expect(await chat('previewPrompt')).toMatchObject({
      basis: { receiptId },
      prompt: { messages: prompt.messages },
    });
    await chat('appendMessages', { messages: [assistant('4 euros.')], receiptId, model: 'm' });
    expect(await chat('getReceipt', { receiptId })).toMatchObject({
      exact: true,
      messages: prompt.messages,
      replies: [{ model: 'm' }],
    });
    expect(
      (await chat('buildContext', { budget: 2000, record: false, store: false })).receipt.receiptId,
    ).toBeUndefined();
    expect((await chat('listReceipts')).receipts).toEqual([prompt.receipt]);
    expect(await chat('removePin', { pinId })).toEqual({ pinId });
    expect((await chat('listPins')).pins).toEqual([]);
  });

  it('says which budget would do, with the tools counted', async () => {
    const tools = [{ type: 'function', function: { name: 'look_up', parameters: { type: 'object' } } }];
    const request = { conversationId: 'turns', tools };
    const { requiredTokens } = await expectRefused(
      'buildContext',
      { ...request, budget: 2 },
      { code: 'budget_too_small' },
    );
    const { tokens, receipt } = await call('buildContext', { ...request, budget: requiredTokens });
    expect(tokens).toBeLessThanOrEqual(requiredTokens!);
    expect(
      (await call('getReceipt', { conversationId: 'turns', receiptId: receipt.receiptId })).tools,
    ).toEqual(tools);
  });
}
