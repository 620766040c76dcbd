import { attachmentAt } from './attachments.js';
import type { Attachment } from './entry.js';
import { isObject, type JsonObject } from './json.js';

const sealedKey = /encrypted|signature|^redactedData$/i;
const base64Start = /^(?:data:[^,]{0,200};base64,|[A-Za-z\d+/]{512})/;
const structuralKey = /^(?:type|role|status|id|.*_id|.*Id|cache_control|providerOptions)$/;

/** JSON of an unknown shape, taken apart into what a model reads, decrypts and looks at. */
export interface OpaqueContent {
  /** The JSON text without the sealed and binary strings. */
  readonly json: string;
  /** Its strings that are not structure. */
  readonly words: readonly string[];
  readonly sealed: readonly string[];
  readonly attachments: readonly Attachment[];
}

export function inspectOpaque(value: JsonObject): OpaqueContent {
  const words: string[] = [];
  const sealed: string[] = [];
  const attachments: Attachment[] = [];
  const json = JSON.stringify(value, (key, inner: unknown) => {
    if (key === 'cache_control' && isObject(inner)) return undefined;
    if (typeof inner !== 'string') return inner;
    if (sealedKey.test(key)) {
      sealed.push(inner);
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
  return { json, words, sealed, attachments };
}
