import { audit } from '../audit/capability.js';
import { catalog } from '../catalog/capability.js';
import type { Capability } from '../core/index.js';
import { diagnosis } from '../diagnosis/capability.js';
import { erasure } from '../erasure/capability.js';
import { feed } from '../feed/capability.js';
import { forks } from '../forks/capability.js';
import { health } from '../health/capability.js';
import { imports } from '../imports/capability.js';
import { pins } from '../pins/capability.js';
import { profile } from '../profile/capability.js';
import { prompts } from '../prompts/capability.js';
import { recall } from '../recall/capability.js';
import { receipts } from '../receipts/capability.js';
import { recovery } from '../recovery/capability.js';
import { repair } from '../repair/capability.js';
import { summaries } from '../summaries/capability.js';
import { sweeps } from '../sweeps/capability.js';
import { turns } from '../turns/capability.js';
import { usage } from '../usage/capability.js';
import { userMemory } from '../user-memory/capability.js';

/**
 * In order of priority, for those that have projections or due work. Erased keys are destroyed before the catalog
 * reads a user's id, a repair ends before its turns expire, and a summary is made before messages are indexed.
 */
export const capabilities: readonly Capability[] = [
  repair,
  erasure,
  catalog,
  receipts,
  summaries,
  sweeps,
  recall,
  userMemory,
  turns,
  pins,
  profile,
  forks,
  prompts,
  diagnosis,
  imports,
  audit,
  feed,
  recovery,
  usage,
  health,
];
