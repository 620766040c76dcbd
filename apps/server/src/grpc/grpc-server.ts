import { once, setMaxListeners } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import { Injectable } from '@nestjs/common';
import { Config } from '../config/config.js';
import { addressOf, listenError } from '../lifecycle/listen-error.js';
import { Readiness } from '../lifecycle/readiness.js';
import { Log } from '../monitoring/log.js';
import { addHealth } from './health.js';
import { OperationMethods } from './operation-methods.js';
import { addReflection } from './reflection.js';
import { nameOversizedRequests } from './status.js';

/** Finds a follower whose machine has gone, which would otherwise hold its stream for ever. */
const keepaliveMs = 60_000;

@Injectable()
export class GrpcServer {
  private readonly server: Server;
  /** Its own, since grpc-js prints a failure to bind and does not hand over its sockets. */
  private readonly listener = createServer();
  private readonly sockets = new Set<Socket>();
  private readonly closing = new AbortController();

  constructor(
    private readonly config: Config,
    private readonly log: Log,
    methods: OperationMethods,
    readiness: Readiness,
  ) {
    const { tls, limits } = config;
    const { signal } = this.closing;
    setMaxListeners(Infinity, signal);
    this.server = new Server({
      'grpc.max_receive_message_length': limits.requestBytes,
      'grpc.keepalive_time_ms': keepaliveMs,
      'grpc.enable_channelz': 0,
      interceptors: [nameOversizedRequests(limits.requestBytes)],
    });
    methods.addTo(this.server, signal);
    addHealth(this.server, readiness, signal);
    addReflection(this.server, signal);

    const injector = this.server.createConnectionInjector(
      tls
        ? ServerCredentials.createSsl(null, [{ cert_chain: tls.cert, private_key: tls.key }])
        : ServerCredentials.createInsecure(),
    );
    this.listener.on('connection', (socket) => {
      this.sockets.add(socket);
      socket.once('close', () => this.sockets.delete(socket));
      injector.injectConnection(socket.setNoDelay());
    });
  }

  /** Answers its address. A port that nobody chose gives way when it is in use, so that servers can run side by side. */
  async listen(): Promise<string> {
    const { host, grpcPort, isGrpcPortChosen } = this.config;
    try {
      return await this.bind(grpcPort);
    } catch (error) {
      const givesWay = !isGrpcPortChosen && (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
      if (!givesWay) throw listenError(error, host, grpcPort, '--grpc-port');
      const grpcAddress = await this.bind(0);
      this.log.warn({ grpcAddress }, `port ${grpcPort} is in use, so gRPC took a free one`);
      return grpcAddress;
    }
  }

  /** Takes no more calls, and resolves when those under way have ended or the time to drain is up. */
  async close(): Promise<void> {
    this.closing.abort();
    const closed = new Promise((resolve) => this.listener.close(resolve));
    // Sends GOAWAY on each connection, and closes it after its last call.
    this.server.tryShutdown(() => undefined);
    const overdue = setTimeout(
      () => this.sockets.forEach((socket) => socket.destroy()),
      this.config.drain.timeoutMs,
    );
    for (const socket of this.sockets) if (socket.bytesRead === 0) socket.destroy();
    await closed;
    clearTimeout(overdue);
  }

  private async bind(port: number): Promise<string> {
    await once(this.listener.listen(port, this.config.host), 'listening');
    return addressOf(this.config.host, (this.listener.address() as AddressInfo).port);
  }
}
