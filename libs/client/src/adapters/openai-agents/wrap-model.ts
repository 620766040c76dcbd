import type { AgentOutputItem, Model, ModelRequest } from '@openai/agents';

export interface PreparedCall {
  readonly request: ModelRequest;
  /** Not called for a reply that fails or is aborted. */
  readonly onReply?: (output: AgentOutputItem[]) => Promise<void>;
}

/** The model, with each request passed through `prepare`. */
export function wrapModel(model: Model, prepare: (request: ModelRequest) => Promise<PreparedCall>): Model {
  const calls: Model = {
    async getResponse(given) {
      const { request, onReply } = await prepare(given);
      const response = await model.getResponse(request);
      await onReply?.(response.output);
      return response;
    },
    async *getStreamedResponse(given) {
      const { request, onReply } = await prepare(given);
      for await (const event of model.getStreamedResponse(request)) {
        if (event.type === 'response_done') await onReply?.(event.response.output);
        yield event;
      }
    },
  };
  // The runner also asks a model for advice on retries, and tells its API by the name of its class.
  return new Proxy(model, {
    get(target, name) {
      const value: unknown = Reflect.get(Object.hasOwn(calls, name) ? calls : target, name);
      return typeof value === 'function' && name !== 'constructor' ? value.bind(target) : value;
    },
  });
}
