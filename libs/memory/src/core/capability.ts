import type { Type } from '@nestjs/common';
import type { DueWork, PeriodicWork } from './background/due-work.js';
import type { Projection } from './projections/log-follower.js';
import type { Report } from './projections/projector.js';

/** All that one folder adds to Turnlog. The core runs it without knowing what it is for. */
export interface Capability {
  /** Its services, and the handlers of its commands, queries and events. */
  readonly providers: readonly Type[];
  readonly projections?: readonly Projection[];
  readonly reports?: readonly Report[];
  readonly dueWork?: readonly DueWork[];
  readonly periodicWork?: readonly PeriodicWork[];
}
