export type JsonPath = readonly (string | number)[];

/** A picture, a sound or a file. */
export interface Media {
  readonly mediaType?: string;
  readonly name?: string;
  /** A URL, or the provider's id for it. */
  readonly address?: string;
  readonly base64?: string;
}

/** One piece of a message, whatever its format. */
export type Part =
  /** What was said. `path` leads to it in the message. */
  | { readonly kind: 'text'; readonly text: string; readonly path: JsonPath }
  /** Other words, such as reasoning or a refusal. */
  | { readonly kind: 'prose'; readonly label: string; readonly text: string }
  | ToolPart
  | ({ readonly kind: 'media'; readonly label: string } & Media)
  /** Any other fields, such as a citation or a part of an unknown type. */
  | { readonly kind: 'fields'; readonly label?: string; readonly value: unknown };

export interface ToolPart {
  readonly kind: 'tool';
  readonly label: 'call' | 'result' | 'error' | 'denied';
  /** The provider's word for a call, which tells who runs it: `tool_use`, `server_tool_use`, `mcp_call`. */
  readonly type?: string;
  readonly name?: string;
  readonly callId?: string;
  /** As it was sent: arguments and results are often JSON inside a string. */
  readonly value: unknown;
}
