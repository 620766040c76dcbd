/** @ts-ignore An app need not install this. A comment of this form also stands in the published types. */
import type { ModelMessage } from 'ai';
import type { Format, JsonObject } from '#contracts';

// The usual shapes of each format, spelled so that the providers' SDKs accept them without being installed.
// A message comes back as it was sent, so it can hold fields and parts that are not listed here.

interface TextPart {
  type: 'text';
  text: string;
}

type OpenAiMessage =
  | { role: 'system'; content: string | TextPart[] }
  | { role: 'developer'; content: string | TextPart[] }
  | { role: 'user'; content: string | (TextPart | { type: 'image_url'; image_url: { url: string } })[] }
  | {
      role: 'assistant';
      content?: string | TextPart[] | null;
      tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: string } }[];
    }
  | { role: 'tool'; tool_call_id: string; content: string | TextPart[] };

interface AnthropicImage {
  type: 'image';
  source:
    | { type: 'url'; url: string }
    | { type: 'base64'; media_type: `image/${'jpeg' | 'png' | 'gif' | 'webp'}`; data: string };
}

type AnthropicBlock =
  | TextPart
  | AnthropicImage
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'tool_use'; id: string; name: string; input: unknown }
  | {
      type: 'tool_result';
      tool_use_id: string;
      content?: string | (TextPart | AnthropicImage)[];
      is_error?: boolean;
    };

type ResponsesPart =
  | { type: 'input_text'; text: string }
  | { type: 'input_image'; image_url?: string; detail: 'low' | 'high' | 'auto' };

type ResponsesItem =
  | {
      type?: 'message';
      role: 'system' | 'developer' | 'user' | 'assistant';
      content: string | ResponsesPart[];
    }
  | {
      type: 'message';
      role: 'assistant';
      id: string;
      status: 'completed' | 'incomplete';
      content: { type: 'output_text'; text: string; annotations: never[] }[];
    }
  | { type: 'reasoning'; id: string; summary: { type: 'summary_text'; text: string }[] }
  | { type: 'function_call'; call_id: string; name: string; arguments: string }
  | { type: 'function_call_output'; call_id: string; output: string };

interface GeminiMedia {
  inlineData?: { mimeType: string; data: string };
  fileData?: { mimeType?: string; fileUri: string };
}

interface GeminiPart extends GeminiMedia {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { id?: string; name: string; args?: JsonObject };
  functionResponse?: { id?: string; name: string; response: JsonObject; parts?: GeminiMedia[] };
}

export type MessageOf<F extends Format> = {
  openai: OpenAiMessage;
  anthropic: { role: 'user' | 'assistant'; content: string | AnthropicBlock[] };
  'openai-responses': ResponsesItem;
  'ai-sdk': ModelMessage;
  gemini: { role: 'user' | 'model'; parts: GeminiPart[] };
}[F];

/** What a prompt hands to its provider. */
export interface ProviderInput<F extends Format> {
  messages: MessageOf<F>[];
  /** The instructions, in the formats that keep them outside the messages. It is Gemini's `systemInstruction`. */
  system?: F extends 'anthropic'
    ? string | TextPart[]
    : F extends 'gemini'
      ? { parts: { text: string }[] }
      : undefined;
  /** What the call to the provider must set for this prompt. */
  providerOptions?: F extends 'ai-sdk'
    ? NonNullable<ModelMessage['providerOptions']>
    : Record<string, JsonObject>;
}
