import { promisify } from 'node:util';
import gossipRpc from '@eventstore/db-client/generated/gossip_grpc_pb.js';
import gossipPb from '@eventstore/db-client/generated/gossip_pb.js';
import featuresRpc from '@eventstore/db-client/generated/serverfeatures_grpc_pb.js';
import featuresPb from '@eventstore/db-client/generated/serverfeatures_pb.js';
import sharedPb from '@eventstore/db-client/generated/shared_pb.js';
import streamsRpc from '@eventstore/db-client/generated/streams_grpc_pb.js';
import streamsPb, { type AppendReq, type DeleteReq } from '@eventstore/db-client/generated/streams_pb.js';
import {
  Metadata,
  Server,
  ServerCredentials,
  status,
  type sendUnaryData,
  type ServerReadableStream,
  type ServerUnaryCall,
} from '@grpc/grpc-js';
import { EventStoreData, sizeOf } from './event-store-data.js';
import { nameOf, readAll, readStream, subscribeToAll, type ReadCall } from './event-store-reads.js';

const { AppendResp, DeleteResp } = streamsPb;
type Reply = sendUnaryData<unknown>;

export interface Security {
  readonly certificate: { readonly cert: Buffer; readonly key: Buffer };
  /** Passwords by user. Only `admin` is in `$admins`. */
  readonly users: Record<string, string>;
  readonly allowsAnonymous?: boolean;
}

function failure(code: status, trailers: Record<string, string> = {}, details?: string) {
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(trailers)) metadata.set(name, value);
  return { code, details: details ?? trailers.exception ?? status[code], metadata };
}

const accessDenied = () => failure(status.PERMISSION_DENIED, { exception: 'access-denied' }, 'Access Denied');

/**
 * One node of EventStoreDB, speaking the gRPC that the real client speaks. It advertises BatchAppend as real
 * servers do but does not serve it, so that a test fails if the store ever uses it.
 */
export class EventStoreDouble {
  port = 0;
  maxAppendBytes = 1024 * 1024;
  maxEventBytes = 16 * 1024 * 1024;
  version: '23.10' | '24.10' = '24.10';
  /** The `readRoles` in the metadata of `$all`. */
  readersOfAll: string[] = [];
  /** Whether a user outside `$admins` may write. */
  allowsWrites = true;
  /** Set on a leader that has not heard of its successor: it serves this older log, and can commit nothing. */
  deposed: { readonly data: EventStoreData; readonly by: EventStoreDouble } | undefined;
  /** Set on a follower. */
  leader: EventStoreDouble | undefined;
  /** Accepts calls and never answers. */
  isSilent = false;
  /** How many of the next appends are written, and then reported as timed out. */
  acknowledgementsToLose = 0;
  /** How many of the next stream reads fail after their first event. */
  readsToBreak = 0;
  checkpointsAhead = false;
  /** Runs when an append has arrived, before it is written. */
  beforeAppend: ((stream: string) => Promise<void>) | undefined;
  readCalls = 0;
  subscriptionsOpened = 0;
  readonly subscriptions = new Set<ReadCall>();
  private server: Server | undefined;

  private constructor(
    readonly data: EventStoreData,
    private readonly security: Security | undefined,
  ) {}

  /** Nodes that are given the same data are a cluster. Without `security` a node has no TLS, and lets anyone in. */
  static async start(data = new EventStoreData(), security?: Security) {
    const double = new EventStoreDouble(data.setMaxListeners(0), security);
    data.appendForeign('$stats', 1);
    await double.resume();
    return double;
  }

  get url() {
    return `esdb://127.0.0.1:${this.port}?tls=false`;
  }

  stop() {
    this.server?.forceShutdown();
    this.server = undefined;
  }

  /** Serves again, on the same port and with the same data. */
  async resume() {
    const server = (this.server = new Server({ 'grpc.max_receive_message_length': 17 * 1024 * 1024 }));
    server.addService(streamsRpc.StreamsService, {
      append: this.append.bind(this),
      read: this.read.bind(this),
      delete: this.delete.bind(this),
    });
    server.addService(featuresRpc.ServerFeaturesService, { getSupportedMethods: this.features.bind(this) });
    server.addService(gossipRpc.GossipService, { read: this.gossip.bind(this) });
    const bind = promisify(server.bindAsync.bind(server));
    const { cert, key } = this.security?.certificate ?? {};
    const credentials =
      cert && key
        ? ServerCredentials.createSsl(null, [{ cert_chain: cert, private_key: key }])
        : ServerCredentials.createInsecure();
    this.port = await bind(`127.0.0.1:${this.port}`, credentials);
  }

  /** Wrong credentials are refused even where none are needed. */
  private denial({ metadata }: { metadata: Metadata }, action: 'read' | 'readAll' | 'write') {
    if (!this.security) return undefined;
    const { users, allowsAnonymous } = this.security;
    const [header] = metadata.get('authorization');
    if (header === undefined && !allowsAnonymous) return accessDenied();
    const basic = Buffer.from(String(header ?? '').replace('Basic ', ''), 'base64');
    const [user = '', password] = basic.toString().split(':');
    if (header !== undefined && users[user] !== password) return failure(status.UNAUTHENTICATED);
    const isReader = this.readersOfAll.includes(user) || this.readersOfAll.includes('$all');
    const isAllowed = { read: true, readAll: isReader, write: this.allowsWrites }[action];
    return isAllowed || user === 'admin' ? undefined : accessDenied();
  }

