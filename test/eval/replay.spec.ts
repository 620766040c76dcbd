import { describe, expect, it } from 'vitest';
import { restoreMessage } from '#messages';
import { defectsOf, reusedTokens } from '../../apps/cli/src/eval/replay/check-prompt.js';
import { FileTracker, filesOf } from '../../apps/cli/src/eval/replay/files.js';
import { stepsOf } from '../../apps/cli/src/eval/replay/steps.js';
import { assistant, user } from '../import/exports.js';
import { exchange } from './conversations.js';

const read = (message: unknown) => restoreMessage('openai', JSON.stringify(message));
const promptOf = (...messages: unknown[]) => ({
  tokens: 100,
  messages: messages.map(read),
  input: { messages },
});
const request = user('Fix it.');
const [call, result] = exchange('c1', 'edit', { path: 'a.ts' }, 'Saved.');

describe('steps', () => {
  const messages = [
    assistant('Welcome.'),
    request,
    assistant('First'),
    call,
    result,
    assistant('Done.'),
    user('More.'),
    assistant('No.'),
  ];
  const steps = (joined: boolean) =>
    stepsOf({ format: 'openai', messages: messages.map((message) => ({ message })) }, { joined }).map(
      (step) => [step.added.map(({ role }) => role).join(' '), step.request.spokenText, step.reply.length],
    );

  it('come before each reply to a user or a tool', () => {
    expect(steps(false)).toEqual([
      ['assistant user', 'Fix it.', 2],
      ['assistant assistant tool', 'Fix it.', 1],
      ['assistant user', 'More.', 1],
    ]);
  });

  it('lose only the later user messages when joined', () => {
    expect(steps(true)).toEqual([...steps(false).slice(0, 2), ['assistant', 'Fix it.', 1]]);
  });
});

describe('a prompt', () => {
  it.each([
    [[request, call, result], 100, []],
    [[request, call, result], 99, ['it has 100 tokens, over the budget']],
    [[request, call], 100, ['a call has no result']],
    [[request, call, assistant('Well.'), result], 100, ['a call has no result', 'a result has no call']],
    [[request, result], 100, ['a result has no call']],
    [[user('Hello.'), assistant('Fix it.')], 100, ["the user's latest message is missing"]],
  ])('is checked for defects (%#)', (messages, budget, defects) => {
    expect(defectsOf(promptOf(...messages), budget, read(request))).toEqual(defects);
  });

  it('reuses nothing after the first message that differs', () => {
    const previous = promptOf(request, assistant('One.'), user('Same.'));
    expect(reusedTokens(promptOf(request, assistant('Two.'), user('Same.')), previous)).toBe(
      read(request).tokens,
    );
    expect(reusedTokens(promptOf(assistant('One.'), user('Same.')), previous)).toBe(0);
  });
});

describe('files', () => {
  it.each([
    ['Edit', { file_path: 'a.ts' }, ['a.ts'], ['a.ts']],
    ['readFiles', { filePaths: ['a.ts', 'b.ts'] }, ['a.ts', 'b.ts'], []],
    ['str_replace_editor', { command: 'view', path: 'a.ts' }, ['a.ts'], []],
    ['editor', { command: 'create', path: 'a.ts' }, ['a.ts'], ['a.ts']],
    ['bash', { command: 'cat "src/a.ts" src/*.ts; curl https://x.test/a.js -o out' }, ['src/a.ts'], []],
    ['update_profile', { profile: 'gold' }, [], []],
  ])('of %s(%j)', (name, input, used, changed) => {
    expect(filesOf({ name, arguments: JSON.stringify(input) })).toEqual({ used, changed });
  });

  it('count as changed once the result is there, unless it is an error', () => {
    const files = new FileTracker();
    const add = (role: string, content: object[]) =>
      files.add(restoreMessage('anthropic', JSON.stringify({ role, content })));
    add(
      'assistant',
      ['a.ts', 'b.ts'].map((path) => ({ type: 'tool_use', id: path, name: 'write', input: { path } })),
    );
    expect([...files.changed]).toEqual([]);
    add('user', [
      { type: 'tool_result', tool_use_id: 'a.ts', content: 'Denied.', is_error: true },
      { type: 'tool_result', tool_use_id: 'b.ts', content: 'Saved.' },
    ]);
    expect([...files.changed]).toEqual(['b.ts']);
  });
});
