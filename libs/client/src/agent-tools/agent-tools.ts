/** @ts-ignore An app need not install this. A comment of this form also stands in the published types. */
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
/** @ts-ignore An app need not install this. A comment of this form also stands in the published types. */
import type { ToolSet } from 'ai';
import { invalidField, TurnlogError } from '#contracts';
import { oneAtATime } from '../one-at-a-time.js';
import type { CallOptions } from '../transport/options.js';
import { ConnectionError } from '../transport/connection-error.js';
import { bindTool, type BoundTool } from './bind-tool.js';
import { agentToolNames } from './catalog.js';
import { type AgentToolOptions, settingsOf } from './options.js';
import { type Shapes, shapes, type ToolFormat, type ToolResult } from './shapes.js';
import type { ToolBackend } from './tool.js';

/** Tools by which a model pages through its own memory, in each provider's shape and for MCP. */
export class AgentTools {
  readonly #tools: readonly BoundTool[];
  /** For the calls that write. Their limits hold only if they run one at a time. */
  readonly #inOrder = oneAtATime();

  constructor(turnlog: ToolBackend, options: AgentToolOptions) {
    const settings = settingsOf(options ?? {});
    this.#tools = agentToolNames
      .filter((name) => settings.tools.includes(name))
      .map((name) => bindTool(name, turnlog, settings))
      .filter(({ scope }) => settings.scopes?.includes(scope) ?? true);
  }

  /** Whether a call is for one of these, and not for a tool of the app. */
  has(name: string): boolean {
    return this.#tools.some((tool) => tool.name === name);
  }

  /** For the `tools` of the request to the provider, and of `buildContext`. */
  definitions<F extends ToolFormat>(format: F): Shapes[F]['definition'][] {
    return shapeOf(format).define(this.#tools);
  }

  /** Runs a call as the provider gave it, and gives the message, item, block or part to send back. */
  async answer<F extends ToolFormat>(
    format: F,
    call: Shapes[F]['call'],
    options?: CallOptions,
  ): Promise<Shapes[F]['result']> {
    const shape = shapeOf(format);
    const { name, input } = shape.read(call);
    return shape.write(call, await this.run(name, input, options));
  }

  /** `input` is an object or its JSON. A refusal or an outage is a result too, so that the model can go on. */
  async run(name: string, input: unknown, options: CallOptions = {}): Promise<ToolResult> {
    try {
      return { text: JSON.stringify(await this.#execute(name, input, options)), isError: false };
    } catch (error) {
      if (!(error instanceof TurnlogError || error instanceof ConnectionError)) throw error;
      return { text: JSON.stringify({ code: error.code, detail: error.message }), isError: true, error };
    }
  }

  /** For the `tools` of the AI SDK, which runs them itself. */
  forAiSdk(): ToolSet {
    return Object.fromEntries(
      this.#tools.map(({ name, description, input }): [string, ToolSet[string]] => [
        name,
        {
          description,
          inputSchema: input,
          execute: async (given: unknown, { abortSignal }) =>
            JSON.stringify(await this.#execute(name, given, { signal: abortSignal })),
        },
      ]),
    );
  }

  /** Adds them to a server of the official MCP SDK. */
  addTo(server: Pick<McpServer, 'registerTool'>): void {
    for (const { name, title, description, input, scope } of this.#tools) {
      const annotations = {
        readOnlyHint: scope === 'read',
        destructiveHint: name === 'memory_unpin' || name === 'memory_forget',
        idempotentHint: true,
        openWorldHint: false,
      };
      const definition = { title, description, inputSchema: input, annotations };
      server.registerTool(name, definition, async (given, { signal }) => {
        const { text, isError } = await this.run(name, given, { signal });
        return { content: [{ type: 'text', text }], isError };
      });
    }
  }

  #execute(name: string, input: unknown, options: CallOptions): Promise<object> {
    const tool = this.#tools.find((candidate) => candidate.name === name);
    if (!tool)
      throw invalidField('name', `expected one of ${this.#tools.map((one) => one.name).join(', ')}.`);
    return tool.scope === 'read' ? tool.run(input, options) : this.#inOrder(() => tool.run(input, options));
  }
}

function shapeOf<F extends ToolFormat>(format: F): (typeof shapes)[F] {
  if (Object.hasOwn(shapes, format)) return shapes[format];
  throw invalidField(
    'format',
    `expected one of ${Object.keys(shapes).join(', ')}. The AI SDK has forAiSdk().`,
  );
}
