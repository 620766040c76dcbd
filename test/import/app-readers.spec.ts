import { describe, expect, it } from 'vitest';
import { writeJson } from '#contracts';
import {
  codexHeader,
  codexItem,
  codexLine,
  codexMessage,
  codexTurn,
  details,
  libreExport,
  libreMessages,
  png,
  samples,
  studioPrompt,
  studioTurn,
  webUiChat,
  webUiMessages,
} from './app-exports.js';
import { assistant, jsonLines, read, user } from './exports.js';

/** As they are sent to the server. */
async function messagesIn(file: string | object) {
  const { messages, problems } = await read(file);
  expect(problems).toEqual([]);
  return JSON.parse(writeJson(messages));
}

const call = (id: string, name: string, input: object) => ({ type: 'tool_use', id, name, input });
const result = (id: string, content: string) => ({ type: 'tool_result', tool_use_id: id, content });
const text = (said: string) => ({ type: 'text', text: said });

describe('an Open WebUI export', () => {
  const regenerated = ['When?', 'At nine.', { role: 'assistant', content: 'At ten.', parentId: 'm1' }];
  const replyOf = async (reply: string | Record<string, unknown>) =>
    (await messagesIn([webUiChat(['When?', reply])])).slice(1);

  it('keeps the texts of a reply apart', async () => {
    const said = (words: string) => ({ type: 'message', content: [{ type: 'output_text', text: words }] });
    const output = [said('First.'), { type: 'reasoning' }, said('Second.')];
    expect(await replyOf({ output })).toEqual([assistant([text('First.'), text('\n\nSecond.')])]);
  });

  it("gives the current branch with its ids and times, and none of the app's fields", async () => {
    const { histories, leftOut } = await read([
      webUiChat(regenerated, { params: { system: 'Be brief.' } }, 'm2'),
    ]);
    expect(histories).toMatchObject([
      { conversationId: 'w1', metadata: { title: 'Ferries', sourceUserId: 'u7' } },
    ]);
    expect(histories[0].messages).toEqual([
      { message: { role: 'system', content: 'Be brief.' } },
      { message: user('When?'), sourceId: 'm1', sentAt: '2025-10-09T08:53:20.000Z' },
      { message: assistant('At nine.'), sourceId: 'm2', sentAt: '2025-10-09T08:53:21.000Z' },
    ]);
    expect(leftOut).toEqual({ 'messages on other branches': 1 });
  });

  it.each([
    ['a dump of the database', [{ id: 'w1', chat: JSON.stringify(webUiChat(regenerated).chat) }]],
    ['a row by itself', webUiChat(regenerated)],
    ['the chat of a row', [webUiChat(regenerated).chat]],
    ['a chat whose current message is gone', [webUiChat(regenerated, {}, 'deleted')]],
    ['a chat with no tree', [webUiChat([], { messages: webUiMessages(regenerated) })]],
    ['a plain list', webUiMessages(regenerated)],
    ['a plain list, newest first', webUiMessages(regenerated).reverse()],
    [
      'a plain list with no childrenIds',
      webUiMessages(regenerated).map((one) => ({ ...one, childrenIds: undefined })),
    ],
    ['{messages}', { id: 'w1', messages: webUiMessages(regenerated) }],
    ['a message on each line', jsonLines(webUiMessages(regenerated))],
  ])('reads %s', async (_, file) => {
    expect(await messagesIn(file)).toEqual([user('When?'), assistant('At ten.')]);
  });

  it('keeps what came before a message whose parent is missing', async () => {
    const messages = webUiMessages(['A', 'B', 'C', 'D']).toSpliced(1, 1).reverse();
    expect(await messagesIn(messages)).toEqual([user('A'), user('C'), assistant('D')]);
  });

  it('mends replies that were saved without their role, parent or time', async () => {
    const row = webUiChat([
      ...regenerated,
      { role: 'user', content: 'Back?' },
      { role: 'assistant', content: 'At six.' },
    ]);
    const { m1, m2, m4, m5 } = row.chat.history.messages;
    const messages = {
      m1,
      m2,
      m3: { content: 'At ten.' },
      m4: { ...m4, childrenIds: [] },
      m5: { ...m5, parentId: null },
    };
    expect(await messagesIn({ ...row, chat: { history: { currentId: 'm5', messages } } })).toEqual([
      user('When?'),
      assistant('At ten.'),
      user('Back?'),
      assistant('At six.'),
    ]);
  });

  it('takes a list that links nothing for one branch', async () => {
    const messages = [user('A'), assistant('B')];
    expect(await messagesIn(messages.map((message) => ({ ...message, parentId: null })))).toEqual(messages);
  });

  it('prefers output items to their Markdown, and drops a call that never ended', async () => {
    const said = (words: string) => ({ type: 'message', content: [{ type: 'output_text', text: words }] });
    const output = [
      { type: 'reasoning', content: [{ type: 'output_text', text: 'Hm.' }] },
      said('Looking.'),
      { type: 'function_call', call_id: 'a', name: 'f', arguments: '{"n": 1}' },
      { type: 'function_call', call_id: 'b', name: 'f', arguments: '' },
      { type: 'function_call_output', call_id: 'a', output: [{ type: 'input_text', text: 'one' }] },
      { type: 'function_call_output', call_id: 'b', output: 'two' },
      { type: 'open_webui:code_interpreter', code: 'print(9)', output: { stdout: '9' } },
      { type: 'function_call', call_id: 'stopped', name: 'f', arguments: '{"n' },
      said('Nine.'),
    ];
    expect(await replyOf({ content: 'As shown.', output })).toEqual([
      assistant([text('Looking.'), call('a', 'f', { n: 1 }), call('b', 'f', {})]),
      user([result('a', 'one'), result('b', 'two')]),
      assistant([call('call_2_1', 'code_interpreter', { code: 'print(9)' })]),
      user([result('call_2_1', '{"stdout":"9"}')]),
      assistant('Nine.'),
    ]);
  });

  const input = `{"q": "<it's>"}`;
  const own = { type: 'tool_calls', done: 'true', id: 'a', name: 'f', arguments: JSON.stringify(input) };
  it.each([
    ['its result in an attribute', details({ ...own, result: '"a & b"' })],
    ['its result in the body', details(own, '&quot;a &amp; b&quot;')],
    [
      'lists of calls and results',
      details({
        type: 'tool_calls',
        content: JSON.stringify([{ id: 'a', function: { name: 'f', arguments: input } }]),
        results: JSON.stringify([{ tool_call_id: 'a', content: 'a & b' }]),
      }),
    ],
  ])('reads a <details> element with %s', async (_, element) => {
    expect(await replyOf(`Looking.\n${element}Found.`)).toEqual([
      assistant([text('Looking.'), call('a', 'f', { q: "<it's>" })]),
      user([result('a', 'a & b')]),
      assistant('Found.'),
    ]);
  });

  it("reads the interpreter's element", async () => {
    const element = details(
      { type: 'code_interpreter', output: '{"stdout":"9"}' },
      '```python\nprint(9)\n```',
    );
    expect(await replyOf(element)).toEqual([
      assistant([call('call_2_1', 'code_interpreter', { code: 'print(9)' })]),
      user([result('call_2_1', '{"stdout":"9"}')]),
    ]);
  });

  it.each([
    `${details({ type: 'reasoning' }, '> I could end with </details>\n> or not.')}Yes.`,
    '<details type="reasoning" done="true"><summary>Thought</summary>&gt; Hm.</details>Yes.',
    'Yes.\n<details type="reasoning" done="false">\n<summary>Thinking</summary>\n> Stopped he',
    `${details({ ...own, done: 'false' })}Yes.`,
    '<think>\nHm.\n</think>\n\nYes.',
  ])('leaves only the answer of %j', async (content) => {
    expect(await replyOf(content)).toEqual([assistant('Yes.')]);
  });

  it.each([
    '<details open="true"><summary>Spoiler</summary>He did.</details>',
    'It writes `<details type="reasoning">` there.',
    `Like this:\n\`\`\`html\n${details({ type: 'reasoning' })}\`\`\``,
  ])("keeps the model's own %j", async (content) => {
    expect(await replyOf(content)).toEqual([assistant(content)]);
  });

  it('keeps the files that the export holds, and names the others', async () => {
    const files = [
      { type: 'image', url: `data:image/png;base64,${png}` },
      { type: 'file', name: 'map.png', content_type: 'image/png', url: 'f1' },
      { type: 'file', name: 'a.txt', file: { data: { content: 'Always refund.' } } },
      { type: 'collection', name: 'Timetables' },
    ];
    expect(await messagesIn([webUiChat([{ content: 'See.', files }])])).toMatchObject([
      user([
        { type: 'image', source: { data: png } },
        text('[image: map.png]'),
        { type: 'document', title: 'a.txt', source: { data: 'Always refund.' } },
        text('[file: Timetables]'),
        text('See.'),
      ]),
    ]);
  });

  it('takes a merged reply, and no error for a reply', async () => {
    expect(await replyOf({ content: 'One.', merged: { content: 'Both.' } })).toEqual([assistant('Both.')]);
    expect(await replyOf({ content: 'Could not connect.', error: true })).toEqual([]);
    expect(await replyOf({ content: 'At ni', error: { content: 'Timeout' } })).toEqual([assistant('At ni')]);
  });

  it('gives temporary chats ids of their own, and names a bad field', async () => {
    const chats = [webUiChat(['A']), webUiChat([{ role: 'robot' }]), webUiChat(['B'])];
    const { histories, problems } = await read(chats.map((chat) => ({ ...chat, id: 'local' })));
    expect(new Set(histories.map(({ conversationId }) => conversationId)).size).toBe(2);
    expect(problems).toEqual([
      { place: 'record 2', problem: expect.stringContaining('chat.history.messages.m1.role') },
    ]);
  });
});

