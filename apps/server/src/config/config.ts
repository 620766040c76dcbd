import type { LevelWithSilent } from 'pino';
import { ServiceConfig } from '#service';

/** The checked settings. A class, so that it can be injected. */
export abstract class Config extends ServiceConfig {
  abstract readonly host: string;
  abstract readonly port: number;
  abstract readonly grpcPort: number;
  abstract readonly isGrpcPortChosen: boolean;
  /** In PEM, for both ports. */
  abstract readonly tls: { readonly cert: Buffer; readonly key: Buffer } | undefined;
  /** The proxy's base URLs, by the provider's `variable`. A route without one is off. */
  abstract readonly upstreams: Readonly<Record<string, string | undefined>>;
  /** Whether a server with no keys may listen beyond loopback. */
  abstract readonly allowKeyless: boolean;
  /** Names beside `localhost` that a server with no keys answers to. */
  abstract readonly allowedHosts: readonly string[];
  /** For each key. 0 is no limit. */
  abstract readonly requestsPerMinute: number;
  abstract readonly logLevel: LevelWithSilent;
  abstract readonly traces: { readonly url: string; readonly serviceName: string } | undefined;
  abstract readonly heartbeatMs: number;
  abstract readonly drain: { readonly delayMs: number; readonly timeoutMs: number };
  /** Variables that start with TURNLOG_ but are not settings. The server warns of each. */
  abstract readonly unknownVariables: readonly string[];
}
