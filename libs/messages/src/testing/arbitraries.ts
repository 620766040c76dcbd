import fc from 'fast-check';
import { finishes, formats, type Format } from '#contracts';
import * as sample from './samples.js';

const { assistant, user } = sample;
const png = sample.pngBase64(300, 200);
const pngUrl = `data:image/png;base64,${png}`;
const pdf = btoa('%PDF-1.4 /Type /Page');
const mark = { cache_control: { type: 'ephemeral' } };

const words = fc.constantFrom(
  'Hello there.',
  'The gate code is 5521.',
  '',
  ' ',
  'cut \ud83d',
  '<|endoftext|>\u0000',
  'many words '.repeat(80),
);
const id = fc.constantFrom('a', 'a', 'b', 'c', '', 'functions.x:0', 'x'.repeat(50), 'call_tl2_0');
const name = fc.constantFrom('lookup', 'lookup', 'my.tool', '');
const input = fc.oneof(
  words.map((query) => ({ query, code: 5521 })),
  fc.constantFrom<unknown>({}, [1], 'text', null),
);
const args = fc.oneof(
  input.map((value) => JSON.stringify(value)),
  fc.constantFrom('', '{"query": "cut'),
);

const some = <T>(part: fc.Arbitrary<T>) => fc.array(part, { maxLength: 4 });
const any = (...options: fc.Arbitrary<unknown>[]) => fc.oneof(...options);
const oneOf = (...values: unknown[]) => fc.constantFrom(...values);
const text = words.map(sample.text);

const chatContent = any(
  words,
  some(
    any(
      text,
      oneOf(
        { type: 'image_url', image_url: { url: pngUrl } },
        { type: 'image_url', image_url: { url: 'https://example.com/a.png', detail: 'low' } },
        { type: 'input_audio', input_audio: { data: 'UklGRg==', format: 'wav' } },
        { type: 'file', file: { file_id: 'file-1' } },
        { type: 'file', file: { filename: 'a.pdf', file_data: `data:application/pdf;base64,${pdf}` } },
      ),
    ),
  ),
);
const googleSigned = { extra_content: { google: { thought_signature: 'c2ln' } } };
const chatCall = any(
  id.map((own) => ({ ...sample.chatCall(own), ...googleSigned })),
  fc.tuple(id, args, name).map((call) => sample.chatCall(...call)),
  id.map((own) => ({ id: own, type: 'custom', custom: { name: 'shell', input: 'ls' } })),
);
const chat = any(
  chatContent.map(user),
  fc.record({ role: oneOf('system', 'developer'), content: words }),
  fc.record(
    {
      role: oneOf('assistant'),
      content: any(words, some(text), oneOf(null)),
      tool_calls: some(chatCall),
      reasoning_content: words,
    },
    { requiredKeys: ['role'] },
  ),
  fc.tuple(id, chatContent).map((result) => sample.chatResult(...result)),
  oneOf(
    { ...assistant(null), function_call: { name: 'a', arguments: '{}' } },
    { role: 'function', name: 'a', content: 'ok' },
    { ...assistant(null), refusal: 'No.' },
    { ...assistant('Signed.'), ...googleSigned },
  ),
);

const block = any(
  text,
  text.map((own) => ({ ...own, ...mark })),
  oneOf(
    sample.imageBlock(png),
    { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: pdf } },
    {
      type: 'document',
      title: 'Notes',
      source: { type: 'text', media_type: 'text/plain', data: 'Code 5521' },
    },
  ),
);
const toolResult = fc.tuple(id, any(words, some(block))).map((result) => sample.toolResult(...result));
const replyBlock = any(
  text,
  words.map(sample.thinking),
  fc.tuple(id, input).map((call) => sample.toolUse(...call)),
  oneOf(
    { type: 'redacted_thinking', data: 'c2VhbGVk', ...mark },
    { type: 'thinking', thinking: 'Unsigned.' },
    { type: 'compaction', content: 'So far.', signature: 'c2ln' },
    { type: 'server_tool_use', id: 'srv', name: 'web_search', input: { query: 'ferries' } },
    { type: 'web_search_tool_result', tool_use_id: 'srv', content: [{ encrypted_content: 'x'.repeat(900) }] },
  ),
);
const anthropic = any(
  any(words, some(any(block, toolResult))).map(user),
  some(toolResult).map(user),
  any(words, some(replyBlock), some(replyBlock)).map(assistant),
  words.map((content) => ({ role: 'system', content })),
  any(
    words.map((content) => ({ role: 'system', content, clear_at: 'next_user_message' })),
    oneOf(
      { role: 'system', output_config: { effort: 'low' } },
      {
        role: 'system',
        content: [{ type: 'tool_addition', tool: { type: 'tool_reference', name: 'lookup' } }],
      },
    ),
  ),
  some(replyBlock).map((content) => ({
    id: 'msg_1',
    type: 'message',
    ...assistant(content),
    usage: {},
    diagnostics: null,
  })),
);

