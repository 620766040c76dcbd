import type { Capability } from '../core/index.js';
import { AddPinHandler, RemovePinHandler } from './change-pins.js';
import { ListPinsHandler } from './list-pins.js';

/** Texts that every prompt holds. */
export const pins: Capability = {
  providers: [AddPinHandler, RemovePinHandler, ListPinsHandler],
};