describe('a LibreChat export', () => {
  it('keeps the texts of a reply apart, and reads `text` where the parts have none', async () => {
    const content = [text('One.'), { type: 'think', think: 'Hm.' }, text('Two.')];
    const messages = libreMessages(['A?', { content }, 'B?', { content: [text('')], text: 'Three.' }]);
    expect(await messagesIn(libreExport({ messages }))).toEqual([
      user('A?'),
      assistant([text('One.'), text('\n\nTwo.')]),
      user('B?'),
      assistant('Three.'),
    ]);
  });

  const flat = libreMessages([
    'When?',
    'At nine.',
    { text: 'At ten.', isCreatedByUser: false, parentMessageId: 'm1' },
  ]);
  const tree = [{ ...flat[0], children: flat.slice(1) }];
  const replyOf = async (reply: Record<string, unknown>) =>
    (await messagesIn(libreExport({ messages: libreMessages(['When?', reply]) }))).slice(1);

  it.each([
    ['flat', libreExport({ messages: flat })],
    ['recursive', libreExport({ messagesTree: tree })],
    ['recursive under `messages`', libreExport({ messages: tree })],
    ['made before a reload', libreExport({ conversationId: 'new', messages: flat })],
    ['as a plain list', flat],
    ['as a dump', jsonLines(flat.map((one) => ({ ...one, createdAt: { $date: one.createdAt } })))],
  ])('gives the newest branch, %s', async (_, file) => {
    const { histories, leftOut } = await read(file);
    expect(histories).toMatchObject([{ conversationId: 'l1' }]);
    expect(histories[0].messages).toEqual([
      { message: user('When?'), sourceId: 'm1', sentAt: '2025-10-09T08:53:20.000Z' },
      { message: assistant('At ten.'), sourceId: 'm3', sentAt: '2025-10-09T08:53:22.000Z' },
    ]);
    expect(leftOut).toEqual({ 'messages on other branches': 1 });
  });

  it('keeps the conversations of a dump apart', async () => {
    const other = libreMessages(['Hi']).map((one) => ({ ...one, conversationId: 'l2' }));
    expect((await read([flat[0], ...other, flat[1]])).histories).toMatchObject([
      { conversationId: 'l1', messages: { length: 2 } },
      { conversationId: 'l2', messages: { length: 1 } },
    ]);
  });

  it('reads a recursive export that is deeper than the stack', async () => {
    const depth = 5000;
    const nodes = Array.from({ length: depth }, (_, at) => `{"messageId":"${at}","text":"a","children":[`);
    const { messages } = await read(`{"messagesTree":[${nodes.join('')}${']}'.repeat(depth)}]}`);
    expect(messages).toHaveLength(depth);
  });

  it("spells an agent's parts as a tool loop, with what the user typed meanwhile", async () => {
    const content = [
      { type: 'think', think: 'Hm.' },
      null,
      { type: 'text', text: 'Looking.', tool_call_ids: ['a'] },
      { type: 'tool_call', tool_call: { id: 'a', name: 'f', args: 'plain words', output: 'one' } },
      { type: 'steer', steer: 'Only Sundays.' },
      {
        type: 'tool_call',
        tool_call: { id: 'b', type: 'function', function: { name: 'g', arguments: '{}', output: 'two' } },
      },
      { type: 'agent_update', agent_update: { agentId: 'agent_1' } },
      { type: 'text', text: { value: 'At nine.\\ue202turn0search1 \uE203Daily.\uE204\uE202turn0news2' } },
      { type: 'error', error: 'Timeout' },
    ];
    expect(await replyOf({ text: 'Looking. At nine.', content })).toEqual([
      assistant([text('Looking.'), call('a', 'f', { input: 'plain words' })]),
      user([result('a', 'one')]),
      user('Only Sundays.'),
      assistant([call('b', 'g', {})]),
      user([result('b', 'two')]),
      assistant('At nine. Daily.'),
    ]);
  });

  it('leaves out the thinking in an older reply, and an error', async () => {
    expect(await replyOf({ text: ':::thinking\nHm.\n:::\nAt nine.' })).toEqual([assistant('At nine.')]);
    expect(await replyOf({ text: 'Something went wrong.', error: true })).toEqual([]);
  });
});

