import { createHash } from 'node:crypto';
import { z } from 'zod';
import { type JsonObject, writeJson } from '#contracts';
import type { History, HistoryMessage, LeftOut } from './history.js';
import { emptyMessages, failedReplies, reasoning } from './history.js';
import {
  anyObject,
  isObject,
  listOf,
  optionalText,
  optionalTime,
  parseRecord,
  roleAmong,
} from './record-fields.js';

const blob = z.object({ mimeType: optionalText, data: optionalText }).nullish();
const reference = z.object({ id: optionalText, name: optionalText }).nullish();
const actions = {
  executableCode: anyObject.nullish(),
  codeExecutionResult: anyObject.nullish(),
  functionCall: anyObject.nullish(),
  functionResponse: anyObject.nullish(),
};

const partSchema = z.object({
  text: optionalText,
  thought: z.boolean().nullish(),
  thoughtSignature: optionalText,
  inlineData: blob,
  ...actions,
});

const chunkSchema = z.object({
  role: roleAmong(['user', 'model']),
  createTime: optionalTime,
  text: optionalText,
  parts: listOf(partSchema),
  isThought: z.boolean().nullish(),
  errorMessage: optionalText,
  branchParent: z.unknown().optional(),
  inlineImage: blob,
  inlineAudio: blob,
  inlineFile: blob,
  driveDocument: reference,
  driveImage: reference,
  driveAudio: reference,
  driveVideo: reference,
  youtubeVideo: reference,
  ...actions,
});

const promptSchema = z.object({
  systemInstruction: z
    .union([z.string(), z.object({ text: optionalText, parts: listOf(z.object({ text: optionalText })) })])
    .nullish(),
  chunkedPrompt: z.object({ chunks: listOf(chunkSchema) }),
  /** Set by `aiStudioPromptsIn`. */
  side: z.number().optional(),
});

type Part = z.infer<typeof partSchema>;
type Chunk = z.infer<typeof chunkSchema>;

const actionFields = Object.keys(actions) as (keyof typeof actions)[];
const driveMedia = {
  driveDocument: 'file',
  driveImage: 'image',
  driveAudio: 'audio',
  driveVideo: 'video',
} as const;

