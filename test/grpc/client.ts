import { once } from 'node:events';
import {
  type DescField,
  type DescMessage,
  fromBinary,
  fromJson,
  ScalarType,
  toBinary,
  toJson,
} from '@bufbuild/protobuf';
import { BinaryReader } from '@bufbuild/protobuf/wire';
import { AnySchema } from '@bufbuild/protobuf/wkt';
import { type ChannelCredentials, Client, credentials, Metadata, type ServiceError } from '@grpc/grpc-js';
import { registry, serviceName } from '../../apps/server/src/grpc/descriptors.js';

// It goes through protobuf's own JSON form and the comments of the .proto, and shares no mapping with the server.

export const service = registry.getService(serviceName)!;

const asIs = (bytes: Buffer) => bytes;

/** Whether the field's comment in the .proto says that it is JSON text. */
export function isJsonText({ parent, proto }: DescField) {
  const { messageType, sourceCodeInfo } = parent.file.proto;
  const path = String([4, messageType.indexOf(parent.proto), 2, parent.proto.field.indexOf(proto)]);
  const comment = sourceCodeInfo?.location.find(
    (location) => String(location.path) === path,
  )?.leadingComments;
  return comment?.trim().startsWith('JSON text') ?? false;
}

const isTime = (field: DescField) => field.message?.typeName === 'google.protobuf.Timestamp';

function toProto(desc: DescMessage, fields: object): any {
  const json: Record<string, any> = {};
  for (const [name, given] of Object.entries(fields)) {
    const field = desc.fields.find(({ jsonName }) => jsonName === name)!;
    const convert = (value: any) => {
      if (isJsonText(field)) return typeof value === 'string' ? value : JSON.stringify(value);
      if (field.enum) return `${field.enum.sharedPrefix}${value}`.toUpperCase().replaceAll('-', '_');
      return field.message && !isTime(field) ? toProto(field.message, value) : value;
    };
    if (given === null) (json.clear ??= []).push(field.name);
    else if (given !== undefined)
      json[name] = field.fieldKind === 'list' ? [given].flat().map(convert) : convert(given);
  }
  return json;
}

function fromProto(desc: DescMessage, json: any): any {
  const fields: Record<string, unknown> = {};
  for (const field of desc.fields) {
    const given = json[field.jsonName];
    const convert = (value: any) => {
      if (isJsonText(field)) return JSON.parse(value);
      if (isTime(field)) return new Date(value).toISOString();
      if (field.message) return fromProto(field.message, value);
      if (!field.enum) return field.scalar === ScalarType.INT64 ? Number(value) : value;
      const word = value.slice(field.enum.sharedPrefix!.length).toLowerCase();
      if (word === 'unspecified') return undefined;
      return field.enum.name === 'Format' ? word.replace('_', '-') : word;
    };
    if (given !== undefined)
      fields[field.jsonName] = Array.isArray(given) ? given.map(convert) : convert(given);
  }
  return fields;
}

/** Takes fields as REST does. A string for a field of JSON text is sent as it is. */
export function encode(name: string, fields: object) {
  const { input } = service.method[name]!;
  return Buffer.from(toBinary(input, fromJson(input, toProto(input, fields))));
}

/** Gives fields as REST does. */
export function decode(desc: DescMessage, bytes: Uint8Array) {
  return fromProto(desc, toJson(desc, fromBinary(desc, bytes), { alwaysEmitImplicit: true }));
}

/** The first detail of the google.rpc.Status. */
export function problemIn({ metadata }: ServiceError) {
  const reader = new BinaryReader(metadata.get('grpc-status-details-bin')[0] as Buffer);
  for (let [number, type] = reader.tag(); number !== 3; [number, type] = reader.tag()) reader.skip(type);
  const { typeUrl, value } = fromBinary(AnySchema, reader.bytes());
  return decode(registry.getMessage(typeUrl.split('/')[1]!)!, value);
}

export class GrpcClient {
  readonly channel: Client;

  constructor(
    address: string | undefined,
    security: ChannelCredentials = credentials.createInsecure(),
    options = {},
  ) {
    this.channel = new Client(address!, security, { 'grpc.max_receive_message_length': -1, ...options });
  }

  /** A call as bytes in both directions, which every kind of method is on the wire. */
  open(name: string, headers: Record<string, string> = {}) {
    const metadata = new Metadata();
    for (const [header, value] of Object.entries(headers)) metadata.set(header, value);
    return this.channel.makeBidiStreamRequest(
      `/${serviceName}/${service.method[name]!.name}`,
      asIs,
      asIs,
      metadata,
    );
  }

  /** Sends the messages, and answers all that came back. Rejects with grpc-js's error. */
  async exchange(name: string, messages: readonly Buffer[], headers: Record<string, string> = {}) {
    const call = this.open(name, headers);
    const answers: Buffer[] = [];
    call.on('data', (bytes: Buffer) => answers.push(bytes));
    for (const message of messages) call.write(message);
    await Promise.all([once(call.end(), 'status'), once(call, 'end')]);
    return answers;
  }

  /** As the typed client: `lines` make a client stream, and a server stream is answered as a list. */
  async call(name: string, { lines, ...fields }: Record<string, any> = {}, key?: string): Promise<any> {
    const { output, methodKind } = service.method[name]!;
    const messages: object[] = lines?.map((line: unknown, index: number) => ({
      ...(index === 0 && fields),
      line,
    })) ?? [fields];
    const sent = messages.map((message) => encode(name, message));
    const answers = (await this.exchange(name, sent, key ? { authorization: `Bearer ${key}` } : {})).map(
      (bytes) => decode(output, bytes),
    );
    return methodKind === 'unary' || methodKind === 'client_streaming' ? answers[0] : answers;
  }

  close() {
    this.channel.close();
  }
}

export const failureOf = (call: Promise<unknown>) =>
  call.then(
    () => Promise.reject(new Error('The call was served.')),
    (error: ServiceError) => error,
  );
