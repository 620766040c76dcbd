import { messageText } from '../conversations/message-text.js';
import { indent } from '../terminal/text.js';

export interface Scene {
  readonly title: string;
  readonly shown: string;
  /** What the scene says about Turnlog, and whether the server's answers bear it out. */
  readonly claims: Record<string, boolean>;
}

export function messagesText(messages: readonly object[]): string {
  return messages.map((message) => messageText(message)).join('\n');
}

export function ran(command: string, output: string): string {
  return `$ ${command}\n${indent(output)}`;
}
