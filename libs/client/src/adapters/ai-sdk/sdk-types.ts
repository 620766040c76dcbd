// What the middleware reads of the SDK's types. They are spelled out here because the app's `ai` may be another
// major than this package's, and because a provider may send parts that neither lists.

/** A part of a message, of a reply or of a stream. */
export type Part = { readonly type: string } & Record<string, unknown>;

export interface Message {
  readonly role: string;
  readonly content: string | readonly Part[];
}

export interface Params {
  readonly prompt: readonly object[];
  readonly tools?: object[] | undefined;
  readonly abortSignal?: AbortSignal | undefined;
  readonly providerOptions?: Readonly<Record<string, object>> | undefined;
}

export interface FinishReason {
  readonly unified: string;
  readonly raw?: string | undefined;
}

export interface Generated {
  readonly content: readonly object[];
  readonly finishReason: FinishReason;
}

export interface Streamed {
  readonly stream: ReadableStream<object>;
}

/** What the SDK passes to a middleware. `Methods` are those of the model that the middleware calls. */
export interface Call<P extends Params, Methods = unknown> {
  readonly params: P;
  readonly model: Methods & {
    readonly specificationVersion: string;
    readonly provider: string;
    readonly modelId: string;
  };
  readonly doGenerate?: unknown;
  readonly doStream?: unknown;
}
