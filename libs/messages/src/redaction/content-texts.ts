import type { Message } from '../message.js';
import { rewriteTokens } from './mask-json.js';
import { isBase64 } from './pattern.js';
import { shownFormsOf } from './shown-forms.js';
import { maskRuleFor } from './structure.js';

/** Every text that a redaction could mask in the message: no role, keyword of its format or attachment's bytes. */
export function contentTextsOf(message: Message): string[] {
  const rule = maskRuleFor(message);
  const texts: string[] = [];
  const collect = (text: string): string => {
    if (!isBase64(text)) for (const form of shownFormsOf(text, '')) texts.push(form.text);
    return text;
  };
  rewriteTokens(message.json, (token) => rule(token, collect));
  return texts;
}

/** The strings and numbers of a JSON text, without its keys. */
export function valuesOfJson(json: string): string[] {
  const values: string[] = [];
  rewriteTokens(json, ({ text, isKey }) => {
    if (!isKey) values.push(text);
    return text;
  });
  return values;
}