  private invalidPosition(call: ReadCall) {
    const position = call.request.getOptions()!.getAll()?.getPosition()?.getCommitPosition();
    if (position === undefined || !this.data.isInvalid(Number(position))) return undefined;
    return this.version === '23.10'
      ? failure(status.UNKNOWN, {}, 'Exception was thrown by handler.')
      : failure(status.INVALID_ARGUMENT, {}, 'Trying to read from an invalid position.');
  }

  private notLeader(call: { metadata: Metadata }) {
    if (!this.leader || call.metadata.get('requires-leader')[0] !== 'true') return undefined;
    return failure(status.NOT_FOUND, {
      exception: 'not-leader',
      'leader-endpoint-host': '127.0.0.1',
      'leader-endpoint-port': String(this.leader.port),
    });
  }

  private append(call: ServerReadableStream<AppendReq, unknown>, reply: Reply) {
    const messages: AppendReq[] = [];
    call.on('data', (message: AppendReq) => messages.push(message));
    call.on('end', () => {
      if (this.isSilent || call.cancelled) return;
      if (this.deposed) [this.leader, this.deposed] = [this.deposed.by, undefined];
      const refusal = this.denial(call, 'write') ?? this.notLeader(call);
      if (refusal) reply(refusal);
      else void this.write(messages, reply);
    });
  }

  private async write([first, ...rest]: AppendReq[], reply: Reply) {
    const options = first!.getOptions()!;
    const stream = nameOf(options.getStreamIdentifier());
    const events = rest
      .map((message) => message.getProposedMessage()!)
      .map((message) => ({
        id: message.getId()!.getString(),
        type: message.getMetadataMap().get('type')!,
        contentType: message.getMetadataMap().get('content-type')!,
        metadata: message.getCustomMetadata_asU8(),
        data: message.getData_asU8(),
      }));
    const oversized = events.find((event) => sizeOf(event) > this.maxEventBytes);
    if (oversized) {
      const details = `Event with Id: ${oversized.id}, Size: ${sizeOf(oversized)}, exceeds Maximum Append Event Size of ${this.maxEventBytes}.`;
      return reply(failure(status.INVALID_ARGUMENT, {}, details));
    }
    if (events.reduce((sum, event) => sum + sizeOf(event), 0) > this.maxAppendBytes) {
      const trailers = {
        exception: 'maximum-append-size-exceeded',
        'maximum-append-size': `${this.maxAppendBytes}`,
      };
      return reply(failure(status.INVALID_ARGUMENT, trailers));
    }

    await this.beforeAppend?.(stream);
    const expected = options.hasRevision()
      ? Number(options.getRevision())
      : options.hasNoStream()
        ? -1
        : 'any';
    const last = this.data.append(stream, expected, events);
    if (!last) {
      const mismatch = new AppendResp.WrongExpectedVersion();
      const head = this.data.read(stream)?.at(-1);
      if (head) mismatch.setCurrentRevision(String(head.revision));
      return reply(null, new AppendResp().setWrongExpectedVersion(mismatch));
    }
    if (this.acknowledgementsToLose > 0) {
      this.acknowledgementsToLose--;
      return reply(failure(status.ABORTED));
    }
    const at = String(last.position);
    const success = new AppendResp.Success()
      .setCurrentRevision(String(last.revision))
      .setPosition(new AppendResp.Position().setCommitPosition(at).setPreparePosition(at));
    reply(null, new AppendResp().setSuccess(success));
  }

  private read(call: ReadCall) {
    this.readCalls++;
    if (this.isSilent) return;
    const options = call.request.getOptions()!;
    const refusal =
      this.denial(call, options.hasAll() ? 'readAll' : 'read') ??
      this.notLeader(call) ??
      this.invalidPosition(call);
    if (refusal) return void call.emit('error', refusal);
    const data = this.deposed?.data ?? this.data;
    if (options.hasSubscription()) {
      this.subscriptionsOpened++;
      this.subscriptions.add(call);
      call.on('cancelled', () => this.subscriptions.delete(call));
      return subscribeToAll(call, data, this.checkpointsAhead);
    }
    if (options.hasAll()) return readAll(call, data);
    // A follower answers with what it has, which here is as stale as can be.
    readStream(call, this.leader ? new EventStoreData() : data, this.readsToBreak-- > 0 ? 1 : undefined);
  }

  private delete(call: ServerUnaryCall<DeleteReq, unknown>, reply: Reply) {
    this.data.delete(nameOf(call.request.getOptions()!.getStreamIdentifier()));
    reply(null, new DeleteResp().setNoPosition(new sharedPb.Empty()));
  }

  private features(_: unknown, reply: Reply) {
    const methods = ['read', 'append', 'delete', 'batchappend'].map((name) =>
      new featuresPb.SupportedMethod()
        .setServiceName('event_store.client.streams.streams')
        .setMethodName(name),
    );
    reply(
      null,
      new featuresPb.SupportedMethods()
        .setMethodsList(methods)
        .setEventStoreServerVersion(`${this.version}.0`),
    );
  }

  private gossip(_: unknown, reply: Reply) {
    const { LEADER, FOLLOWER } = gossipPb.MemberInfo.VNodeState;
    const members = [this, ...(this.leader ? [this.leader] : [])].map((node) =>
      new gossipPb.MemberInfo()
        .setState(node.leader ? FOLLOWER : LEADER)
        .setIsAlive(true)
        .setHttpEndPoint(new gossipPb.EndPoint().setAddress('127.0.0.1').setPort(node.port)),
    );
    reply(null, new gossipPb.ClusterInfo().setMembersList(members));
  }
}
