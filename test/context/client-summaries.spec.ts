import { describe, expect, it } from 'vitest';
import type { Summary } from '#conversation';
import { Chat } from './chat.js';
import { chatOf, plainTurns, prose, said } from './chatter.js';
import { brokenPromises, outline } from './promises.js';

const unsummarized = (turns: number) => chatOf(plainTurns(turns), new Chat({ autoSummarize: false }));

function outlineOf(chat: Chat, request: Parameters<Chat['prompt']>[0] = { budget: 8000 }) {
  const prompt = chat.prompt(request);
  expect(brokenPromises(chat, prompt)).toEqual([]);
  return outline(prompt);
}

describe("a client's summary", () => {
  it('replaces its turns under hybrid, however small the conversation, until it is invalid', async () => {
    const chat = await unsummarized(4);
    const summary = chat.publish(1, 2, 'The user wants a deployment.');
    expect(outlineOf(chat)).toBe('summary 1-2, turns 3-4');
    expect(chat.prompt({ budget: 8000 }).messages[0].content).toMatch(
      /^\[History: .*\]\nThe user wants a deployment\.$/,
    );
    expect(outlineOf(chat.invalidate(summary))).toBe('turns 1-4');
  });

  it('is sent under summary only once the turns do not fit, and never under trim or window', async () => {
    const chat = await unsummarized(20);
    chat.publish(1, 12, 'Rivers and markets.');
    expect(outlineOf(chat, { budget: 8000, strategy: 'summary' })).toBe('turns 1-20');
    expect(outlineOf(chat, { budget: 800, strategy: 'summary' })).toBe('summary 1-12, turns 13-20');
    expect(outlineOf(chat, { budget: 8000, strategy: 'window' })).toBe('omitted 1-12, turns 13-20');
    expect(outlineOf(chat, { budget: 800, strategy: 'trim' })).toMatch(/^omitted 1-\d+, turns \d+-20$/);
  });

  it('leaves the turns around it verbatim', async () => {
    const chat = await unsummarized(100);
    chat.publish(70, 80, 'A digression.');
    expect(outlineOf(chat)).toBe('turns 1-69, summary 70-80, turns 81-100');
  });

  it('may cover the latest turn, which is still sent', async () => {
    const chat = await unsummarized(6);
    const halves = [chat.publish(1, 3, 'First half.'), chat.publish(4, 6, 'Second half.')];
    chat.publish(1, 6, 'All of it.', halves);
    expect(outlineOf(chat)).toBe('summary 1-6, turns 6-6');
  });

  it("is preferred to Turnlog's own leaf that reaches past it", async () => {
    const chat = await chatOf(plainTurns(20));
    chat.publish(1, 12, 'Rivers and markets.');
    expect(outlineOf(chat)).toBe('summary 1-12, turns 13-20');
  });

  it('stays whole while it fits, and keeps its rules when it is cut', async () => {
    const rule = 'Never ship on Fridays.';
    const chat = await chatOf(plainTurns(40).with(20, said(rule)), new Chat({ autoSummarize: false }));
    const text = `${prose(1200)} ${rule}`;
    chat.publish(1, 38, text);
    expect(chat.prompt({ budget: 2000 }).text).toContain(text);
    expect(chat.prompt({ budget: 600 }).text).toContain(`…\n2025-03-01\n#21 User: "${rule}"`);
  });
});

describe("a client's lineage", () => {
  it('of a rolling chain sends the last valid link', async () => {
    const chat = await unsummarized(44);
    const links: Summary[] = [];
    for (const last of [10, 20, 30, 40]) links.push(chat.publish(1, last, `Up to ${last}.`, links.slice(-1)));
    expect(outlineOf(chat)).toBe('summary 1-40, turns 41-44');
    expect(outlineOf(chat.invalidate(links[2]!))).toBe('summary 1-20, turns 21-44');
  });

  it('whose links name only their own turns sends each link', async () => {
    const chat = await unsummarized(400);
    const links: Summary[] = [];
    for (const first of [1, 131, 261]) links.push(chat.publish(first, first + 129, 'More.', links.slice(-1)));
    expect(outlineOf(chat)).toBe('summary 1-130, summary 131-260, summary 261-390, turns 391-400');
  });

  it('of overlapping windows sends the fewest that cover the turns', async () => {
    const chat = await unsummarized(32);
    for (let first = 1; first <= 21; first++) chat.publish(first, first + 9, `From ${first}.`);
    expect(outlineOf(chat)).toBe('summary 1-10, summary 11-20, summary 21-30, turns 31-32');
  });

  it('shaped as a diamond loses all that is built on an invalid side', async () => {
    const chat = await unsummarized(32);
    const base = chat.publish(1, 10, 'Base.');
    const [left, right] = [chat.publish(1, 20, 'Left.', [base]), chat.publish(1, 15, 'Right.', [base])];
    chat.publish(1, 30, 'Top.', [left, right]);
    expect(outlineOf(chat)).toBe('summary 1-30, turns 31-32');
    expect(outlineOf(chat.invalidate(left))).toBe('summary 1-15, turns 16-32');
  });
});
