import { posix } from 'node:path';
import { cutToTokens } from '#messages';
import { brief, onOneLine } from './line-text.js';
import { worths, type LogEntry } from './log-entry.js';

/** What a call does to one file. */
export interface FileEffect {
  readonly verb: 'changed' | 'deleted' | 'moved' | 'copied' | 'read' | 'searched';
  /** As it was written. For a move or a copy, it is the destination. */
  readonly path: string;
  readonly from?: string;
}

/** Of a call that names more files, the log has the first. No summary could hold them all. */
export const mostFilesPerCall = 1000;

/** Far above any real path, so that paths stay whole. */
const pathTokens = 80;
const reasonTokens = 24;

const infinitives: Readonly<Record<FileEffect['verb'], string>> = {
  changed: 'change',
  deleted: 'delete',
  moved: 'move',
  copied: 'copy',
  read: 'read',
  searched: 'search',
};

function shown(path: string): string {
  const kept = cutToTokens(path, pathTokens);
  return onOneLine(kept) + (kept.length < path.length ? '…' : '');
}

function objectOfVerb({ path, from }: FileEffect): string {
  return from === undefined ? shown(path) : `${shown(from)} to ${shown(path)}`;
}

/** A file has two topics, so that no read and no failure can replace the line that says it was changed. */
function topicsOf(path: string): { changed: string; used: string } {
  const name = posix.normalize(path.slice(0, 1000));
  return { changed: `changed ${name}`, used: `used ${name}` };
}

export function changesFile({ verb }: FileEffect): boolean {
  return verb !== 'read' && verb !== 'searched';
}

export function fileEntry(effect: FileEffect): LogEntry {
  const { changed, used } = topicsOf(effect.path);
  const text = `${effect.verb} ${objectOfVerb(effect)}`;
  // A move concerns two files, so no later change to one of them can stand for it.
  const topic = effect.verb === 'moved' ? text : changed;
  if (changesFile(effect)) return { topic, text, worth: worths.change, source: 'call', settles: used };
  const worth = effect.verb === 'read' ? worths.read : worths.searchInFile;
  return { topic: used, text, worth, source: 'result', impliedBy: changed };
}

export function failedFileEntry(effect: FileEffect, reason: string): LogEntry {
  const { used } = topicsOf(effect.path);
  // A tool's error usually repeats the path, which the line already has.
  const why = brief(reason.slice(0, 2000).replaceAll(effect.path, posix.basename(effect.path)), reasonTokens);
  const text = `could not ${infinitives[effect.verb]} ${objectOfVerb(effect)}${why && `: ${why}`}`;
  const worth = changesFile(effect) ? worths.failure : worths.searchInFile;
  return { topic: used, text, worth, source: 'result', failedAt: used };
}

/** For an effect that may or may not have come about. */
export function doubtfulFileEntry(effect: FileEffect, doubt: string): LogEntry {
  const { used } = topicsOf(effect.path);
  const text = `tried to ${infinitives[effect.verb]} ${objectOfVerb(effect)}: ${doubt}`;
  const worth = changesFile(effect) ? worths.attempt : worths.searchInFile;
  return { topic: used, text, worth, source: 'call', failedAt: used };
}
