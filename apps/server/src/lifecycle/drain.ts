import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Config } from '../config/config.js';
import { Log } from '../monitoring/log.js';
import { Metrics } from '../monitoring/metrics.js';
import { Readiness } from './readiness.js';

const sweepMs = 20;

/** Lets the calls under way finish, for a bounded time. */
@Injectable()
export class Drain {
  private readonly server: Server;
  private readonly sockets = new Set<Socket>();

  constructor(
    { httpAdapter }: HttpAdapterHost,
    private readonly config: Config,
    private readonly readiness: Readiness,
    private readonly metrics: Metrics,
    private readonly log: Log,
  ) {
    this.server = httpAdapter.getHttpServer() as Server;
    this.server.on('connection', (socket: Socket) => {
      this.sockets.add(socket);
      socket.once('close', () => this.sockets.delete(socket));
    });
  }

  /** `closeApp` stops the workers and the listeners, and resolves when the last connection has gone. */
  async run(closeApp: () => Promise<void>): Promise<void> {
    const { delayMs, timeoutMs } = this.config.drain;
    this.readiness.isDraining = true;
    this.log.info({ calls: this.metrics.callsInFlight }, 'draining');
    await sleep(delayMs);

    const deadline = performance.now() + timeoutMs;
    const isOverdue = (): boolean => performance.now() >= deadline;
    const sweeper = setInterval(() => this.sweep(isOverdue()), sweepMs);
    await closeApp().finally(() => clearInterval(sweeper));
    // A call whose caller has disconnected holds no connection, but may still be writing to the store.
    while (this.metrics.callsInFlight > 0 && !isOverdue()) await sleep(sweepMs);
    this.log.info({ timedOut: isOverdue() }, 'stopped');
  }

  /** Node closes idle connections only once, and counts one that has not yet sent a byte as busy. */
  private sweep(isOverdue: boolean): void {
    this.server.closeIdleConnections();
    for (const socket of this.sockets) if (isOverdue || socket.bytesRead === 0) socket.destroy();
  }
}