describe('an AI Studio prompt', () => {
  it('keeps a space between signed parts, and two replies in a row apart', async () => {
    const parts = [
      { text: 'At', thoughtSignature: 'QQ==' },
      { text: ' ' },
      { text: 'nine.', thoughtSignature: 'Qg==' },
    ];
    const chunks = [
      { role: 'user', text: 'When?' },
      { role: 'model', text: 'At nine.', parts },
      { role: 'model', text: 'Or ten.' },
    ];
    const [, reply] = await messagesIn(studioPrompt(chunks));
    expect(reply.parts).toEqual([...parts, { text: '\n\n' }, { text: 'Or ten.' }]);
  });

  const idOf = async (chunks: Record<string, unknown>[], name: string) =>
    (await read(studioPrompt(chunks), name)).histories[0].conversationId;
  const [first, second] = [studioTurn('When?', 'At nine.'), studioTurn('And back?', 'At six.')];

  it('joins chunks and streamed parts, and keeps signatures but not thoughts', async () => {
    expect(await messagesIn(samples['ai-studio'])).toEqual([
      { role: 'system', parts: [{ text: 'Be brief.' }] },
      {
        role: 'user',
        parts: [{ inlineData: { mimeType: 'image/png', data: png } }, { text: 'When is the ferry?' }],
      },
      {
        role: 'model',
        parts: [
          { executableCode: { language: 'PYTHON', code: 'print(9)' } },
          { codeExecutionResult: { outcome: 'OUTCOME_OK', output: '9' } },
          { text: 'At nine.' },
          { text: '', thoughtSignature: 'c2lnbg==' },
        ],
      },
    ]);
  });

  it('names files in Drive, takes an edit, and leaves out a failure', async () => {
    const chunks = [
      { role: 'user', driveDocument: { id: 'd1' } },
      { role: 'user', youtubeVideo: { id: 'v1' } },
      { role: 'model', errorMessage: 'An internal error has occurred.' },
      { role: 'user', text: 'Again.' },
      {
        role: 'model',
        text: 'At ten.',
        isEdited: true,
        parts: [{ text: 'At nine.', thoughtSignature: 'c2lnbg==' }],
      },
    ];
    expect(await messagesIn(studioPrompt(chunks))).toEqual([
      {
        role: 'user',
        parts: [{ text: '[file: Google Drive d1]' }, { text: '[video: https://www.youtube.com/watch?v=v1]' }],
      },
      { role: 'user', parts: [{ text: 'Again.' }] },
      { role: 'model', parts: [{ text: 'At ten.' }] },
    ]);
  });

  it('keeps its id as it grows and is downloaded again', async () => {
    expect(await idOf([...first, ...second], 'Ferries_ Føhr (1).json')).toBe(
      await idOf(first, 'Ferries: Føhr'),
    );
  });

  it('shares no id with a copy, a namesake or a sibling branch', async () => {
    const forked = [first[0]!, { ...first[1], branchParent: { promptId: 'prompts/p1' } }];
    const ids = await Promise.all([
      idOf(first, 'Ferries'),
      idOf(first, 'Copy of Ferries'),
      idOf(second, 'Ferries'),
      idOf([...forked, ...second], 'Branch of Ferries'),
      idOf([...forked, ...studioTurn('How much?', 'Ten.')], 'Branch of Ferries (1)'),
    ]);
    expect(new Set(ids).size).toBe(5);
  });

  it('gives each side of a comparison, and reads a bare list of chunks', async () => {
    const data = [studioPrompt(first), studioPrompt(studioTurn('When?', 'At ten.'))];
    expect((await read({ comparisonPrompt: { data } }, 'Ferries')).histories).toMatchObject([
      { conversationId: expect.stringMatching(/-1$/), metadata: { title: 'Ferries' } },
      {
        conversationId: expect.stringMatching(/-2$/),
        messages: [{}, { message: { parts: [{ text: 'At ten.' }] } }],
      },
    ]);
    expect(await messagesIn(first)).toEqual(await messagesIn(studioPrompt(first)));
  });
});

