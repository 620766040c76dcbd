import { once } from 'node:events';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { compressionAlgorithms } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { said } from '../server/fixtures.js';
import { TestServer } from '../support/server.js';
import { encode, failureOf, GrpcClient, problemIn } from './client.js';
import { expectFailure } from './fixtures.js';

const maxBytes = 8 * 1024 * 1024;
const conversationId = 'a';
let server: TestServer;
let grpc: GrpcClient;

beforeAll(async () => {
  server = await TestServer.start({
    env: { TURNLOG_MAX_REQUEST_BYTES: String(maxBytes), TURNLOG_WORKERS: '0' },
  });
  grpc = new GrpcClient(server.grpcAddress);
  await grpc.call('appendMessages', { conversationId, ...said('Hello.') });
});
afterAll(async () => {
  grpc.close();
  await server.close();
});

const field = (number: number, type: WireType) => new BinaryWriter().tag(number, type);

/** A sound request with more bytes after it, which protobuf takes as more fields. */
function sendWith(name: string, fields: object, more: BinaryWriter) {
  return grpc.exchange(name, [Buffer.concat([encode(name, { conversationId, ...fields }), more.finish()])]);
}

describe('JSON text', () => {
  it('keeps long numbers, key order, spacing and escapes, over both transports', async () => {
    const message =
      '{"role": "user",\n "content":"\\u0000\\ud83d é", "x":{"2":12345678901234567890,"1":1.0}}';
    const metadata = '{"9":1e400, "1":0.10}';
    await grpc.call('putConversation', { conversationId: 'exact', metadata });
    await grpc.call('appendMessages', { conversationId: 'exact', messages: [`\ufeff${message}\r\n`] });
    const read = async (name: string) =>
      String(await grpc.exchange(name, [encode(name, { conversationId: 'exact' })]));
    expect(await read('listTurns')).toContain(message);
    expect(await read('getConversation')).toContain(metadata);
    expect((await server.request('GET', '/v1/conversations/exact/turns')).text).toContain(
      `"message":${message},`,
    );
  });

  it.each([
    ['empty', ''],
    ['cut off', '{"role":"user"'],
    ['two values', '{"role":"user","content":"a"},{"role":"user","content":"b"}'],
    ['null', 'null'],
    ['too deep', `{"role":"user","content":"a","x":${'['.repeat(70)}${']'.repeat(70)}}`],
  ])('is refused when it is %s, and nothing is stored', async (_, bad) => {
    const messages = [...said('Fine.').messages, bad];
    await expectFailure(
      grpc.call('appendMessages', { conversationId: 'bad', messages }),
      'invalid_request',
      'messages[1]',
    );
    const request = { conversationId: 'bad', budget: 99, append: { messages } };
    await expectFailure(grpc.call('buildContext', request), 'invalid_request', 'append.messages[1]');
    await expectFailure(grpc.call('getConversation', { conversationId: 'bad' }), 'not_found');
  });
});

it('gives U+FFFD for a lone surrogate in a plain string, which protobuf cannot hold', async () => {
  await server.client.addPin({ conversationId, text: 'a\ud83db' });
  expect((await grpc.call('listPins', { conversationId })).pins).toMatchObject([{ text: 'a\ufffdb' }]);
});

describe('a patch', () => {
  it('clears by either spelling of a name', async () => {
    await grpc.call('putConversation', { conversationId, settings: { keepTurns: 2, leafTurns: 2 } });
    const settings = { clear: ['keep_turns', 'leafTurns'] };
    expect((await grpc.call('putConversation', { conversationId, settings })).settings).toMatchObject({
      keepTurns: 8,
      leafTurns: 16,
    });
  });

  it.each([
    [{ clear: ['conversation_id'] }, 'clear[0]'],
    [{ settings: { clear: ['budget', 'budgie'] } }, 'settings.clear[1]'],
    [{ userId: 'ann', clear: ['user_id'] }, 'userId'],
  ])('refuses %j', async (patch, path) => {
    await expectFailure(grpc.call('putConversation', { conversationId, ...patch }), 'invalid_request', path);
  });
});

describe('a request is refused', () => {
  it('for a field or an enum value that this release does not know', async () => {
    await expectFailure(
      sendWith('listTurns', {}, field(99, WireType.Varint).int32(1)),
      'invalid_request',
      'request',
    );
    await expectFailure(
      sendWith('listTurns', {}, field(4, WireType.Varint).int32(99)),
      'invalid_request',
      'format',
    );
  });

  it('for a time in milliseconds', async () => {
    const at = field(6, WireType.LengthDelimited)
      .fork()
      .tag(1, WireType.Varint)
      .int64(1_767_225_600_000)
      .join();
    await expectFailure(sendWith('listTurns', {}, at), 'invalid_request', 'at');
  });

  it('for bytes that are not protobuf, or not UTF-8', async () => {
    await expectFailure(
      grpc.exchange('listTurns', [Buffer.from('{"conversationId":"a"}')]),
      'invalid_request',
      'request',
    );
    const latin1 = field(2, WireType.LengthDelimited).bytes(Buffer.from('café', 'latin1'));
    await expectFailure(sendWith('addPin', {}, latin1), 'invalid_request', 'request');
  });

  it('for no message, or two', async () => {
    const message = encode('listTurns', { conversationId });
    for (const messages of [[], [message, message]]) {
      await expectFailure(grpc.exchange('listTurns', messages), 'invalid_request', 'request');
    }
  });

  it("over the size limit, compressed or not, and not at gRPC's own 4 MiB", async () => {
    const sized = (bytes: number) => ({ conversationId: 'big', metadata: { text: 'x'.repeat(bytes) } });
    const zipping = new GrpcClient(server.grpcAddress, undefined, {
      'grpc.default_compression_algorithm': compressionAlgorithms.gzip,
    });
    for (const client of [grpc, zipping]) {
      await expectFailure(client.call('putConversation', sized(maxBytes)), 'too_large', 'request');
      expect((await client.call('putConversation', sized(5_000_000))).metadata.text).toHaveLength(5_000_000);
    }
    zipping.close();
  });

  it('by a server with no keys, when it is for a foreign name or from a foreign page', async () => {
    const renamed = new GrpcClient(server.grpcAddress, undefined, {
      'grpc.default_authority': 'rebound.example',
    });
    await expectFailure(renamed.call('getSettings'), 'forbidden');
    renamed.close();
    await expectFailure(
      grpc.exchange('getSettings', [Buffer.of()], { origin: 'https://page.example' }),
      'forbidden',
    );
  });
});

describe('the trailers', () => {
  it('hold the facts of an error as plain text', async () => {
    const failure = await failureOf(grpc.call('buildContext', { conversationId, budget: 1 }));
    expect(failure.metadata.getMap()).toMatchObject({
      'turnlog-code': 'budget_too_small',
      'turnlog-path': 'budget',
      'turnlog-required-tokens': String(problemIn(failure).requiredTokens),
    });
  });

  it("give back the caller's request id", async () => {
    const call = grpc.open('getSettings', { 'x-request-id': 'req-7' }).end(Buffer.of()).resume();
    const [{ metadata }] = await once(call, 'status');
    expect(metadata.get('x-request-id')).toEqual(['req-7']);
  });
});
