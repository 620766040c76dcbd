import { describe, expect, it } from 'vitest';
import { writeJson } from '#contracts';
import { assistant, chat, chatGpt, jsonLines, read, user } from './exports.js';

describe('a ChatGPT export', () => {
  it('gives the current branch, with its ids and times', async () => {
    const { histories, leftOut } = await read([
      chatGpt('c1', [
        { role: 'system', text: '', metadata: { is_visually_hidden_from_conversation: true } },
        { role: 'user', text: 'How do I get there?' },
        { role: 'assistant', text: 'Take the ferry.' },
        { role: 'assistant', text: 'Take the train.', parent: 'm2' },
      ]),
    ]);
    expect(histories[0].conversationId).toBe('c1');
    expect(histories[0].messages).toEqual([
      { message: user('How do I get there?'), sourceId: 'm2', sentAt: '2023-11-14T22:13:21.500Z' },
      { message: assistant('Take the train.'), sourceId: 'm4', sentAt: '2023-11-14T22:13:23.500Z' },
    ]);
    expect(leftOut).toEqual({ 'hidden messages': 1, 'messages on other branches': 1 });
  });

  it('takes the newest leaf where no node is current', async () => {
    const record = chatGpt('c1', [
      { role: 'user', text: 'Hi' },
      { role: 'assistant', text: 'Newer', create_time: 1800000000 },
      { role: 'assistant', text: 'Older', parent: 'm1' },
    ]);
    expect((await read({ ...record, current_node: null })).messages).toEqual([
      user('Hi'),
      assistant('Newer'),
    ]);
  });

  it('pairs a call with its output, and leaves out reasoning', async () => {
    const { messages } = await read(
      chatGpt('c1', [
        {
          role: 'user',
          content: { parts: [{ content_type: 'image_asset_pointer', asset_pointer: 'f1' }, 'Sum it.'] },
        },
        { role: 'assistant', content: { content_type: 'thoughts', thoughts: [{ content: 'Hm.' }] } },
        { role: 'assistant', recipient: 'python', content: { content_type: 'code', text: '1+1' } },
        { role: 'tool', name: 'python', content: { content_type: 'execution_output', text: '2' } },
      ]),
    );
    expect(messages).toMatchObject([
      user('[image: f1]\nSum it.'),
      { tool_calls: [{ id: 'call_2', function: { name: 'python', arguments: '{"input":"1+1"}' } }] },
      { role: 'tool', tool_call_id: 'call_2', content: '2' },
    ]);
  });

  it("keeps the names and links of the page's markers, and drops its citations", async () => {
    const text =
      'See \uE200entity\uE202["city","Porto"]\uE201\uE200cite\uE202turn0search1\uE201 at \uE200url\uE202this\uE202https://example.com\uE201.';
    const { messages } = await read(chatGpt('c1', [{ role: 'assistant', text }]));
    expect(messages).toEqual([assistant('See Porto at [this](https://example.com).')]);
  });

  it('reports a circle of parents, and reads the next chat', async () => {
    const circle = chatGpt('c1', [{ role: 'user', text: 'Hi', parent: 'm1' }]);
    const { histories, problems } = await read([circle, chatGpt('c2', [{ role: 'user', text: 'Hi' }])]);
    expect(problems).toEqual([{ place: 'record 1', problem: expect.stringContaining('circle') }]);
    expect(histories).toMatchObject([{ conversationId: 'c2' }]);
  });
});

describe('a Claude.ai export', () => {
  it('spells a tool loop as alternating messages, and a file as a document', async () => {
    const attachments = [{ file_name: 'a.txt', extracted_content: 'Always refund.' }];
    const content = [
      { type: 'thinking', thinking: 'Hm.' },
      { type: 'tool_use', name: 'repl', input: { code: '1' } },
      { type: 'tool_result', name: 'repl', content: [{ type: 'text', text: 'one' }] },
      { type: 'text', text: 'Done.' },
    ];
    const said = [
      { uuid: 'a', sender: 'human', text: 'Read it.', content: [], attachments },
      { uuid: 'b', sender: 'assistant', text: 'Not supported on this device.', content },
    ];
    expect((await read([{ uuid: 'c1', chat_messages: said }])).messages).toMatchObject([
      user([{ type: 'document', source: { data: 'Always refund.' } }, { text: 'Read it.' }]),
      assistant([{ type: 'tool_use', id: 'toolu_2_1' }]),
      user([{ type: 'tool_result', tool_use_id: 'toolu_2_1', content: 'one' }]),
      assistant('Done.'),
    ]);
  });

  it('follows the newest branch', async () => {
    const said = (uuid: string, parent: string, sender: string, day: number) => ({
      uuid,
      parent_message_uuid: parent,
      sender,
      text: uuid,
      created_at: `2025-01-0${day}T10:00:00.123456+00:00`,
    });
    const all = [
      said('q', 'root', 'human', 1),
      said('new', 'q', 'assistant', 3),
      said('old', 'q', 'assistant', 2),
    ];
    const { messages } = await read({ conversations: [{ uuid: 'c1', chat_messages: all }] });
    expect(messages).toEqual([user('q'), assistant('new')]);
  });
});

