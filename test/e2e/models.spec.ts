import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { readModels } from '../../libs/service/src/config/read-models.js';
import { TestServer } from '../support/server.js';
import { user } from './fixtures.js';

const folder = mkdtempSync(join(tmpdir(), 'turnlog-models-'));
afterAll(() => rmSync(folder, { recursive: true }));

function fileWith(content: string | Buffer) {
  const path = join(folder, 'models.json');
  writeFileSync(path, content);
  return path;
}

describe('the file of models', () => {
  it('shapes new prompts, while recorded ones replay by the rules that they were built with', async () => {
    const server = await TestServer.start({
      env: { TURNLOG_MODELS: fileWith('{"house": {"like": "gemma-3"}}') },
    });
    onTestFinished(() => server.close());
    const chat = () => server.client.conversation('chat');
    await chat().appendMessages({ messages: [user('One.'), user('Two.')] });
    const merged = await chat().buildContext({ budget: 500, model: 'house' });
    expect(merged.messages).toEqual([user('One.\n\nTwo.')]);

    fileWith('{}');
    await server.restart();
    expect((await chat().buildContext({ budget: 500, model: 'house' })).messages).toHaveLength(2);
    const replayed = await chat().getReceipt({ receiptId: merged.receipt.receiptId! });
    expect(replayed).toMatchObject({ exact: true, messages: merged.messages });
  });

  it('is read as editors save it', () => {
    const path = fileWith('\ufeff{\r\n\r\n "House": {"windowTokens": 4096}\r\n}\r\n');
    expect(readModels(path).factsOf('house').windowTokens).toBe(4096);
  });

  it.each([
    ['{"a": {"window": 4096}}', /a: Unrecognized key: "window"/],
    ['{"a": {"windowTokens": "4k"}}', /a\.windowTokens: .*expected number/],
    ['{"a": {"like": "house"}}', /a\.like: expected the name of a model that Turnlog knows/],
    ['{"*a": {}}', /one \*, at its end/],
    ['[]', /expected an object whose keys/],
    ['{"a": {},}', /expected the path of a JSON file in UTF-8 \(.*position/],
    [Buffer.from('\ufeff{}', 'utf16le'), /in UTF-8/],
  ])('is refused with the cause when it holds %s', (content, cause) => {
    expect(() => readModels(fileWith(content))).toThrow(cause);
  });
});
