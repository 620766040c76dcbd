import type { JsonObject } from '#client';
import { describeMedia, type Media, type Part, readMessage } from '#readable';
import { outlineOf } from './outline.js';

/** A part of a message as the console draws it. */
export interface ShownPart {
  readonly look: 'said' | 'aside' | 'code' | 'error';
  readonly label?: string;
  readonly callId?: string;
  readonly text: string;
  readonly media?: readonly Media[];
  /** The string that `text` was made from, where that may differ. */
  readonly sent?: string;
}

export interface ShownMessage {
  readonly role: string;
  readonly name?: string;
  readonly parts: readonly ShownPart[];
}

export function showMessage(message: JsonObject): ShownMessage {
  const { role, name, callId, parts } = readMessage(message);
  const isResult = role === 'tool' || role === 'function';
  const asResult = (part: Part): Part =>
    isResult && part.kind === 'text' ? { kind: 'tool', label: 'result', callId, value: part.text } : part;
  return { role, name, parts: parts.map(asResult).map(showPart) };
}

/** All the texts of a message, in which to look for a phrase. Arguments and results are there also as they were sent. */
export function textsOf(message: JsonObject): string[] {
  return showMessage(message).parts.flatMap(({ text, sent = text }) => (sent === text ? text : [text, sent]));
}

function showPart(part: Part): ShownPart {
  switch (part.kind) {
    case 'text':
      return { look: 'said', text: part.text };
    case 'prose':
      return { look: 'aside', label: part.label, text: part.text };
    case 'media':
      return { look: 'aside', label: part.label, text: describeMedia(part), media: [part] };
    case 'fields':
      return { look: 'aside', label: part.label, ...outlineOf(part.value) };
    case 'tool': {
      const { label, type = label, name, callId, value } = part;
      return {
        look: label === 'error' || label === 'denied' ? 'error' : 'code',
        label: name ? `${type} · ${name}` : type,
        callId,
        ...(value === undefined ? { text: '' } : outlineOf(value === '' ? '(empty)' : value)),
        sent: typeof value === 'string' ? value : undefined,
      };
    }
  }
}
