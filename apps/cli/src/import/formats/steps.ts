import { type JsonObject, JsonText, writeJson } from '#contracts';
import { tryParseJson } from '../../terminal/text.js';
import type { HistoryMessage } from './history.js';
import { isObject } from './record-fields.js';

type Speaker = 'system' | 'user' | 'assistant';

const imageDataUrl = /^data:(image\/(?:png|jpeg|gif|webp));base64,/;

/**
 * Chat apps save a whole tool loop as one reply. This spells one saved message as Anthropic's messages of alternating
 * roles. That format is used because it can hold the text of a file as a document.
 */
export class Steps {
  private readonly steps: { role: Speaker; content: JsonObject[] }[] = [];

  /** Prompts join the texts of a reply with nothing between them, which suits only pieces that were cut at citations. */
  constructor(private readonly replyTexts: 'pieces' | 'paragraphs' = 'pieces') {}

  get isEmpty(): boolean {
    return this.steps.length === 0;
  }

  text(role: Speaker, text: string | null | undefined): void {
    if (!text?.trim()) return;
    const step = this.steps.at(-1);
    const followsText = step?.role === role && step.content.at(-1)?.type === 'text';
    const isNewParagraph = followsText && role === 'assistant' && this.replyTexts === 'paragraphs';
    this.add(role, { type: 'text', text: isNewParagraph ? `\n\n${text}` : text });
  }

  /** A file's text becomes a document, so that what it says is never taken for a rule of the user's. */
  file(role: Speaker, name: string | null | undefined, data?: string | null): void {
    if (!data || role !== 'user') return this.text(role, `[file: ${name || 'unnamed'}]`);
    const source = { type: 'text', media_type: 'text/plain', data };
    this.add(role, { type: 'document', source, title: name || undefined });
  }

  /** No provider can fetch an image from the app's own server, so only one that is in the file is kept. */
  image(role: Speaker, name: string | null | undefined, url?: string | null): void {
    const [prefix, mediaType] = imageDataUrl.exec(url ?? '') ?? [];
    if (!url || !prefix || role !== 'user') return this.text(role, name ? `[image: ${name}]` : '[image]');
    const source = { type: 'base64', media_type: mediaType, data: url.slice(prefix.length) };
    this.add(role, { type: 'image', source });
  }

  /** `input` is an object, JSON text, or any other text. */
  call(id: string, name: string, input: unknown): void {
    this.add('assistant', { type: 'tool_use', id, name, input: inputOf(input) });
  }

  result(callId: string | undefined, content: unknown, isError?: boolean | null): void {
    const result = { tool_use_id: callId, content: resultText(content), is_error: isError || undefined };
    this.add('user', { type: 'tool_result', ...result });
  }

  messages({ sentAt, sourceId }: Omit<HistoryMessage, 'message'>): HistoryMessage[] {
    return this.steps.map(({ role, content }, step) => ({
      message: {
        role,
        content: content.length === 1 && content[0]?.type === 'text' ? content[0].text : content,
      },
      sentAt,
      sourceId: sourceId && (step === 0 ? sourceId : `${sourceId}#${step + 1}`),
    }));
  }

  private add(role: Speaker, block: JsonObject): void {
    const step = this.steps.at(-1);
    const isResult = ({ type }: JsonObject): boolean => type === 'tool_result';
    if (step?.role === role && isResult(step.content[0]!) === isResult(block)) step.content.push(block);
    else this.steps.push({ role, content: [block] });
  }
}

function inputOf(input: unknown): unknown {
  if (typeof input !== 'string') return isObject(input) ? input : {};
  if (isObject(tryParseJson(input))) return new JsonText(input.replaceAll(/[\r\n]/g, ' '));
  return input.trim() ? { input } : {};
}

function resultText(content: unknown): string {
  if (Array.isArray(content)) return content.map(resultText).join('\n');
  if (isObject(content) && content.type === 'text') return resultText(content.text);
  return typeof content === 'string' ? content : content == null ? '' : writeJson(content);
}

/** The instructions that an app keeps beside a chat's messages. A chat with no message gets none. */
export function withInstructions(
  instructions: string | null | undefined,
  messages: readonly HistoryMessage[],
): readonly HistoryMessage[] {
  if (!instructions?.trim() || messages.length === 0) return messages;
  return [{ message: { role: 'system', content: instructions } }, ...messages];
}
