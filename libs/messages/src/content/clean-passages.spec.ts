import { describe, expect, it } from 'vitest';
import { assistant, chatCall, messageOf, user } from '../testing/samples.js';
import { cleanText } from './clean-passages.js';

describe("a reply's clean text", () => {
  it.each([
    ['<think>Platform 99. No.</think> Platform 2.', 'Platform 2.'],
    ['<thinking>A</thinking>One. <thinking>B</thinking>Two.', 'One. Two.'],
    ['Platform 99. No.</think>\nPlatform 2.', 'Platform 2.'],
    ['\n<think>Platform 99, or', ''],
    ['Let me see.\n<think>Platform 99, or', 'Let me see.'],
    ['<think>A</think>Platform 2.\n<think>Or 99', 'Platform 2.'],
  ])('has no reasoning in %j', (reply, clean) => {
    expect(cleanText(reply, 'assistant')).toBe(clean);
  });

  it.each([
    'Models open with a <think> tag.',
    'Split the reply at `</think>`.',
    'It reasons between `<think>` and `</think>`, then answers.',
    'Use reply.split("</think>") for that.',
    '  1 < 2  ',
  ])('keeps %j, which holds no reasoning', (reply) => {
    expect(cleanText(reply, 'assistant')).toBe(reply);
  });
});

describe('clean text', () => {
  it.each(['user', 'tool'] as const)("has none of a harness's boilerplate for the role %s", (role) => {
    const text =
      '<system-reminder>Be brief.</system-reminder>\nFix it.\n<environment_details>x</environment_details>';
    expect(cleanText(text, role)).toBe('Fix it.');
  });

  it.each([
    ['user', 'Why does it print <think>hm</think>?'],
    ['user', 'What is a <system-reminder> for?'],
    ['user', 'Is `<system-reminder>` closed by `</system-reminder>`?'],
    ['system', '<system-reminder>Be brief.</system-reminder>'],
  ] as const)('keeps the %s text %j', (role, text) => {
    expect(cleanText(text, role)).toBe(text);
  });

  it('keeps the words between a mention of a tag and an element of it', () => {
    const text = 'What is a <system-reminder> for? Tell me.\n<system-reminder>Be brief.</system-reminder>';
    expect(cleanText(text, 'user')).toBe('What is a <system-reminder> for? Tell me.');
  });

  it.each([
    ['\u001b[1;31mFAIL\u001b[0m', 'FAIL'],
    ['\u001b[38:5:196mred\u001b(B\u001b[m', 'red'],
    ['\u001b[2K\u001b[?25ldone', 'done'],
    ['\u001b]8;;https://example.com/a b\u001b\\link\u001b]8;;\u001b\\', 'link'],
    ['\u001b]0;a title\u0007text', 'text'],
    ['cut off \u001b', 'cut off '],
  ])('has no terminal escapes in %j', (text, clean) => {
    expect(cleanText(text, 'tool')).toBe(clean);
  });

  it('is found in a huge text of tags or escapes that never close', () => {
    const tags = 'a <system-reminder>'.repeat(100_000);
    expect(cleanText(tags, 'tool')).toBe(tags);
    expect(cleanText(`${tags}b</system-reminder>`, 'tool')).toHaveLength(
      tags.length - '<system-reminder>'.length - 1,
    );
    expect(cleanText('\u001b]'.repeat(500_000), 'tool')).toBe('');
  });
});

describe("a message's clean passages", () => {
  it('are its passages where there is nothing to remove', () => {
    const message = messageOf('openai', user('Hello.'));
    expect(message.cleanPassages).toBe(message.passages);
  });

  it('leave out a passage that was all reasoning, while the message keeps it', () => {
    const message = messageOf('openai', { ...assistant('<think>Hm.</think>'), tool_calls: [chatCall('a')] });
    expect(message.cleanPassages).toEqual([{ role: 'tool', text: 'lookup({})' }]);
    expect(message.passages).toHaveLength(2);
  });
});
