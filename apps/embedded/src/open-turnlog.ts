import type { EmbeddedTurnlog } from './embedded-turnlog.js';
import type { EmbeddedOptions } from './options.js';
import { startEmbedded } from './start-embedded.js';

/** Opens the store, making or migrating it, and runs Turnlog on it in this process. */
export function openTurnlog(options: EmbeddedOptions = {}): Promise<EmbeddedTurnlog> {
  return startEmbedded(options, process.env);
}
