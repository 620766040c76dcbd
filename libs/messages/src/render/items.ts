import { textMessage, type Message } from '../message.js';
import { exchangesOf } from './exchanges.js';
import { renderExchange } from './render-exchange.js';
import { outsideTurns, type Rendering, type Target, type TurnMessage } from './rendering.js';

interface Item {
  /** Asks for an Anthropic cache breakpoint after this item. Other providers cache by themselves. */
  readonly cacheBreakpoint?: boolean;
}

export interface InstructionsItem extends Item {
  readonly kind: 'instructions';
  /** A system message, or its text. */
  readonly content: Message | string;
}

/** Text that Turnlog adds: a pin, a summary, a recalled turn, a document. It is always sent as the user's. */
export interface NoteItem extends Item {
  readonly kind: 'note';
  readonly text: string;
}

/** A whole turn, or some of its exchanges. */
export interface TurnItem extends Item {
  readonly kind: 'turn';
  readonly messages: readonly TurnMessage[];
}

export type PromptItem = InstructionsItem | NoteItem | TurnItem;

function cachedMessage(role: 'system' | 'user', text: string, { cache }: Target): Message {
  const derived = cache?.derivedFrom(text) ?? {};
  return (derived[role] ??= textMessage(role, text));
}

export function renderOutsideTurns(item: InstructionsItem | NoteItem, target: Target): Rendering {
  const content = item.kind === 'note' ? cachedMessage('user', item.text, target) : item.content;
  const message = typeof content === 'string' ? cachedMessage('system', content, target) : content;
  return renderExchange([{ message, messageId: outsideTurns }], target);
}

/** The tokens of a turn, or of some of its exchanges. Sizes add up, and measuring also caches the rendering. */
export function measureMessages(messages: readonly TurnMessage[], target: Target): number {
  let tokens = 0;
  for (const exchange of exchangesOf(messages)) tokens += renderExchange(exchange, target).tokens;
  return tokens;
}

/** The tokens that an item takes in a prompt. */
export function measureItem(item: PromptItem, target: Target): number {
  if (item.kind === 'turn') return measureMessages(item.messages, target);
  return renderOutsideTurns(item, target).tokens;
}