const inputContent = any(
  words,
  some(
    any(
      words.map((own) => ({ type: 'input_text', text: own })),
      oneOf(
        { type: 'input_image', image_url: pngUrl, detail: 'auto' },
        { type: 'input_file', file_id: 'file-1' },
      ),
    ),
  ),
);
const outputText = words.map((own) => ({ type: 'output_text', text: own, annotations: [] }));
const responses = any(
  inputContent.map(user),
  fc.record({ role: oneOf('assistant', 'developer'), content: words }),
  some(outputText).map((content) => ({
    type: 'message',
    id: 'msg_1',
    status: 'completed',
    ...assistant(content),
  })),
  words.map((summary) => sample.reasoningItem('rs_1', summary)),
  fc.tuple(id, args).map((call) => sample.callItem(...call)),
  fc.tuple(id, inputContent).map((output) => sample.outputItem(...output)),
  oneOf(
    { type: 'web_search_call', id: 'ws_1', status: 'completed' },
    { type: 'compaction', encrypted_content: 'c2VhbGVk' },
    { type: 'computer_call', id: 'cu_1', call_id: 'a', action: { type: 'screenshot' } },
    {
      type: 'computer_call_output',
      call_id: 'a',
      output: { type: 'computer_screenshot', image_url: pngUrl },
    },
  ),
);

const byGemini = oneOf({ google: { thoughtSignature: 'c2ln' } }, { vertex: { thoughtSignature: 'c2ln' } });
const signed = any(
  oneOf({ anthropic: { signature: 'c2ln' } }, { openai: { itemId: 'rs_1' } }),
  oneOf(undefined),
  byGemini,
);
const output = any(
  fc.record({ type: oneOf('text', 'error-text'), value: words }),
  fc.record({ type: oneOf('json'), value: input }),
  some(any(text, oneOf({ type: 'image-data', data: png, mediaType: 'image/png' }))).map((value) => ({
    type: 'content',
    value,
  })),
);
const sdkFile = oneOf({ type: 'file', data: pdf, mediaType: 'application/pdf' });
const uiPart = any(
  text,
  fc.record({ type: oneOf('reasoning'), text: words, providerMetadata: signed }),
  oneOf(
    { type: 'step-start' },
    { type: 'data-x', data: { type: 5521 } },
    { type: 'file', url: pngUrl, mediaType: 'image/png' },
  ),
  fc.record({
    type: oneOf('tool-lookup'),
    toolCallId: id,
    state: oneOf('input-streaming', 'input-available', 'output-available', 'output-error', 'output-denied'),
    input,
    output: input,
    errorText: words,
  }),
);
const sdkReplyPart = any(
  text,
  sdkFile,
  fc.record({ type: oneOf('reasoning'), text: words, providerOptions: signed }),
  fc.tuple(id, input).map((call) => sample.sdkCall(...call)),
  fc
    .tuple(
      fc.oneof(
        text,
        id.map((own) => sample.sdkCall(own)),
      ),
      byGemini,
    )
    .map(([part, providerOptions]) => ({ ...part, providerOptions })),
  id.map((toolCallId) => ({ type: 'tool-approval-request', approvalId: 'ap', toolCallId })),
);
const sdkAnswer = any(
  fc.tuple(id, output).map((result) => sample.sdkResult(...result)),
  oneOf({ type: 'tool-approval-response', approvalId: 'ap', approved: true }),
);
const aiSdk = any(
  any(words, some(any(text, sdkFile, oneOf({ type: 'image', image: png })))).map(user),
  any(words, some(sdkReplyPart), some(sdkReplyPart)).map(assistant),
  some(sdkAnswer).map((content) => ({ role: 'tool', content })),
  fc.record({
    id: oneOf('m1'),
    role: oneOf('user', 'assistant', 'assistant', 'system'),
    parts: some(uiPart),
  }),
);

