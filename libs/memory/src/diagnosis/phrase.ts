import type { CharRange } from '#conversation';
import { batchesOf } from '../core/index.js';

/** V8 overflows its stack on a regular expression of about 6,000 characters, so a phrase is matched in pieces. */
const charactersPerPiece = 1000;

interface Match extends CharRange {
  /** The phrase as the text spells it. */
  readonly quote: string;
}

/** A caller types it from memory, so letter case, spacing and the kind of quotation mark do not matter. */
export class Phrase {
  /** Matches, without consuming text, wherever the first piece begins. */
  private readonly starts: RegExp;
  private readonly pieces: readonly RegExp[];

  /** `text` must not be blank. */
  constructor(text: string) {
    const characters = text.trim().replaceAll(/\s+/g, ' ');
    const sources = Array.from(batchesOf(characters, charactersPerPiece), (piece) =>
      sourceOf(piece.join('')),
    );
    this.starts = new RegExp(`(?=${sources[0]})`, 'giu');
    this.pieces = sources.map((source) => new RegExp(source, 'iuy'));
  }

  /** The first match. */
  findIn(text: string): Match | undefined {
    for (const { index: start } of text.matchAll(this.starts)) {
      const end = this.endOfMatchAt(text, start);
      if (end !== undefined) return { start, end, quote: text.slice(start, end) };
    }
    return undefined;
  }

  /** The text with the mark in the place of every match. */
  replaceIn(text: string, mark: string): string {
    let replaced = '';
    let rest = text;
    for (let match = this.findIn(rest); match; match = this.findIn(rest)) {
      replaced += rest.slice(0, match.start) + mark;
      rest = rest.slice(match.end);
    }
    return replaced + rest;
  }

  private endOfMatchAt(text: string, start: number): number | undefined {
    let end = start;
    for (const piece of this.pieces) {
      piece.lastIndex = end;
      if (!piece.test(text)) return undefined;
      end = piece.lastIndex;
    }
    return end;
  }
}

function sourceOf(piece: string): string {
  return piece
    .replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replaceAll(/['‘’]/g, "['‘’]")
    .replaceAll(/["“”]/g, '["“”]')
    .replaceAll(' ', '\\s+');
}
