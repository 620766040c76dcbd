import type { Capability } from '../core/index.js';
import { catalogProjection } from './catalog-projection.js';
import { Catalog } from './catalog.js';

/** Lists a tenant's or a user's conversations. */
export const catalog: Capability = {
  providers: [Catalog],
  projections: [catalogProjection],
};
