import { Injectable } from '@nestjs/common';
import { TurnlogError } from '#contracts';
import { Ports } from '#memory';

@Injectable()
export class Readiness {
  isDraining = false;

  constructor(private readonly ports: Ports) {}

  /** Rejects with `store_unavailable` unless this instance should be sent calls. */
  async check(): Promise<void> {
    if (this.isDraining) throw new TurnlogError('store_unavailable', 'This instance is shutting down.');
    await this.ports.store.ping();
  }
}
