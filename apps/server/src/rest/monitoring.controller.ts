import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { TurnlogError } from '#contracts';
import { defaultTenant } from '#memory';
import { Gateway } from '#service';
import { credentialsOf } from '../auth/credentials.js';
import { Readiness } from '../lifecycle/readiness.js';
import { Metrics } from '../monitoring/metrics.js';

@Controller()
export class MonitoringController {
  constructor(
    private readonly readiness: Readiness,
    private readonly gateway: Gateway,
    private readonly metrics: Metrics,
  ) {}

  @Get('health/live')
  live(): object {
    return { status: 'live' };
  }

  @Get('health/ready')
  async ready(): Promise<object> {
    await this.readiness.check();
    return { status: 'ready' };
  }

  /** The metrics add up all tenants, so only the default tenant may read them. A scraper's key needs no scope. */
  @Get('metrics')
  async scrape(@Req() { headers, id }: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const origin = { transport: 'rest', requestId: id } as const;
    const { tenant } = await this.gateway.authenticate(credentialsOf(headers), origin);
    if (tenant !== defaultTenant) {
      throw new TurnlogError('forbidden', `The metrics need a key of the "${defaultTenant}" tenant.`);
    }
    await reply.type(this.metrics.contentType).send(await this.metrics.scrape());
  }
}
