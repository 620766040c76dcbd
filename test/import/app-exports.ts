// Made-up chats in the shapes that Open WebUI, LibreChat, AI Studio and Codex save.

/** A one-pixel PNG. */
export const png =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

type Fields = Record<string, unknown>;

/** Users and replies take turns. Each message follows the one before, unless it names its `parentId`. */
export function webUiMessages(said: (string | Fields)[]) {
  const messages = said.map((fields, index) => ({
    id: `m${index + 1}`,
    parentId: index === 0 ? null : `m${index}`,
    role: index % 2 === 0 ? 'user' : 'assistant',
    timestamp: 1760000000 + index,
    ...(index % 2 === 1 && { model: 'qwen3:8b', modelIdx: 0, done: true, usage: { total_tokens: 40 } }),
    ...(typeof fields === 'string' ? { content: fields } : fields),
  }));
  return messages.map((message) => ({
    ...message,
    childrenIds: messages.filter(({ parentId }) => parentId === message.id).map(({ id }) => id),
  }));
}

export function webUiChat(said: (string | Fields)[], fields: Fields = {}, currentId = `m${said.length}`) {
  const messages = webUiMessages(said);
  const history = { currentId, messages: Object.fromEntries(messages.map((one) => [one.id, one])) };
  const chat = { id: '', title: 'Ferries', params: {}, history, messages: messages.slice(0, 1), ...fields };
  return { id: 'w1', user_id: 'u7', title: 'Ferries', chat, created_at: 1759999999, meta: { tags: [] } };
}

export function details(attributes: Record<string, string>, body = '') {
  const escaped = (text: string) =>
    text.replaceAll('&', '&amp;').replaceAll('"', '&quot;').replaceAll("'", '&#x27;');
  const list = Object.entries(attributes).map(([name, value]) => `${name}="${escaped(value)}"`);
  return `<details ${list.join(' ')}>\n<summary>Done</summary>\n${body && `${body}\n`}</details>\n`;
}

export function libreMessages(said: (string | Fields)[]) {
  return said.map((fields, index) => ({
    messageId: `m${index + 1}`,
    conversationId: 'l1',
    parentMessageId: index === 0 ? '00000000-0000-0000-0000-000000000000' : `m${index}`,
    isCreatedByUser: index % 2 === 0,
    sender: index % 2 === 0 ? 'User' : 'GPT-5',
    createdAt: new Date(1760000000000 + 1000 * index).toISOString(),
    error: false,
    tokenCount: 7,
    ...(typeof fields === 'string' ? { text: fields } : { text: '', ...fields }),
  }));
}

export const libreExport = (fields: Fields) => ({
  conversationId: 'l1',
  endpoint: 'agents',
  title: 'Ferries',
  exportAt: '09:30:00 GMT+0100 (Central European Standard Time)',
  ...fields,
});

export const studioPrompt = (chunks: Fields[], instructions?: string) => ({
  runSettings: { temperature: 1, model: 'models/gemini-3-pro-preview' },
  systemInstruction: { text: instructions },
  chunkedPrompt: { chunks, pendingInputs: [{ text: 'An unsent draft', role: 'user' }] },
});

export const studioTurn = (question: string, answer: string) => [
  { text: question, role: 'user', tokenCount: 4, createTime: '2026-03-01T09:30:00.123Z' },
  { text: answer, role: 'model', finishReason: 'STOP', parts: [{ text: answer }] },
];

export const codexLine = (type: string, payload: Fields, fields: Fields = {}) => ({
  timestamp: '2026-03-01T09:30:00.000Z',
  type,
  payload,
  ...fields,
});

export const codexHeader = (id: string, fields: Fields = {}) =>
  codexLine('session_meta', { id, timestamp: '2026-03-01T09:00:00.000Z', source: 'cli', ...fields });

export const codexMessage = (role: string, ...texts: string[]) => ({
  type: 'message',
  role,
  content: texts.map((text) => ({ type: role === 'assistant' ? 'output_text' : 'input_text', text })),
});