describe('a Codex log', () => {
  const logOf = (...lines: object[]) => jsonLines([codexHeader('x1'), ...lines]);
  const [first, second] = [codexTurn('A?', 'A.'), codexTurn('B?', 'B.')];
  const both = [user('A?'), assistant('A.'), user('B?'), assistant('B.')];

  it("gives items that the Responses API takes, without reasoning or Codex's own fields", async () => {
    expect(await messagesIn(jsonLines(samples.codex))).toEqual([
      user([
        { type: 'input_image', image_url: `data:image/png;base64,${png}`, detail: 'auto' },
        { type: 'input_text', text: 'When is the ferry?' },
      ]),
      { type: 'function_call', call_id: 'c1', name: 'ferries', arguments: '{"to":"Føhr"}' },
      { type: 'function_call_output', call_id: 'c1', output: '09:00' },
      { type: 'custom_tool_call', call_id: 'c2', name: 'apply_patch', input: '+9' },
      { type: 'custom_tool_call_output', call_id: 'c2', output: 'Done.' },
      { ...assistant('At nine.'), phase: 'final_answer' },
    ]);
  });

  it('leaves out an output whose call is missing, for which the server would refuse the whole thread', async () => {
    const orphan = codexItem({ type: 'function_call_output', call_id: 'gone', output: 'aborted' });
    expect(await messagesIn(logOf(...first, orphan, ...second))).toEqual(both);
  });

  it('keeps only what the user typed', async () => {
    const marked = (kind: string, said: string) => ({
      ...codexMessage('user', said),
      internal_chat_message_metadata_passthrough: { content_item_kinds: [kind] },
    });
    const items = [
      codexMessage('user', '# AGENTS.md instructions for /work\n\n<INSTRUCTIONS>\nTabs.\n</INSTRUCTIONS>'),
      codexMessage(
        'user',
        '<user_instructions>\nTabs.\n</user_instructions>',
        '<turn_aborted>Stopped.</turn_aborted>',
      ),
      marked('plugins.recommendations', 'Try these plugins.'),
      marked('user.text', '<skill>Mine</skill>'),
      codexMessage('user', '<environment_context> is a tag. Why?'),
      codexMessage(
        'user',
        '# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nFix it.',
      ),
    ];
    expect(await messagesIn(logOf(...items.map((item) => codexItem(item))))).toEqual(
      ['<skill>Mine</skill>', '<environment_context> is a tag. Why?', 'Fix it.'].map(user),
    );
  });

  it.each([
    ['with no reply', []],
    [
      'with a marked reply',
      [codexItem(codexMessage('assistant', 'Notes.'), { metadata: { compaction_output: true } })],
    ],
    ['with an unmarked reply', [codexItem(codexMessage('assistant', 'So far, A.'))]],
  ])('reads across a compaction %s', async (_, summary) => {
    const compacted = { message: 'Summary:\nSo far, A.', replacement_history: [codexMessage('user', 'A?')] };
    expect(
      await messagesIn(logOf(...first, ...summary, codexLine('compacted', compacted), ...second)),
    ).toEqual(both);
  });

  it('takes back the turns of a rollback', async () => {
    const aborted = codexItem(codexMessage('user', '<turn_aborted>Stopped.</turn_aborted>'));
    const rollback = (turns: number) =>
      codexLine('event_msg', { type: 'thread_rolled_back', num_turns: turns });
    expect(await messagesIn(logOf(...first, ...second, aborted, ...first, rollback(2), ...second))).toEqual(
      both,
    );
    expect(await messagesIn(logOf(...second, rollback(9), ...first, rollback(0), ...second))).toEqual(both);
  });

  it('gives a fork its own id, keeps joined logs apart, and leaves out subagents', async () => {
    const { histories, leftOut } = await read(
      jsonLines([
        codexHeader('fork', { forked_from_id: 'x1' }),
        codexHeader('x1'),
        ...first,
        ...second,
        codexLine('event_msg', { type: 'thread_name_updated', thread_name: 'Letters' }),
        codexHeader('helper', { source: { subagent: 'review' } }),
        ...first,
        codexHeader('x2'),
        ...second,
      ]),
    );
    expect(histories).toMatchObject([
      { conversationId: 'fork', metadata: { title: 'Letters' }, messages: { length: 4 } },
      { conversationId: 'x2', messages: { length: 2 } },
    ]);
    expect(leftOut).toEqual({ 'logs of subagents': 1 });
  });

  const session = { id: 'x1', timestamp: '2025-05-01T09:00:00.000Z', instructions: '' };
  const items = [
    { ...codexMessage('user', 'List.'), id: null },
    {
      type: 'local_shell_call',
      call_id: 'a',
      status: 'completed',
      action: { type: 'exec', command: ['ls'] },
    },
    { type: 'function_call_output', call_id: 'a', output: { content: 'a.ts', success: true } },
  ];
  it.each([
    ['bare lines', jsonLines([session, { record_type: 'state' }, ...items])],
    ['one document', { session, items }],
  ])('reads an early log of %s', async (_, file) => {
    expect((await read(file)).histories).toMatchObject([
      { conversationId: 'x1', startedAt: session.timestamp },
    ]);
    expect(await messagesIn(file)).toEqual([
      user('List.'),
      { type: 'function_call', call_id: 'a', name: 'shell', arguments: '{"type":"exec","command":["ls"]}' },
      { type: 'function_call_output', call_id: 'a', output: 'a.ts' },
    ]);
  });
});

