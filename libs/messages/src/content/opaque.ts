import { attachmentAt } from './attachments.js';
import type { Attachment } from './entry.js';
import { isObject, type JsonObject } from './json.js';

const ciphertextKey = /encrypted|signature|^redactedData$/i;
const base64Start = /^(?:data:[^,]{0,200};base64,|[A-Za-z\d+/]{512})/;
/** Under these keys a model reads even base64 as text. */
const textKey = /^(?:text|stdout|stderr|code|command|query|arguments|output)$/;
/** What a provider's own tool took or gave is text, such as a file of hashes, except under these keys. */
const hostedToolType = /[_-](?:call|use|result|output)$/;
const bytesKey = /data|base64|b64|blob|bytes|^result$/i;
/** Shorter base64 costs no more as text than an attachment does. */
const leastBulkyLength = 4096;
/** Stands for the type of bytes that are no image, sound, PDF or text, so that they are counted by their size. */
export const unknownBytes = 'application/x-unknown-bytes';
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

/** Base64 of either alphabet, on one line or wrapped. A column of words has lines too short to pass. */
function isBulkyBase64(text: string): boolean {
  return text.length >= leastBulkyLength && /^[\w+/-]{60}/.test(text) && !/[^\w+/=\r\n-]/.test(text);
}

function attachmentIn(text: string, mayBeBytes: boolean): Attachment | undefined {
  if (!base64Start.test(text) && !isBulkyBase64(text)) return undefined;
  const attachment = attachmentAt(text, {});
  const { medium, mediaType } = attachment;
  if (medium !== 'file' || mediaType === 'application/pdf' || attachment.text !== undefined)
    return attachment;
  const isBytes = mediaType !== undefined || (mayBeBytes && isBulkyBase64(text));
  return isBytes ? { ...attachment, mediaType: unknownBytes } : undefined;
}

/** Takes all bulky base64 for an attachment, where `inspectOpaque` takes only that of a type that it recognises. */
export function inspectForCounting(value: JsonObject): OpaqueContent {
  const isHostedTool = hostedToolType.test(String(value.type));
  return inspect(value, {
    isCiphertext: (key, { type }) =>
      ciphertextKey.test(key) || (key === 'data' && type === 'reasoning.encrypted'),
    attachmentIn: (key, text) => attachmentIn(text, isHostedTool ? bytesKey.test(key) : !textKey.test(key)),
  });
}

/** Recorded prompts hold text that this gave, so its output is frozen. */
export function inspectOpaque(value: JsonObject): OpaqueContent {
  return inspect(value, {
    isCiphertext: (key) => ciphertextKey.test(key),
    attachmentIn(_key, text) {
      const attachment = base64Start.test(text) ? attachmentAt(text, {}) : undefined;
      return attachment?.mediaType === undefined ? undefined : attachment;
    },
  });
}

/** Tells the strings that a model does not read as text. */
interface StringKinds {
  isCiphertext(key: string, holder: JsonObject): boolean;
  attachmentIn(key: string, text: string): Attachment | undefined;
}

function inspect(value: JsonObject, kinds: StringKinds): OpaqueContent {
  const words: string[] = [];
  const ciphertexts: string[] = [];
  const attachments: Attachment[] = [];
  const json = JSON.stringify(value, function (this: JsonObject, key, inner: unknown) {
    if (key === 'cache_control' && isObject(inner)) return undefined;
    if (typeof inner !== 'string') return inner;
    if (kinds.isCiphertext(key, this)) {
      ciphertexts.push(inner);
      return '';
    }
    const attachment = kinds.attachmentIn(key, inner);
    if (attachment) {
      attachments.push(attachment);
      return '';
    }
    if (!base64Start.test(inner) && !structuralKey.test(key)) words.push(inner);
    return inner;
  });
  return { json, words, ciphertexts, attachments };
}
