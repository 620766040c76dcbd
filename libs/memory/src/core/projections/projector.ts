import { Injectable } from '@nestjs/common';
import { EventBus } from '@nestjs/cqrs';
import type { ProjectionChange, Projections, ReportChange, Reports } from '#store';
import { Conversations } from '../conversations/conversations.js';
import { Ports } from '../ports/ports.js';
import { LogFollower, type Projection } from './log-follower.js';

/** `lagMs` is the age of the oldest event that the projections had yet to see, or how long they have stood still. */
export class ProjectionLagMeasured {
  constructor(readonly lagMs: number) {}
}

/** Fills the read models that requests and workers depend on. */
@Injectable()
export class Projector extends LogFollower<ProjectionChange, Projections> {
  constructor(ports: Ports, conversations: Conversations, events: EventBus) {
    super(ports, conversations, ports.store.projections, (lagMs) => {
      events.publish(new ProjectionLagMeasured(lagMs));
    });
  }
}

/** A projection that fills one of the reports. */
export type Report = Projection<ReportChange>;

/** Fills the reports on whole tenants. It can be far behind, as after an upgrade, without delaying a prompt. */
@Injectable()
export class ReportProjector extends LogFollower<ReportChange, Reports> {
  constructor(ports: Ports, conversations: Conversations) {
    super(ports, conversations, ports.store.reports);
  }
}