describe.each(Object.entries(samples))('a file of %s', (name, sample) => {
  const records = name === 'codex' ? (sample as object[]) : [sample];
  const reversed = (_: string, value: unknown) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;

  it.each([
    ['with a byte order mark and CRLF', `\uFEFF${jsonLines(records).replaceAll('\n', '\r\n')}`],
    [
      'indented, with its keys in another order',
      records.map((one) => JSON.stringify(one, reversed, 2)).join('\n'),
    ],
    [
      'with its roles in capitals',
      jsonLines(records).replaceAll(/(?<="role":)"\w+"/g, (role) => role.toUpperCase()),
    ],
    ['with a no-break space in a tag', jsonLines(records).replace(' name=', '\u00A0name=')],
  ])('reads the same %s', async (_, file) => {
    const clean = await read(jsonLines(records));
    expect(clean.histories).toHaveLength(1);
    expect(await read(file)).toEqual(clean);
  });
});

describe('a file of a known but unsupported kind', () => {
  it.each<[string | object, RegExp]>([
    [
      { total_files: 1, data_files: [{ category: 'conversations', export_url: 'u' }] },
      /manifest of a Claude.*download/,
    ],
    [[1, 2].map((uuid) => ({ uuid, email_address: 'e' })), /account data.*conversations\.json/],
    [{ uuid: 'p', name: 'Garden', docs: [] }, /project.*conversations\.json/],
    [[{ conversations_memory: 'Likes ferries.' }], /memory.*conversations\.json/],
    [[{ id: 's', conversation_id: 'c', is_anonymous: true }], /shared links.*conversations\.json/],
    [jsonLines([1, 2].map((ts) => ({ session_id: 's', ts, text: 'Hi' }))), /typed prompts.*\.codex/],
    [
      jsonLines([{ type: 'thread.started', thread_id: 't' }, { type: 'turn.started' }]),
      /codex exec.*\.codex/,
    ],
    [jsonLines([{ display: 'Hi', pastedContents: {}, sessionId: 's' }]), /typed prompts.*\.claude/],
    [[{ user_id: 'u', type: 'rating', data: {}, meta: {}, snapshot: {} }], /ratings.*Export Chats/],
    [[{ id: 'm', base_model_id: 'qwen3' }], /models.*Export Chats/],
    [{ presetId: 'p', endpoint: 'openAI' }, /preset.*JSON/],
    [{ applets: [] }, /list of apps.*Drive/],
    [[{ header: 'Gemini Apps', products: [], time: 't' }], /Takeout.*Convert/],
    [{ sessionId: 's', projectHash: 'h', messages: [{ type: 'gemini' }] }, /Gemini CLI.*Convert/],
    ['\uFEFF<!DOCTYPE html>\n<html>', /web page.*conversations\.json/],
    ['SQLite format 3\0', /SQLite.*Export Chats/],
    ['# Conversation\r\n- conversationId: l1\r\n', /LibreChat.*JSON/],
    ['Conversation\n########################\nconversationId: l1\n', /LibreChat.*JSON/],
    ['sender,text,isCreatedByUser\nUser,Hi,true\n', /LibreChat.*JSON/],
    ['### USER\nHi\n', /Open WebUI.*JSON/],
    [`${'chats/'.padEnd(257, '\0')}ustar`, /tar archive.*Unpack/],
  ])('gets one message that says what to do: %j', async (file, advice) => {
    expect(await read(file)).toMatchObject({
      histories: [],
      problems: [{ place: 'whole file', problem: expect.stringMatching(advice) }],
    });
  });
});
