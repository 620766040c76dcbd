import type { ChatState, UIMessage } from 'ai';
import { turnlogChat, type TurnlogChatOptions } from 'turnlog/ai-sdk';
import { z } from 'zod';
import type { aiSdks } from './ai-sdks.js';

type Sdk = (typeof aiSdks)[number];

export interface AppOptions extends TurnlogChatOptions {
  readonly modelUrl: string;
  /** Saves as an app does that knows only `PUT /messages`: the whole history, once the reply has ended. */
  readonly isPlain?: boolean;
  readonly stream?: object;
  readonly convert?: object;
}

/** Each tool's input or output reaches the UI in another shape than it does the model. */
function toolsOf({ tool }: Sdk['ai']) {
  const inputSchema = z.object({ city: z.string() });
  return {
    weather: tool({ inputSchema, execute: ({ city }) => ({ city, degrees: 21 }) }),
    forecast: tool({
      inputSchema: inputSchema.extend({ days: z.number().default(3) }),
      execute: ({ days }) => ({ days, chart: 'only for the UI' }),
      toModelOutput: () => ({ type: 'text', value: 'Dry.' }),
    }),
    broken: tool({
      inputSchema,
      execute: (): string => {
        throw new Error('The service is down.');
      },
    }),
    book: tool({ inputSchema, needsApproval: true, execute: () => 'Booked.' }),
    locate: tool({ inputSchema, outputSchema: z.object({ lat: z.number() }) }),
    photo: tool({
      inputSchema,
      outputSchema: z.object({ pixels: z.string() }),
      toModelOutput: () => ({ type: 'text', value: 'A street.' }),
    }),
  };
}

/** `ignoreIncompleteToolCalls` does this too, but not in every release. */
function withoutOpenApprovals(message: UIMessage): UIMessage {
  return {
    ...message,
    parts: message.parts.filter((part) => !('state' in part && part.state === 'approval-requested')),
  };
}

/** The route that `useChat` posts to. */
async function answer(
  { ai, createProvider }: Sdk,
  options: AppOptions,
  messages: UIMessage[],
  abortSignal?: AbortSignal,
) {
  const chat = turnlogChat(options);
  const tools = toolsOf(ai);
  if (!options.isPlain) await chat.save(messages);
  const model = createProvider({ name: 'scripted', baseURL: options.modelUrl })('gpt-4o');
  const result = ai.streamText({
    model: ai.wrapLanguageModel({ model, middleware: chat.middleware }),
    messages: await ai.convertToModelMessages(messages.map(withoutOpenApprovals), {
      tools,
      ignoreIncompleteToolCalls: true,
      ...options.convert,
    }),
    tools,
    stopWhen: ai.stepCountIs(5),
    maxRetries: 0,
    onError: () => {},
    abortSignal,
    ...options.stream,
  });
  const { conversationId, turnlog } = options;
  return ai.createUIMessageStream({
    originalMessages: messages,
    onFinish: options.isPlain
      ? async (end) => {
          await turnlog!.resendMessages({ conversationId, format: 'ai-sdk', messages: end.messages });
        }
      : chat.saveReply,
    execute({ writer }) {
      writer.write({ type: 'start', messageMetadata: { model: 'gpt-4o' } });
      writer.write({ type: 'data-status', id: 'status', data: { phase: 'searching' } });
      writer.write({ type: 'source-url', sourceId: 's1', url: 'https://example.com/atlas' });
      writer.merge(result.toUIMessageStream({ sendStart: false }));
    },
  });
}

/** What `useChat` holds in a browser tab: the SDK's own `Chat`, without React. */
export function openTab(sdk: Sdk, options: AppOptions, messages: UIMessage[] = []) {
  const state: ChatState<UIMessage> = {
    status: 'ready',
    error: undefined,
    messages,
    pushMessage: (message) => void (state.messages = [...state.messages, structuredClone(message)]),
    popMessage: () => void (state.messages = state.messages.slice(0, -1)),
    replaceMessage: (index, message) =>
      void (state.messages = state.messages.with(index, structuredClone(message))),
    snapshot: structuredClone,
  };
  const requests: Promise<unknown>[] = [];
  class Chat extends sdk.ai.AbstractChat<UIMessage> {
    /** The messages as JSON has them. */
    get sent(): UIMessage[] {
      return JSON.parse(JSON.stringify(this.messages));
    }
    /** The server reads each stream to its end, whether or not the tab does. */
    serverIdle = () => Promise.all(requests);
  }
  const tab: Chat = new Chat({
    state,
    transport: {
      async sendMessages({ abortSignal }) {
        const [forTab, forServer] = (await answer(sdk, options, tab.sent, abortSignal)).tee();
        requests.push(forServer.pipeTo(new WritableStream()));
        return forTab.pipeThrough(
          new TransformStream({ transform: (chunk, out) => out.enqueue(JSON.parse(JSON.stringify(chunk))) }),
        );
      },
      reconnectToStream: async () => null,
    },
  });
  return tab;
}
