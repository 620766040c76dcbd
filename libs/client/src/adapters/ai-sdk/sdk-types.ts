import type { LanguageModelMiddleware } from 'ai';

// `ai` does not export these by name, and `@ai-sdk/provider` need not be resolvable from an app.

export type Call = Parameters<NonNullable<LanguageModelMiddleware['wrapGenerate']>>[0];
export type Params = Call['params'];
export type CallMessage = Params['prompt'][number];
export type Generated = Awaited<ReturnType<Call['doGenerate']>>;
export type Content = Generated['content'][number];
export type StreamPart =
  Awaited<ReturnType<Call['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never;
