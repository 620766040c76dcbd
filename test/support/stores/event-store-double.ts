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

function failure(code: status, trailers: Record<string, string> = {}) {
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(trailers)) metadata.set(name, value);
  return { code, details: trailers.exception ?? status[code], metadata };
}

/**
 * One node of EventStoreDB, speaking the gRPC that the real client speaks. It advertises BatchAppend as real
 * servers do but does not serve it, so that a test fails if the store ever uses it.
 */
export class EventStoreDouble {
  port = 0;
  maxAppendBytes = 1024 * 1024;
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
  readonly subscriptions = new Set<ReadCall>();
  private server: Server | undefined;

  private constructor(readonly data: EventStoreData) {}

  /** Nodes that are given the same data are a cluster. */
  static async start(data = new EventStoreData()) {
    const double = new EventStoreDouble(data.setMaxListeners(0));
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
    this.port = await bind(`127.0.0.1:${this.port}`, ServerCredentials.createInsecure());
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
      const refusal = this.notLeader(call);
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
    const refusal = this.notLeader(call);
    if (refusal) return void call.emit('error', refusal);
    if (call.request.getOptions()!.hasSubscription()) {
      this.subscriptions.add(call);
      call.on('cancelled', () => this.subscriptions.delete(call));
      return subscribeToAll(call, this.data, this.checkpointsAhead);
    }
    if (call.request.getOptions()!.hasAll()) return readAll(call, this.data);
    // A follower answers with what it has, which here is as stale as can be.
    const data = this.leader ? new EventStoreData() : this.data;
    readStream(call, data, this.readsToBreak-- > 0 ? 1 : undefined);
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
      new featuresPb.SupportedMethods().setMethodsList(methods).setEventStoreServerVersion('24.10.0'),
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
