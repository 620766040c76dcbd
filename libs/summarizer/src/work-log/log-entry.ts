import { changeWorth, currentWorkWorth, failureWorth } from '#conversation';

/** On the scale of a summary, where hard rules have 70 to 100 and a user's facts 25 to 65. */
export const worths = {
  plan: currentWorkWorth,
  change: changeWorth,
  failure: failureWorth,
  /** A change that may or may not have come about, as when its call was never answered. */
  attempt: 52,
  read: 48,
  searchInFile: 46,
  /** A look-up by an id that gave a record. */
  record: 46,
  /** A look-up that gave a list or a page, or that failed. */
  lookUp: 36,
  command: 32,
  /** A look-up that gave one value or none. */
  shortAnswer: 25,
  search: 15,
} as const;

/** About the most that a line takes, without the id of its message. */
export const maxLineTokens = 54;

/** One thing that a call did. */
export interface LogEntry {
  readonly topic: string;
  readonly text: string;
  readonly worth: number;
  /** Which message says more: the call's, as for an edit, or the result's. */
  readonly source: 'call' | 'result';
  /** What it tried, where it failed. A later entry that `settles` the same removes it. */
  readonly failedAt?: string;
  readonly settles?: string;
  /** The topic of an entry beside which this one tells nothing new. */
  readonly impliedBy?: string;
}
