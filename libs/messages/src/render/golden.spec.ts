import { describe, expect, it } from 'vitest';
import { counterV1For, type PromptItem } from '../index.js';
import {
  assistant,
  callItem,
  chatCall,
  chatResult,
  earlyFormats,
  imageBlock,
  outputItem,
  pngBase64,
  reasoningItem,
  render,
  text,
  thinking,
  toolResult,
  toolUse,
  turnOf,
  user,
} from '../testing/samples.js';

const png = pngBase64(64, 64, 33);
const bulk = 'many words '.repeat(60);
const stub = { version: 1, scope: 'all', maxTokens: 8, turn: 1, messageId: 'm-3' } as const;
const uiTool = {
  type: 'tool-lookup',
  toolCallId: 'a',
  state: 'output-available',
  input: { bulk },
  output: { bulk },
};

const histories: Record<(typeof earlyFormats)[number], unknown[]> = {
  openai: [
    assistant('Welcome.'),
    {
      ...assistant(''),
      reasoning_content: 'Hmm.',
      tool_calls: [chatCall('a.0', '{"q', 'my.tool'), chatCall('b')],
    },
    chatResult('a.0', bulk),
    { role: 'developer', content: 'Be brief.' },
    user([text('cut \ud83d'), { type: 'image_url', image_url: { url: `data:image/png;base64,${png}` } }]),
    { ...assistant('Let me'), tool_calls: [chatCall('c')] },
  ],
  anthropic: [
    user(''),
    assistant([thinking('Hmm.'), text(' '), toolUse('a'), toolUse('b', { q: 1 })]),
    user([text('Also:'), toolResult('a', bulk)]),
    user([{ ...toolResult('b', [imageBlock(png)]), is_error: true }]),
    { id: 'msg_1', ...assistant([{ type: 'compaction', content: 'So far.' }, text('Done.')]) },
  ],
  'openai-responses': [
    reasoningItem('rs_1'),
    callItem('a'),
    outputItem('a', bulk),
    { type: 'web_search_call', id: 'ws_1', status: 'completed' },
    reasoningItem('rs_2'),
    callItem('b'),
  ],
  'ai-sdk': [
    user([{ type: 'file', mediaType: 'application/pdf', data: 'https://example.com/a.pdf' }]),
    assistant([
      { type: 'reasoning', text: 'Hmm.', providerOptions: { anthropic: { signature: 'c2ln' } } },
      text('So.'),
    ]),
    { id: 'm', role: 'assistant', parts: [uiTool, { type: 'step-start' }, text(bulk)] },
  ],
};

// Old receipts are replayed byte for byte: a file of a released version is never updated.
describe('renderer 1', () => {
  it.each(earlyFormats)('renders the recorded bytes in %s', async (format) => {
    const lines = earlyFormats.flatMap((from) => {
      const items: PromptItem[] = [
        { kind: 'instructions', content: 'Quote prices in euros.', cacheBreakpoint: true },
        turnOf(from, histories[from], { 2: { stub }, 5: { finish: 'stopped' } }),
      ];
      const { system, texts, tokens, kinds } = render(format, items, { counter: counterV1For({ format }) });
      return [
        `# from ${from}: ${tokens} tokens; ${kinds.join(', ')}`,
        JSON.stringify(system) ?? [],
        texts,
        '',
      ].flat();
    });
    await expect(lines.join('\n')).toMatchFileSnapshot(`../testing/golden/v1-${format}.txt`);
  });
});
