import type { JsonObject } from '#client';
import type { LogEvent } from '../api/types.js';
import { showMessage } from '../messages/show-message.js';
import { turnRange } from '../ui/format.js';

/** `MessageAppended` reads "Message appended". */
export function eventTitle({ type }: LogEvent): string {
  return type.replaceAll(/(?<!^)[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

/** One line on what happened. It goes by the fields, so an event of a newer server reads as well. */
export function eventDetails({ type, data }: LogEvent): string {
  const { turn, firstTurn, lastTurn, role, cause, status, code, erased } = data;
  const content = (data.content ?? {}) as JsonObject;
  const { firstMessage, lastMessage } = (data.span ?? {}) as JsonObject;
  const isSpan = typeof firstMessage === 'number' && typeof lastMessage === 'number';
  const messages = isSpan ? `messages ${firstMessage}–${lastMessage} of ` : '';
  const where =
    typeof firstTurn === 'number' && typeof lastTurn === 'number'
      ? messages + turnRange({ firstTurn, lastTurn })
      : typeof turn === 'number' && (turn === 0 ? 'instructions' : `turn ${turn}`);
  const words =
    type.startsWith('Message') && data.content
      ? openingOf(content)
      : (content.text ?? content.reason ?? content.detail ?? content.userId ?? content.conversationId);
  return [where, role, cause, status, code, erased === true && 'text erased', words]
    .filter((piece) => typeof piece === 'string')
    .join(' · ')
    .slice(0, 200);
}

function openingOf(message: JsonObject): string | undefined {
  const [part] = showMessage(message).parts;
  return part?.label === undefined ? part?.text : `${part.label} ${part.text}`;
}
