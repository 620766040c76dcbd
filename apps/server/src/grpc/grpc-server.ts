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
import { reportOversizedRequests } from './status.js';

/** Detects a dead peer, which would otherwise keep its stream of events open for ever. */
const keepaliveMs = 60_000;

@Injectable()
export class GrpcServer {
  private readonly server: Server;
  /** Not grpc-js's own listener, which prints a failure to bind and gives no access to its sockets. */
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
      interceptors: [reportOversizedRequests(limits.requestBytes)],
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

  /** Returns the address. If the default port is in use it takes a free one, so that servers can run side by side. */
  async listen(): Promise<string> {
    const { host, grpcPort, isGrpcPortChosen } = this.config;
    try {
      return await this.bind(grpcPort);
    } catch (error) {
      const mayUseOtherPort = !isGrpcPortChosen && (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
      if (!mayUseOtherPort) throw listenError(error, host, grpcPort, '--grpc-port');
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
