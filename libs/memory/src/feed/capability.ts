import type { Capability } from '../core/index.js';
import { feedReport } from './feed-report.js';
import { Feed, FollowTenantEventsHandler, ListTenantEventsHandler } from './read-feed.js';

/** A tenant's failures, repairs, erasures and sweeps as one stream, without content. */
export const feed: Capability = {
  providers: [Feed, ListTenantEventsHandler, FollowTenantEventsHandler],
  reports: [feedReport],
};
