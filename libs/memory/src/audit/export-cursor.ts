import { exportLists } from '#contracts';
import { invalidCursor, type PageRequest, pageStart } from '../core/index.js';
import type { ExportPlace } from './export-items.js';

/** Where a page of a user's export starts. It holds numbers only, so each page reads its text afresh. */
export interface ExportCursor {
  /** The catalog's number of the first conversation. */
  readonly start?: number | undefined;
  /** Present where an earlier page had the beginning of that conversation. */
  readonly place?: ExportPlace | undefined;
}

export function writeExportCursor(start: number, place?: ExportPlace): string {
  return place ? [start, place.revision, place.list, place.position].join('.') : String(start);
}

export function readExportCursor(request: PageRequest): ExportCursor {
  const match = /^(\d{1,15})\.(\d{1,9})\.(\w+)\.(\d{1,9})$/.exec(request.cursor ?? '');
  if (!match) return { start: pageStart(request) };
  const [, start, revision, name, position] = match;
  const list = exportLists.find((known) => known === name);
  if (!list) throw invalidCursor();
  return { start: Number(start), place: { revision: Number(revision), list, position: Number(position) } };
}
