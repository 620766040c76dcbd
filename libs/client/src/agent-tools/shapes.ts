import { z } from 'zod';
import type { JsonObject } from '#contracts';

// Each provider's shape of a definition, a call and a result, spelled so that its SDK need not be installed.

export interface ToolResult {
  /** JSON, for the model. */
  readonly text: string;
  readonly isError: boolean;
  /** What failed, for the app's log. */
  readonly error?: Error;
}

export interface ToolDescription {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodObject;
}

type Parameters = JsonObject & { type: 'object' };

export interface Shapes {
  openai: {
    definition: { type: 'function'; function: { name: string; description: string; parameters: Parameters } };
    call: { id: string; function?: { name: string; arguments: string } };
    result: { role: 'tool'; tool_call_id: string; content: string };
  };
  'openai-responses': {
    definition: {
      type: 'function';
      name: string;
      description: string;
      parameters: Parameters;
      strict: false;
    };
    call: { call_id: string; name: string; arguments: string };
    result: { type: 'function_call_output'; call_id: string; output: string };
  };
  anthropic: {
    definition: { name: string; description: string; input_schema: Parameters };
    call: { id: string; name: string; input: unknown };
    result: { type: 'tool_result'; tool_use_id: string; content: string; is_error: boolean };
  };
  gemini: {
    definition: {
      functionDeclarations: { name: string; description: string; parametersJsonSchema: Parameters }[];
    };
    call: { id?: string; name?: string; args?: JsonObject };
    result: {
      functionResponse: { id?: string; name: string; response: { output: string } | { error: string } };
    };
  };
}

export type ToolFormat = keyof Shapes;

interface Shape<F extends ToolFormat> {
  define(tools: readonly ToolDescription[]): Shapes[F]['definition'][];
  read(call: Shapes[F]['call']): { name: string; input: unknown };
  write(call: Shapes[F]['call'], result: ToolResult): Shapes[F]['result'];
}

function parametersOf(input: z.ZodObject): Parameters {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return { ...schema, type: 'object' };
}

export const shapes: { readonly [F in ToolFormat]: Shape<F> } = {
  openai: {
    define: (tools) =>
      tools.map(({ name, description, input }) => ({
        type: 'function',
        function: { name, description, parameters: parametersOf(input) },
      })),
    read: (call) => ({ name: call.function?.name ?? '', input: call.function?.arguments }),
    write: ({ id }, { text }) => ({ role: 'tool', tool_call_id: id, content: text }),
  },
  'openai-responses': {
    // Strict mode, which is this API's default, would make every optional argument required.
    define: (tools) =>
      tools.map(({ name, description, input }) => ({
        type: 'function',
        name,
        description,
        parameters: parametersOf(input),
        strict: false,
      })),
    read: (call) => ({ name: call.name, input: call.arguments }),
    write: ({ call_id }, { text }) => ({ type: 'function_call_output', call_id, output: text }),
  },
  anthropic: {
    define: (tools) =>
      tools.map(({ name, description, input }) => ({ name, description, input_schema: parametersOf(input) })),
    read: ({ name, input }) => ({ name, input }),
    write: ({ id }, { text, isError }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: text,
      is_error: isError,
    }),
  },
  gemini: {
    // One tool declares all the functions. `parameters` would take only a subset of JSON Schema.
    define(tools) {
      const functionDeclarations = tools.map(({ name, description, input }) => ({
        name,
        description,
        parametersJsonSchema: parametersOf(input),
      }));
      return tools.length === 0 ? [] : [{ functionDeclarations }];
    },
    read: ({ name = '', args = {} }) => ({ name, input: args }),
    write: ({ id, name = '' }, { text, isError }) => ({
      functionResponse: { id, name, response: isError ? { error: text } : { output: text } },
    }),
  },
};