export const codexItem = (item: Fields, fields?: Fields) => codexLine('response_item', item, fields);

export const codexTurn = (question: string, answer: string) => [
  codexLine('turn_context', { model: 'gpt-5.5' }),
  codexItem(codexMessage('user', question)),
  codexLine('event_msg', { type: 'user_message', message: question }),
  codexLine('event_msg', { type: 'agent_message', message: answer }),
  codexItem(codexMessage('assistant', answer)),
];

const ferries = { name: 'ferries', arguments: '{"to":"Føhr"}' };
const thought = 'Let me look.';

/** One chat of each app, with a thought, an image and a call. Its last words are "At nine.". */
export const samples = {
  'open-webui': [
    webUiChat(
      [
        { content: 'When is the ferry?', files: [{ type: 'image', url: `data:image/png;base64,${png}` }] },
        details({ type: 'reasoning', done: 'true' }, `> ${thought}`) +
          details({ type: 'tool_calls', done: 'true', id: 'c1', ...ferries, result: '"09:00"' }) +
          'At nine.',
      ],
      { params: { system: 'Be brief.' } },
    ),
  ],
  librechat: libreExport({
    options: { promptPrefix: 'Be brief.' },
    messages: libreMessages([
      { text: 'When is the ferry?', files: [{ filename: 'map.png', type: 'image/png' }] },
      {
        content: [
          { type: 'think', think: thought },
          { type: 'text', text: '', tool_call_ids: ['c1'] },
          {
            type: 'tool_call',
            tool_call: { id: 'c1', name: 'ferries', args: ferries.arguments, output: '09:00' },
          },
          { type: 'text', text: 'At nine.' },
        ],
      },
    ]),
  }),
  'ai-studio': studioPrompt(
    [
      { role: 'user', inlineImage: { mimeType: 'image/png', data: png }, tokenCount: 258 },
      { role: 'user', text: 'When is the ferry?', createTime: '2026-03-01T09:30:00.123Z' },
      { role: 'model', text: thought, isThought: true, parts: [{ text: thought, thought: true }] },
      { role: 'model', executableCode: { language: 'PYTHON', code: 'print(9)' } },
      { role: 'model', codeExecutionResult: { outcome: 'OUTCOME_OK', output: '9' } },
      {
        role: 'model',
        text: 'At nine.',
        parts: [{ text: 'At ' }, { text: 'nine.' }, { text: '', thoughtSignature: 'c2lnbg==' }],
      },
    ],
    'Be brief.',
  ),
  codex: [
    codexHeader('x1'),
    codexItem(codexMessage('developer', '<permissions instructions>Ask first.</permissions instructions>')),
    codexItem(codexMessage('user', '<environment_context>\n<cwd>/work</cwd>\n</environment_context>')),
    codexItem({
      type: 'message',
      role: 'user',
      content: [
        { type: 'input_text', text: '<image name=[Image #1]>' },
        { type: 'input_image', image_url: `data:image/png;base64,${png}` },
        { type: 'input_text', text: '</image>' },
        { type: 'input_text', text: 'When is the ferry?' },
      ],
    }),
    codexItem({ type: 'reasoning', id: 'rs_1', summary: [{ text: thought }], encrypted_content: 'gAAAA' }),
    codexItem({
      type: 'function_call',
      id: 'fc_1',
      call_id: 'c1',
      ...ferries,
      internal_chat_message_metadata_passthrough: {},
    }),
    codexItem({ type: 'function_call_output', call_id: 'c1', output: '09:00' }),
    codexItem({
      type: 'custom_tool_call',
      status: 'completed',
      call_id: 'c2',
      name: 'apply_patch',
      input: '+9',
    }),
    codexItem({ type: 'custom_tool_call_output', call_id: 'c2', output: 'Done.' }),
    codexItem({ ...codexMessage('assistant', 'At nine.'), id: 'msg_1', phase: 'final_answer' }),
  ],
};
