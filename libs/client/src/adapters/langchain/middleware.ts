import { AIMessage, type BaseMessage } from '@langchain/core/messages';
import { ensureConfig } from '@langchain/core/runnables';
import { z } from 'zod';
import { invalidField } from '#contracts';
import type { AdapterOptions } from '../conversation-sync.js';
import { oneAtATime } from '../../one-at-a-time.js';
import { recallQuery } from '../recall-query.js';
import { AgentRecorder } from './agent-recorder.js';
import { inputOfRun, type RunInput, splitState } from './agent-state.js';
import { openConversation } from './conversation.js';
import { finishOf, modelOf } from './reply-details.js';
import { targetModelOf } from './target-model.js';
import { toolsOf } from './tools.js';

// What is used of `langchain`'s types is spelled out here, so that this module needs only `@langchain/core`.

type Configurable = Readonly<Record<string, unknown>>;

interface Runtime {
  readonly configurable?: Configurable | undefined;
  readonly signal?: AbortSignal | undefined;
}

interface State {
  readonly messages: BaseMessage[];
  readonly _turnlogInput?: RunInput | undefined;
}

/** The underscore keeps the field out of an agent's result. */
const stateSchema = z.object({ _turnlogInput: z.custom<RunInput>().optional() });

interface ModelRequest {
  readonly model: object;
  readonly messages: BaseMessage[];
  readonly systemPrompt?: string | undefined;
  readonly tools: readonly object[];
  readonly responseFormat?: unknown;
  readonly state: State;
  readonly runtime: Runtime;
}

/** A value, or a function that reads it from a run's `configurable`. */
type PerRun = string | ((configurable: Configurable) => unknown);

export interface TurnlogMiddlewareOptions extends Omit<AdapterOptions, 'conversationId' | 'userId'> {
  /** Default: the run's `thread_id`. */
  readonly conversationId?: PerRun | undefined;
  readonly userId?: PerRun | undefined;
  /** The agent's state is the whole history, so that an edit or a replay from a checkpoint changes the stored one. */
  readonly resendsHistory?: boolean | undefined;
  /** Recalls old turns that match the latest user message, with user memory also from other conversations. */
  readonly recall?: boolean | undefined;
}

/** An `AgentMiddleware` of `langchain`. */
export interface TurnlogAgentMiddleware {
  readonly name: string;
  readonly stateSchema: typeof stateSchema;
  readonly beforeAgent: (state: State) => State;
  readonly wrapModelCall: <Request extends ModelRequest>(
    request: Request,
    handler: (request: Request) => AIMessage | Promise<AIMessage>,
  ) => Promise<AIMessage>;
  readonly afterAgent: (state: State, runtime: Runtime) => Promise<void>;
}

/** For `createAgent`. Records each model call's new messages and its reply, and fits its prompt to the budget. */
export function turnlogMiddleware(options: TurnlogMiddlewareOptions = {}): TurnlogAgentMiddleware {
  const { resendsHistory = false, recall } = options;
  // While a structured response is being corrected, the agent runs `afterAgent` beside the next model call.
  const inOrder = oneAtATime();

  function recordState(
    { state, messages, runtime }: Pick<ModelRequest, 'state' | 'messages' | 'runtime'>,
    prefersParts?: boolean,
  ): Promise<AgentRecorder> {
    const call = { signal: runtime.signal };
    const ofRun = optionsFor(options, runtime);
    return inOrder(async () => {
      const conversation = await openConversation(ofRun, { ...call, prefersParts });
      const recorder = new AgentRecorder(conversation, {
        state: state.messages,
        messages,
        earlierInputId: state._turnlogInput?.earlierId,
        resendsHistory,
        call,
      });
      await recorder.recordState();
      return recorder;
    }, ofRun.conversationId);
  }

  return {
    name: 'TurnlogMiddleware',
    stateSchema,
    // Without an empty list, the agent would stream all its messages as this hook's update.
    beforeAgent: (state) => ({
      messages: [],
      _turnlogInput: inputOfRun(state.messages, state._turnlogInput),
    }),
    async wrapModelCall(request, handler) {
      const { opening, messages } = splitState(request.messages);
      const target = await targetModelOf(request.model);
      const recorder = await recordState({ ...request, messages }, target.prefersParts);

      const { sync, read } = recorder.conversation;
      const instructions = [request.systemPrompt, ...opening.map(({ text }) => text)]
        .filter(Boolean)
        .join('\n\n');
      const tools = toolsOf(request);
      const question = recall ? messages.findLast(({ type }) => type === 'human') : undefined;
      const prompt = await sync.prompt(
        {
          instructions: instructions || undefined,
          tools: tools.length > 0 ? tools : undefined,
          model: target.name,
          query: question && recallQuery(question.text),
        },
        { signal: request.runtime.signal },
        () => recorder.turnAtHand(),
      );

      const fitted = read(prompt.messages as object[], target.provider);
      // The agent's own system message keeps its blocks and cache marks, where the prompt has nothing else in its place.
      const keepsSystem = fitted[0]?.type === 'system' && fitted[0].text === request.systemPrompt;
      const response = await handler({
        ...request,
        model: target.modelFor(prompt.providerOptions),
        ...(keepsSystem ? { messages: fitted.slice(1) } : { messages: fitted, systemPrompt: '' }),
      });

      const reply = replyIn(response);
      const details = {
        receiptId: prompt.receipt.receiptId,
        model: modelOf(reply) ?? target.name,
        finish: finishOf(reply),
      };
      await recorder.recordReply(reply, details);
      return response;
    },
    // A run can end on a tool's result, or on a reply that no model wrote.
    async afterAgent(state, runtime) {
      await recordState({ state, messages: splitState(state.messages).messages, runtime });
    },
  };
}

/** A structured response comes as an object, whose first message is the model's. */
function replyIn(response: AIMessage | { messages: AIMessage[] }): AIMessage {
  return AIMessage.isInstance(response) ? response : response.messages[0]!;
}

function optionsFor(options: TurnlogMiddlewareOptions, runtime: Runtime): AdapterOptions {
  // Early releases of `langchain` 1 leave it out of the runtime.
  const configurable: Configurable = runtime.configurable ?? ensureConfig().configurable ?? {};
  const idOf = (name: 'conversationId' | 'userId', byDefault?: unknown): string | undefined => {
    const given = options[name];
    const id = typeof given === 'function' ? given(configurable) : (given ?? byDefault);
    if (id === undefined || typeof id === 'string') return id;
    if (typeof id === 'number') return String(id);
    throw invalidField(name, 'must be a string.');
  };
  const conversationId = idOf('conversationId', configurable.thread_id);
  if (conversationId === undefined)
    throw invalidField(
      'conversationId',
      'is required, unless the run has a `thread_id` in its `configurable`.',
    );
  return { ...options, conversationId, userId: idOf('userId') };
}
