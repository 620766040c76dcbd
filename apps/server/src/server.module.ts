import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { MemoryModule, type MemoryOptions } from '#memory';
import {
  AccessRules,
  ApiKeys,
  Authenticator,
  CallRecorder,
  Gateway,
  KeyOperations,
  RateLimiter,
} from '#service';
import { refuseOtherSites } from './auth/keyless.js';
import { Config } from './config/config.js';
import { GrpcServer } from './grpc/grpc-server.js';
import { OperationMethods } from './grpc/operation-methods.js';
import { Drain } from './lifecycle/drain.js';
import { Readiness } from './lifecycle/readiness.js';
import { McpController } from './mcp/mcp.controller.js';
import { CallMonitor } from './monitoring/call-monitor.js';
import { Log } from './monitoring/log.js';
import { Metrics } from './monitoring/metrics.js';
import { Tracing } from './monitoring/tracing.js';
import { ProxyRoutes } from './proxy/proxy-routes.js';
import { MonitoringController } from './rest/monitoring.controller.js';
import { OperationRoutes } from './rest/operation-routes.js';
import { ProblemFilter } from './rest/problem.js';

/** What must exist before Nest starts, and outlives it. */
export interface Resources {
  readonly config: Config;
  readonly memory: MemoryOptions;
  readonly keys: ApiKeys;
  readonly log: Log;
  readonly tracing: Tracing;
}

@Module({
  controllers: [McpController, MonitoringController],
  providers: [
    Authenticator,
    Drain,
    Gateway,
    GrpcServer,
    KeyOperations,
    Metrics,
    OperationMethods,
    OperationRoutes,
    ProxyRoutes,
    RateLimiter,
    Readiness,
    { provide: CallRecorder, useClass: CallMonitor },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class ServerModule {
  static register({ config, memory, keys, log, tracing }: Resources): DynamicModule {
    const rules: AccessRules = {
      requestsPerMinute: config.requestsPerMinute,
      checkKeyless: (credentials) => refuseOtherSites(credentials, config),
    };
    return {
      module: ServerModule,
      imports: [MemoryModule.register(memory)],
      providers: [
        { provide: Config, useValue: config },
        { provide: AccessRules, useValue: rules },
        { provide: ApiKeys, useValue: keys },
        { provide: Log, useValue: log },
        { provide: Tracing, useValue: tracing },
      ],
    };
  }
}