/** Whether a file starts as a prompt does. Drive names it by its title alone, so the name tells nothing. */
export function startsAsAiStudioPrompt(head: string): boolean {
  return /^\s*\{[^]*"(?:runSettings|chunkedPrompt|comparisonPrompt)"\s*:/.test(head);
}

/** A chunk of the model's, by which a bare list of chunks is told from one of Gemini's contents. */
export function isAiStudioReply(value: unknown): boolean {
  return isObject(value) && value.role === 'model' && typeof value.text === 'string';
}

/** Compare mode saves a whole prompt for each model. */
export function aiStudioPromptsIn({ data }: JsonObject): unknown[] {
  return Array.isArray(data) ? data.map((prompt, index) => ({ ...prompt, side: index + 1 })) : [];
}

export function readAiStudio(record: JsonObject, leftOut: LeftOut, fileName?: string): History {
  const { systemInstruction: system, chunkedPrompt, side } = parseRecord(promptSchema, record);
  const title = fileName?.replace(/(?:\.(?:json|txt))?(?:\.gz)?$/i, '').normalize();
  const said = contentsOf(chunkedPrompt.chunks, leftOut);
  const instructions =
    typeof system === 'string' ? system : (system?.text ?? system?.parts.map(({ text }) => text).join('\n'));
  const opening = { message: { role: 'system', parts: [{ text: instructions }] } };
  return {
    conversationId: idOf(title, chunkedPrompt.chunks) + (side ? `-${side}` : ''),
    metadata: { source: 'ai-studio', title },
    format: 'gemini',
    messages: instructions?.trim() && said.length > 0 ? [opening, ...said] : said,
  };
}

/**
 * A prompt has no id, so one is made from what stays the same as it grows: its title, first time and first text. A branch
 * repeats those of its sibling, and differs only after the fork. A download may number the name, as in
 * "Notes (1)", and replace its punctuation.
 */
function idOf(title: string | undefined, chunks: readonly Chunk[]): string {
  const name = title?.replace(/ \(\d+\)$/, '').replaceAll(/[^\p{L}\p{N}]/gu, '');
  const fork = chunks.findLastIndex(({ branchParent }) => branchParent != null);
  const marks = [chunks, fork < 0 ? [] : chunks.slice(fork + 1)].map((rest) => [
    rest[0]?.createTime,
    rest.find(({ text }) => text)?.text,
  ]);
  return `ai-studio-${createHash('sha256')
    .update(writeJson([name, marks]))
    .digest('hex')
    .slice(0, 24)}`;
}

/** Each attachment and each thought is a chunk of its own, so neighbouring chunks of one role are one message. */
function contentsOf(chunks: readonly Chunk[], leftOut: LeftOut): HistoryMessage[] {
  const contents: { message: { role: string; parts: Part[] }; sentAt?: string }[] = [];
  let open: { role: string; parts: Part[] } | undefined;
  for (const chunk of chunks) {
    const parts = partsOf(chunk);
    if (chunk.isThought) leftOut.add(reasoning);
    else if (parts.length === 0) leftOut.add(chunk.errorMessage ? failedReplies : emptyMessages);
    if (parts.length === 0 && open?.role !== chunk.role) open = undefined;
    for (const [index, part] of parts.entries()) {
      const role = part.functionResponse ? 'user' : chunk.role;
      if (open?.role !== role) {
        open = { role, parts: [] };
        contents.push({ message: open, sentAt: chunk.createTime });
      }
      // Prompts join a reply's texts with nothing between them, and a signed one must not change.
      const followsText = index === 0 && role === 'model' && part.text && open.parts.at(-1)?.text != null;
      if (followsText) open.parts.push({ text: '\n\n' });
      open.parts.push(part);
    }
  }
  return contents;
}

/** A chunk has its content twice: in fields of its own, and in `parts` as it was streamed. An edit changes only the first. */
function partsOf(chunk: Chunk): Part[] {
  const streamed = joined(chunk.parts.filter(({ thought, text }) => !thought && !(chunk.isThought && text)));
  const text = chunk.isThought || chunk.text === chunk.errorMessage ? undefined : chunk.text;
  const isEdited = Boolean(text) && streamed.map((part) => part.text ?? '').join('') !== text;
  const parts = isEdited ? [{ text }, ...streamed.filter((part) => part.text == null)] : streamed;
  const lacks = (field: keyof Part): boolean => !parts.some((part) => part[field]);
  const inline = lacks('inlineData') ? [chunk.inlineImage, chunk.inlineAudio, chunk.inlineFile] : [];
  const all: Part[] = [
    ...labelsOf(chunk).map((label) => ({ text: label })),
    ...inline.map((inlineData) => ({ inlineData })),
    ...parts,
    ...actionFields.filter(lacks).map((field) => ({ [field]: chunk[field] })),
  ];
  const hasData = (part: Part): boolean =>
    Boolean(part.text?.trim() || part.inlineData?.data) ||
    actionFields.some((field) => isObject(part[field]));
  return all.some(hasData) ? all.filter((part) => hasData(part) || part.text || part.thoughtSignature) : [];
}

/** Joins the pieces in which a text was streamed. A signed part must go back to Gemini as it came. */
function joined(parts: readonly Part[]): Part[] {
  const isPlain = (part: Part | undefined): boolean => part?.text != null && !part.thoughtSignature;
  const whole: Part[] = [];
  for (const part of parts) {
    if (isPlain(part) && isPlain(whole.at(-1))) whole.at(-1)!.text += part.text!;
    else whole.push({ ...part, thought: undefined, thoughtSignature: part.thoughtSignature || undefined });
  }
  return whole;
}

/** A prompt holds only the id of a file in Drive, so a label stands for it. */
function labelsOf(chunk: Chunk): string[] {
  const inDrive = Object.entries(driveMedia).flatMap(([field, medium]) => {
    const file = chunk[field as keyof typeof driveMedia];
    return file ? `[${medium}: ${file.name ?? `Google Drive ${file.id}`}]` : [];
  });
  const video = chunk.youtubeVideo?.id;
  return video ? [...inDrive, `[video: https://www.youtube.com/watch?v=${video}]`] : inDrive;
}
