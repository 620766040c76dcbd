import type { Inspection, Prompt } from './problems.js';

const blocksOf = (message: any): any[] =>
  typeof message?.content === 'string' ? [{ type: 'text' }] : (message?.content ?? []);
const isServerCall = (block: any) => block.type === 'server_tool_use' || block.type === 'mcp_tool_use';
const isServerResult = (block: any) => /._tool_result$/.test(block?.type ?? '');
const isToolChange = (block: any) => block.type === 'tool_addition' || block.type === 'tool_removal';

function checkSystemMessage({ messages, model = '' }: Prompt, index: number, check: Inspection) {
  const message = messages[index];
  const blocks = message.content === '' ? [] : blocksOf(message);
  check.require(!/haiku-4|sonnet-4/.test(model), 'a system message for a model that takes none');
  check.require(blocks.length > 0 || message.output_config, 'an empty system message');
  if (message.clear_at === 'next_user_message')
    check.require(!blocks.some((block) => block.cache_control), 'a breakpoint on a turn-scoped message');
  if (blocks.length === 0) return;
  const before = messages.slice(0, index).findLast(({ role }) => role !== 'system');
  const after = messages.slice(index).find(({ role }) => role !== 'system');
  const followsServer = isServerResult(blocksOf(before).at(-1)) && !blocks.some(isToolChange);
  check.require(before?.role === 'user' || followsServer, 'a system message that follows no user');
  check.require(after?.role !== 'user', 'a system message before the user');
}

/** Anthropic's rules on where a system message stands, on the tools that it runs itself, and on how a prompt ends. */
export function checkAnthropicOrder(prompt: Prompt, check: Inspection) {
  const calls = new Set<string>();
  const open = new Set<string>();
  const results = prompt.messages.flatMap(blocksOf).filter(isServerResult);
  prompt.messages.forEach((message, index) => {
    check.at = `messages[${index}]`;
    if (message.role === 'system') checkSystemMessage(prompt, index, check);
    for (const block of message.role === 'assistant' ? blocksOf(message) : []) {
      if (isServerCall(block)) calls.add(block.id);
      if (isServerCall(block) && !results.some((own) => own.tool_use_id === block.id)) open.add(block.id);
    }
    if (message.role === 'user' && blocksOf(message).some(({ type }) => type === 'text'))
      check.require(open.size === 0, 'the user speaks while a server call is open');
  });
  for (const { tool_use_id: id } of results) check.require(calls.has(id), `server result ${id} has no call`);
  const last = prompt.messages.findLast(({ role }) => role !== 'system');
  const isPaused = blocksOf(last).some((block) => isServerCall(block) || isServerResult(block));
  check.require(last?.role === 'user' || isPaused, 'does not end with the user');
}

/** What the chat templates of Gemma, Mistral and Qwen raise an error for, in a Chat prompt. */
export function checkChatTemplate({ messages, model = '' }: Prompt, check: Inspection) {
  if (!/gemma|mistral|qwen/i.test(model)) return;
  const roles: string[] = messages.map(({ role }) => role);
  check.require(!roles.includes('developer') && !roles.includes('function'), 'a role that only OpenAI has');
  check.require(
    roles.lastIndexOf('system') <= (/gemma-2/.test(model) ? -1 : 0),
    'a misplaced system message',
  );
  if (/qwen/i.test(model)) return;
  const order = roles.filter((role) => role !== 'system').join(' ');
  check.require(order.startsWith('user'), 'does not start with the user');
  check.require(!/user user|assistant assistant|tool user/.test(order), `roles do not alternate: ${order}`);
  if (/gemma/i.test(model)) check.require(!/tool.* user/.test(order), 'a tool message in an earlier turn');
  if (!/mistral/i.test(model)) return;
  check.require(!order.endsWith('assistant'), 'ends with a reply');
  for (const { id } of messages.flatMap((message) => message.tool_calls ?? []))
    check.require(/^[a-zA-Z0-9]{9}$/.test(id), `call id ${id} is not nine letters or digits`);
}