describe('a Claude Code log', () => {
  const line = (
    uuid: string,
    parentUuid: string | null,
    type: string,
    content: unknown,
    fields: any = {},
  ) => ({
    uuid,
    parentUuid,
    type,
    sessionId: 's1',
    message: { role: type, content, id: fields.id },
    ...fields,
  });
  const call = (id: string) => ({ type: 'tool_use', id, name: 'Read', input: {} });
  const result = (id: string) => ({ type: 'tool_result', tool_use_id: id, content: id });

  it('joins the blocks of a reply, finds results off the branch, and reads across a compaction', async () => {
    const { histories, messages, problems } = await read(
      jsonLines([
        { type: 'file-history-snapshot', messageId: 'x', snapshot: {} },
        { type: 'queue-operation', operation: 'enqueue', sessionId: 's1' },
        line('1', null, 'user', '<command-name>/clear</command-name>'),
        line('2', '1', 'user', 'Read both.'),
        line('3', '2', 'assistant', [call('a')], { id: 'r1' }),
        line('4', '3', 'assistant', [call('b')], { id: 'r1' }),
        line('5', '3', 'user', [result('a')]),
        line('6', '4', 'user', [result('b')]),
        line('dead', '6', 'user', 'Never mind.'),
        line('side', null, 'user', 'A subtask.', { isSidechain: true }),
        line('7', null, 'system', undefined, { subtype: 'compact_boundary', logicalParentUuid: '6' }),
        line('8', '7', 'user', 'Summary so far.', { isCompactSummary: true }),
        line('9', '8', 'user', 'Go on.'),
      ]),
    );
    expect(problems).toEqual([]);
    expect(histories).toMatchObject([{ conversationId: 's1', format: 'anthropic' }]);
    expect(messages).toEqual([
      user('Read both.'),
      assistant([call('a'), call('b')]),
      user([result('a')]),
      user([result('b')]),
      user('Go on.'),
    ]);
  });

  it('keeps what the user typed during a reply, and no notice of the same shape', async () => {
    const queued = (prompt: string, commandMode: string) => ({
      attachment: { type: 'queued_command', prompt, commandMode },
    });
    const { messages } = await read(
      jsonLines([
        line('1', null, 'user', 'Tidy up.'),
        line('2', '1', 'attachment', undefined, queued('Never delete logs.', 'prompt')),
        line('3', '2', 'attachment', undefined, queued('A task ended.', 'task-notification')),
        line('4', '3', 'assistant', 'Done.'),
      ]),
    );
    expect(messages).toEqual([user('Tidy up.'), user('Never delete logs.'), assistant('Done.')]);
  });
});

