import { type DescMessage, type DescMethod, fromBinary, type Message, toBinary } from '@bufbuild/protobuf';
import { z } from 'zod';
import {
  erasedSchema,
  invalidField,
  type Limits,
  type Operation,
  type OperationName,
  operations,
  writeJson,
} from '#contracts';
import { checkLimits } from '#memory';
import { type Fields, messageMapping } from './message-mapping.js';

/**
 * A client stream sends each line as JSON text. These operations take a message instead, as another method returns it.
 */
export const typedLines: Partial<Record<OperationName, z.ZodObject>> = { applyErasures: erasedSchema };

export interface MethodCodec {
  /** One message of a request. `line` is empty unless the operation takes lines. */
  decode(bytes: Uint8Array): { fields: Fields; line: string };
  /** An answer, or one item of a stream. */
  encode(answer: unknown): Buffer;
}

export function methodCodec(name: OperationName, { input, output }: DescMethod, limits: Limits): MethodCodec {
  const { request, response, takesLines }: Operation = operations[name];
  const requests = messageMapping(
    input,
    takesLines ? request.extend({ line: typedLines[name] ?? z.string() }) : request,
    limits,
  );
  // An answer that is JSON text as a whole needs a field to travel in.
  const hasFields = response instanceof z.ZodObject;
  const responses = messageMapping(output, hasFields ? response : z.object({ line: response }), limits);

  return {
    decode(bytes) {
      const message = parse(input, bytes);
      // Before the JSON of each chat message is checked, so that too many are refused quickly.
      checkLimits(name, message, limits);
      const { line = '', ...fields } = requests.read(message, []);
      return { fields, line: typeof line === 'string' ? line : writeJson(line) };
    },
    encode(answer) {
      const bytes = toBinary(output, responses.write(hasFields ? (answer as Fields) : { line: answer }));
      return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    },
  };
}

function parse(desc: DescMessage, bytes: Uint8Array): Message {
  try {
    return fromBinary(desc, bytes);
  } catch {
    throw invalidField('request', `is not a valid ${desc.typeName}, or holds text that is not UTF-8.`);
  }
}