const geminiText = words.map((own) => ({ text: own }));
const geminiMedia = oneOf(
  { inlineData: { mimeType: 'image/png', data: png } },
  { inline_data: { mime_type: 'application/pdf', data: pdf }, text: null },
  { inlineData: { mimeType: 'text/plain', data: btoa('Code 5521') } },
  { fileData: { mimeType: 'video/mp4', fileUri: 'gs://clips/a.mp4' } },
  { fileData: { mimeType: 'image/png', fileUri: 'https://example.com/a.png' } },
);
const optionalId = fc.option(id, { freq: 2, nil: undefined });
const geminiReplyPart = fc
  .tuple(
    any(
      geminiText,
      geminiMedia,
      words.map((own) => ({ text: own, thought: true })),
      fc.tuple(input, optionalId, name).map((call) => sample.functionCall(...call)),
      fc.tuple(input, optionalId).map((call) => sample.functionCall(...call)),
      oneOf(
        {},
        { function_call: { name: 'lookup', id: null } },
        { executableCode: { language: 'PYTHON', code: 'print(5521)' } },
        { codeExecutionResult: { outcome: 'OUTCOME_OK', output: '5521' } },
      ),
    ),
    oneOf({}, {}, { thoughtSignature: 'c2ln' }, { thought_signature: 'c2ln' }),
  )
  .map((fields) => Object.assign({}, ...fields));
const geminiResponse = any(
  fc
    .tuple(any(input, fc.record({ output: words }), fc.record({ error: words })), optionalId, name)
    .map((response) => sample.functionResponse(...response)),
  oneOf({
    function_response: {
      name: 'lookup',
      response: { output: 'ok' },
      parts: [{ inlineData: { mimeType: 'image/png', data: png } }],
    },
  }),
);
const geminiReply = some(geminiReplyPart).map((parts) => sample.geminiModel(...parts));
const gemini = any(
  fc.record(
    { role: oneOf('user'), parts: some(any(geminiText, geminiMedia, geminiResponse)) },
    { requiredKeys: ['parts'] },
  ),
  fc.record({ role: oneOf('user', 'user', 'function'), parts: some(geminiResponse) }),
  fc.record({ role: oneOf('system', 'user'), parts: geminiText }),
  geminiReply,
  geminiReply,
  geminiReply.chain((content) =>
    oneOf(
      { content, finishReason: 'STOP' },
      { candidates: [{ content, index: 0 }], usageMetadata: { totalTokenCount: 5521 } },
      { candidates: [{ finish_reason: 'SAFETY' }] },
    ),
  ),
);

const values = { openai: chat, anthropic, 'openai-responses': responses, 'ai-sdk': aiSdk, gemini };

/** Messages that are accepted, and as untidy as real ones get. */
export function messagesIn(format: Format | 'mixed') {
  const of = (own: Format) => values[own].map((value) => sample.messageOf(own, value));
  return format === 'mixed' ? fc.oneof(...formats.map(of)) : of(format);
}

const stub = fc.record({
  version: fc.constantFrom(1, 2, 3),
  scope: fc.constantFrom('results', 'attachments', 'all'),
  maxTokens: fc.constantFrom(0, 30),
  turn: fc.constant(1),
  messageId: fc.constant('m-1'),
});

/** Turns in any order of roles, with calls and results paired by chance. */
export function turnsIn(format: Format | 'mixed') {
  const stored = fc.record({
    message: messagesIn(format),
    finish: fc.option(fc.constantFrom(...finishes), { freq: 2, nil: undefined }),
    stub: fc.option(stub, { freq: 2, nil: undefined }),
    dropReasoning: fc.constantFrom(false, false, true),
  });
  return fc.array(fc.array(stored, { maxLength: 8, size: 'max' }), { maxLength: 3 }).map((turns) => {
    let messageId = 0;
    return turns.map((messages) => ({
      kind: 'turn' as const,
      messages: messages.map((message) => ({ ...message, messageId: ++messageId })),
    }));
  });
}