describe('data sets', () => {
  it('gives the calls of ShareGPT ids, so that results can answer them', async () => {
    const conversations = [
      { from: 'Human', value: 'Weather?' },
      { from: 'function_call', value: '{"name":"weather","arguments":{"city":"Oslo"}}' },
      { from: 'observation', value: 'Rain' },
    ];
    expect((await read([{ id: 7, system: 'Be brief.', conversations }])).messages).toMatchObject([
      { role: 'system', content: 'Be brief.' },
      user('Weather?'),
      { tool_calls: [{ id: 'call_3_1', function: { name: 'weather', arguments: '{"city":"Oslo"}' } }] },
      { tool_call_id: 'call_3_1', content: 'Rain' },
    ]);
  });

  it('reads dated sessions as one conversation, and sessions with ids as several', async () => {
    const sessions = [
      { sentAt: '2024-01-01', messages: [user('A')], ids: ['a'] },
      { sentAt: '2024-02-01', messages: [user('B')], ids: ['b'] },
    ];
    expect((await read({ id: 'c1', sessions })).histories).toMatchObject([
      {
        conversationId: 'c1',
        messages: [{ sourceId: 'a' }, { sourceId: 'b', sentAt: '2024-02-01T00:00:00.000Z' }],
      },
    ]);
    const named = sessions.map((session, id) => ({ ...session, id }));
    expect((await read({ sessions: named })).histories).toHaveLength(2);
  });

  it.each([
    ['anthropic', [assistant([{ type: 'tool_use', id: 'a', name: 'f', input: {} }])]],
    ['openai-responses', [user('Hi'), { type: 'function_call', call_id: 'a', name: 'f', arguments: '{}' }]],
    ['ai-sdk', [{ id: 'a', role: 'user', parts: [{ type: 'text', text: 'Hi' }] }]],
    ['gemini', [{ parts: [{ text: 'Hi' }] }, { role: 'model', parts: ['Hello.'] }]],
    ['openai', chat(1)],
  ])('recognises a plain list of %s messages', async (format, messages) => {
    expect((await read(messages)).histories).toMatchObject([
      { format, messages: { length: messages.length } },
    ]);
  });

  it.each([
    { systemInstruction: { role: 'user', parts: [{ text: 'Be brief.' }] } },
    { system_instruction: { parts: { text: 'Be brief.' } } },
    { model: 'gemini-2.5-flash', config: { systemInstruction: 'Be brief.' } },
  ])('reads a request to Gemini with its instructions: %j', async (request) => {
    const { histories } = await read({ contents: [{ role: 'user', parts: 'Hi' }], ...request });
    const messages = [
      { role: 'system', parts: [{ text: 'Be brief.' }] },
      { role: 'user', parts: [{ text: 'Hi' }] },
    ];
    expect(histories).toMatchObject([
      { format: 'gemini', messages: messages.map((message) => ({ message })) },
    ]);
  });

  it('keeps a long number exact', async () => {
    const { histories } = await read(
      '{"id":12345678901234567891,"messages":[{"role":"user","content":"a","n":12345678901234567891}]}',
    );
    expect(histories[0].conversationId).toBe('12345678901234567891');
    expect(writeJson(histories[0].messages[0].message)).toContain('12345678901234567891');
  });

  it('gives equal examples ids of their own', async () => {
    const { histories } = await read(jsonLines([{ messages: chat(1) }, { messages: chat(1) }]));
    expect(histories[1].conversationId).toBe(`${histories[0].conversationId}-2`);
  });
});

describe('how a file is saved', () => {
  const records = [{ messages: [user('Grüße, 世界 🙂')] }, { messages: chat(2) }];

  it.each([
    ['with a byte order mark', `\uFEFF${jsonLines(records)}`],
    ['with CRLF and blank lines', `\r\n${jsonLines(records).replaceAll('\n', '\r\n \r\n')}`],
    ['with no last line break', jsonLines(records).trim()],
    ['as an array', JSON.stringify(records)],
    ['as an indented array with a byte order mark', `\uFEFF${JSON.stringify(records, undefined, 2)}`],
    [
      'as indented objects one after another',
      records.map((record) => JSON.stringify(record, undefined, 2)).join('\n'),
    ],
  ])('changes nothing %s', async (_, text) => {
    const clean = await read(jsonLines(records));
    expect(clean.histories).toHaveLength(2);
    expect(await read(text)).toEqual(clean);
  });

  it('costs a bad line only itself, even the first', async () => {
    const { histories, problems } = await read(
      `{"messages": [{"role"}\n\n${jsonLines([records[0], { a: 1 }, records[1]])}`,
    );
    expect(histories).toHaveLength(2);
    expect(problems).toEqual([
      { place: 'line 1', problem: expect.stringContaining('not valid JSON') },
      { place: 'line 4', problem: expect.stringContaining('not a conversation') },
    ]);
  });

  it('reports stray text above a document once', async () => {
    const { problems } = await read(`// Saved by hand\n${JSON.stringify(records, undefined, 2)}`);
    expect(problems).toEqual([{ place: 'record 1', problem: expect.stringContaining('Unexpected "/"') }]);
  });

  it('reads a role in any letter case', async () => {
    expect((await read([{ role: ' User ', content: 'Hi' }])).messages).toEqual([user('Hi')]);
  });

  it('keeps what comes before a cut', async () => {
    const { histories, problems } = await read(JSON.stringify(records).slice(0, -20));
    expect(histories).toHaveLength(1);
    expect(problems).toEqual([{ place: 'record 2', problem: expect.stringContaining('cut off') }]);
  });

  it.each(['utf16le', 'latin1'] as const)('names the encoding of a file in %s', async (encoding) => {
    const mark = encoding === 'utf16le' ? '\uFEFF' : '';
    const { histories, problems } = await read(
      Buffer.from(mark + JSON.stringify([user('Grüße dir')]), encoding),
    );
    expect(histories).toEqual([]);
    expect(problems[0].problem).toContain('UTF-8');
  });
});
