import { imageRules } from '../../tokens/image-tokens.js';
import { defaultTraits, type Codec } from '../codec/codec.js';
import { chunks } from './chunks.js';
import { writeMedia } from './media.js';
import { read } from './read.js';
import { schema } from './schema.js';
import { write, writeSystem } from './write.js';

/** What Gemini takes as a part of a function's response. */
const resultMedia = /^(?:image\/(?:png|jpeg|webp)|application\/pdf)$/;

/** The `contents` of Gemini's `generateContent`. */
export const gemini: Codec = {
  ...defaultTraits,
  repliesSpanMessages: true,
  repliesHoldResults: false,
  resultsPairByPosition: true,
  resultsHoldAttachments: false,
  resultsNameTheirTool: true,
  keepsSignedParts: true,
  toolNameCharacters: '\\w.:-',
  longestToolName: 128,
  textPartType: undefined,
  imageRule: imageRules['gemini-3'],
  maker: 'google',
  schema,
  chunks,
  read,
  write,
  writeSystem,
  writeAttachment: writeMedia,
  keepsInReply: () => true,
  keepsInResult: ({ source, base64, mediaType = '' }, mediaInResults) =>
    source
      ? mediaInResults !== false
      : mediaInResults === true && base64 !== undefined && resultMedia.test(mediaType),
  carriesReasoning: ({ vendor, thoughtSignature }) => vendor === 'google' || thoughtSignature !== undefined,
  hasStrictRoles: () => true,
};
