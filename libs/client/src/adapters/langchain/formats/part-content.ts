import { parseBase64DataUrl } from '@langchain/core/messages';
import type { Block } from './chat.js';
import { customPart, type Part } from './parts.js';

// Texts and attachments, between the blocks of `chat.ts` and parts.

type Fields = Partial<Record<string, string>>;

const unknownMediaType = 'application/octet-stream';

/** The fields of a text block that say something besides its text. */
function extraFieldsOf(block: Block): Record<string, unknown> {
  const isEmpty = (value: unknown): boolean => value == null || (Array.isArray(value) && value.length === 0);
  const fields = Object.entries(block).filter(([key]) => !['type', 'text', 'index'].includes(key));
  return Object.fromEntries(fields.filter(([, value]) => !isEmpty(value)));
}

export function partOf(block: Block): Part {
  switch (block.type) {
    case 'text': {
      const fields = extraFieldsOf(block);
      const providerOptions = Object.keys(fields).length > 0 ? { langchain: { fields } } : undefined;
      return { type: 'text', text: block.text, providerOptions };
    }
    case 'image_url': {
      const image = block.image_url as string | Fields;
      const { url = '', detail } = typeof image === 'string' ? { url: image } : image;
      const { data, mediaType } = locationOf(url);
      return {
        type: 'image',
        image: data,
        mediaType,
        providerOptions: detail ? { openai: { imageDetail: detail } } : undefined,
      };
    }
    case 'input_audio': {
      const { data, format } = block.input_audio as Fields;
      return { type: 'file', data, mediaType: `audio/${format}` };
    }
    case 'file': {
      const { file_data, file_url, file_id: id = '', filename } = block.file as Fields;
      const url = file_data ?? file_url;
      const reference = { [id.startsWith('file_') ? 'anthropic' : 'openai']: id };
      return {
        type: 'file',
        mediaType: unknownMediaType,
        ...(url ? locationOf(url) : { data: reference }),
        filename,
      };
    }
    default:
      return customPart({ block });
  }
}

function locationOf(url: string): { data: string; mediaType?: string } {
  const inline = parseBase64DataUrl({ dataUrl: url });
  return inline ? { data: inline.data, mediaType: inline.mime_type } : { data: url };
}

/** A tool's result has its own types for attachments. */
export function resultPartOf(block: Block): Part {
  const part = partOf(block);
  if (part.type !== 'image' && part.type !== 'file') return part;
  const { type, image, data = image, ...rest } = part;
  if (typeof data !== 'string') return customPart({ block });
  return isAddress(data)
    ? { ...rest, type: `${type}-url`, url: data }
    : { ...rest, type: `${type}-data`, data };
}

/** Base64 has no colon. */
function isAddress(data: string): boolean {
  return /^[a-z][a-z\d+.-]{0,30}:/i.test(data);
}

/** Undefined for a part that LangChain has no block for. */
export function blockOf(part: Part): Block | undefined {
  const { type, mediaType = unknownMediaType, filename } = part as Fields;
  const { langchain, openai } = part.providerOptions ?? {};
  if (type === 'text') return { type, text: part.text, ...langchain?.fields };
  if (type === 'custom') return langchain?.block;
  const data = part.image ?? part.data ?? part.url;
  if (!/^(?:image|file|media)(?:$|-)/.test(part.type) || data == null) return undefined;
  if (typeof data !== 'string') {
    const { text, reference = data } = data as { text?: string; reference?: object };
    return text === undefined
      ? { type: 'file', file: { file_id: Object.values(reference)[0], filename } }
      : { type: 'text', text };
  }
  const url = isAddress(data) ? data : `data:${mediaType};base64,${data}`;
  if (part.type.startsWith('image') || mediaType.startsWith('image/'))
    return { type: 'image_url', image_url: { url, detail: openai?.imageDetail } };
  if (mediaType.startsWith('audio/') && !isAddress(data))
    return {
      type: 'input_audio',
      input_audio: { data, format: mediaType.slice('audio/'.length).replace('mpeg', 'mp3') },
    };
  return { type: 'file', file: { [url.startsWith('data:') ? 'file_data' : 'file_url']: url, filename } };
}
