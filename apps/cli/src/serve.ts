import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import type { Flags } from '#server';
import { localCommand } from './terminal/command.js';
import { type OutputOptions, print } from './terminal/output.js';
import { stopSignal } from './terminal/stop-signal.js';

export function addServeCommand(program: Command): void {
  localCommand(program, 'serve', {
    summary: 'Run the server',
    details: 'Each option has a variable, such as TURNLOG_GRPC_PORT. SIGTERM or Ctrl-C drains and stops it.',
    examples: ['serve', 'serve --port 8080 --database postgres://localhost/turnlog'],
  })
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <port>', 'for REST and the console; 0 takes a free one (default: 4780)')
    .option('--grpc-port <port>', 'for gRPC (default: 4781)')
    .option('--database <url>', 'a SQLite file or a postgres:// URL (default: ./data/turnlog.db)')
    .option('--event-store <url>', 'an esdb:// URL, to keep the log in EventStoreDB')
    .action(async ({ json, ...flags }: OutputOptions & Flags) => {
      const { readConfig, startServer } = await import('#server');
      const server = await startServer(readConfig(process.env, flags));
      // On a large machine V8 lets garbage grow to three times the live heap before it collects. The flag comes after
      // the start, because V8 refuses code that was cached under other flags, Node's own modules included.
      setFlagsFromString('--heap-growing-percent=20');
      const stopped = stopSignal();
      const { url, grpcAddress } = server;
      const listening = `Turnlog is listening on ${url}, and gRPC on ${grpcAddress}`;
      print(json ? JSON.stringify({ url, grpcAddress }) : listening);
      await stopped;
      await server.close();
    });
}
