import { attachmentAt } from './attachments.js';
import type { Attachment } from './entry.js';
import { isObject, type JsonObject } from './json.js';

const ciphertextKey = /encrypted|signature|^redactedData$/i;
const base64Start = /^(?:data:[^,]{0,200};base64,|[A-Za-z\d+/]{512})/;
const structuralKey = /^(?:type|role|status|id|.*_id|.*Id|cache_control|providerOptions)$/;

/** JSON of an unknown shape, taken apart into what a model reads, decrypts and looks at. */
export interface OpaqueContent {
  /** The JSON text without the encrypted and binary strings. */
  readonly json: string;
  /** The strings in it that are text, and not types or ids. */
  readonly words: readonly string[];
  readonly ciphertexts: readonly string[];
  readonly attachments: readonly Attachment[];
}

export function inspectOpaque(value: JsonObject): OpaqueContent {
  const words: string[] = [];
  const ciphertexts: string[] = [];
  const attachments: Attachment[] = [];
  const json = JSON.stringify(value, (key, inner: unknown) => {
    if (key === 'cache_control' && isObject(inner)) return undefined;
    if (typeof inner !== 'string') return inner;
    if (ciphertextKey.test(key)) {
      ciphertexts.push(inner);
      return '';
    }
    if (base64Start.test(inner)) {
      const attachment = attachmentAt(inner, {});
      if (attachment.mediaType !== undefined) {
        attachments.push(attachment);
        return '';
      }
    } else if (!structuralKey.test(key)) words.push(inner);
    return inner;
  });
  return { json, words, ciphertexts, attachments };
}
