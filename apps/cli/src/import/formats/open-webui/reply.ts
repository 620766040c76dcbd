import { decodeHTMLAttribute } from 'entities/decode';
import { type JsonObject, writeJson } from '#contracts';
import { tryParseJson } from '../../../terminal/text.js';
import { type LeftOut, reasoning } from '../history.js';
import { isObject } from '../record-fields.js';
import type { Steps } from '../steps.js';
import { splitAtDetails, type Details } from './details.js';

const leadingThought = /^\s*<(think|thinking)>[^]*?(?:<\/\1>\s*|$)/;
const inlineImage = /!\[[^\]\n]{0,200}]\(data:image\/[^)]*\)/g;
const fencedCode = /```[^\n]*\n([^]*)\n```/;
const unfinishedCalls = 'tool calls with no result';

/** Turns one reply of Open WebUI into steps. */
export class Reply {
  private callCount = 0;

  constructor(
    private readonly steps: Steps,
    /** The reply's place in its chat, from which the ids of calls that have none are made. */
    private readonly index: number,
    private readonly leftOut: LeftOut,
  ) {}

  /** Newer versions save a reply as items like those of OpenAI's Responses API. */
  addOutput(items: readonly JsonObject[]): void {
    const idsOf = (type: string): Set<unknown> =>
      new Set(items.filter((item) => item.type === type).map((item) => item.call_id));
    const [called, answered] = [idsOf('function_call'), idsOf('function_call_output')];
    for (const item of items) {
      const callId = String(item.call_id);
      if (item.type === 'message') this.addContent(textOfParts(item.content));
      else if (item.type === 'reasoning') this.leftOut.add(reasoning);
      else if (item.type === 'open_webui:code_interpreter') this.addCode(item.code, item.output);
      else if (item.type === 'function_call' && !answered.has(item.call_id))
        this.leftOut.add(unfinishedCalls);
      else if (item.type === 'function_call') this.steps.call(callId, nameOf(item), item.arguments);
      else if (item.type === 'function_call_output' && called.has(item.call_id))
        this.steps.result(callId, textOfParts(item.output), item.status === 'failed');
      else this.leftOut.add(`blocks of the type ${String(item.type)}`);
    }
  }

  /** Older versions save it as Markdown, with a `<details>` element for each thought and tool call. */
  addContent(content: string): void {
    if (leadingThought.test(content)) this.leftOut.add(reasoning);
    const pieces = splitAtDetails(content.replace(leadingThought, ''));
    for (const piece of pieces) {
      if (typeof piece === 'string') {
        const text = piece.replaceAll(inlineImage, '[image]');
        this.steps.text('assistant', pieces.length > 1 ? text.trim() : text);
      } else if (piece.type === 'reasoning') this.leftOut.add(reasoning);
      else if (piece.type === 'tool_calls') this.addCalls(piece);
      else this.addCode(fencedCode.exec(piece.body)?.[1], decoded(piece.attributes.output));
    }
  }

  private addCalls({ attributes, body }: Details): void {
    const { id, name, done, result, content, results } = attributes;
    if (done === 'false') return this.leftOut.add(unfinishedCalls);
    if (name !== undefined || content === undefined) {
      const output = decoded(result ?? decodeHTMLAttribute(body));
      return this.addCall(id, nameOf(attributes), decoded(attributes.arguments), output);
    }
    // Early versions have one element for all the calls of a step.
    const outputs = objectsIn(tryParseJson(decoded(results)));
    for (const call of objectsIn(tryParseJson(decoded(content)))) {
      const made = isObject(call.function) ? call.function : {};
      const output = outputs.find(({ tool_call_id: callId }) => callId === call.id)?.content;
      this.addCall(call.id, nameOf(made), made.arguments, output);
    }
  }

  private addCode(code: unknown, output: unknown): void {
    this.addCall(undefined, 'code_interpreter', { code }, output);
  }

  private addCall(id: unknown, name: string, input: unknown, output: unknown): void {
    const callId = typeof id === 'string' && id ? id : `call_${this.index + 1}_${++this.callCount}`;
    this.steps.call(callId, name, input);
    this.steps.result(callId, output);
  }
}

/** An attribute holds JSON, which is often a string that holds JSON again. This gives the innermost text. */
function decoded(attribute = ''): string {
  const value = tryParseJson(attribute);
  return typeof value === 'string' ? value : attribute;
}

function nameOf({ name }: JsonObject): string {
  return typeof name === 'string' && name ? name : 'tool';
}

function objectsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

function textOfParts(parts: unknown): string {
  if (typeof parts === 'string') return parts;
  const texts = objectsIn(parts).map(({ type, text = '' }) =>
    type === 'input_image' ? '[image]' : typeof text === 'string' ? text : writeJson(text),
  );
  return texts.join('');
}
