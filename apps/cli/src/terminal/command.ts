import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Turnlog } from '#client';
import { formats } from '#contracts';
import { exactClient } from './exact-client.js';
import type { OutputOptions } from './output.js';
import { indent } from './text.js';

export interface ClientOptions extends OutputOptions {
  readonly url?: string;
}

interface Help {
  readonly summary: string;
  /** More for the command's own help. */
  readonly details?: string;
  /** Each without the leading `turnlog`. */
  readonly examples: readonly [string, ...string[]];
  /** It also runs when its parent is given no command's name. */
  readonly isDefault?: boolean;
}

/** Adds a command that needs no server. `usage` is its name and arguments, as in `turns <conversation>`. */
export function localCommand(parent: Command, usage: string, help: Help): Command {
  const { summary, details, examples, isDefault } = help;
  return parent
    .command(usage, { isDefault })
    .summary(summary)
    .description(details ? `${summary}. ${details}` : `${summary}.`)
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      `\nExamples:\n${indent(examples.map((example) => `turnlog ${example}`).join('\n'))}`,
    );
}

/** Adds a command that talks to a server, through `connect`. */
export function clientCommand(parent: Command, usage: string, help: Help): Command {
  return localCommand(parent, usage, help).option(
    '--url <url>',
    'the server (default: TURNLOG_URL, or http://127.0.0.1:4780)',
  );
}

export function connect({ url }: ClientOptions): Turnlog {
  // Someone is waiting, so a server that is down is reported within a second.
  return exactClient({ url, maxRetries: 2 });
}

/** For a command line that is printed for the user to run next, so that it reaches the same server. */
export function urlArguments({ url }: ClientOptions): string[] {
  return url ? ['--url', url] : [];
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number, in digits only.');
  return Number(text);
}

export function positiveNumber(text: string): number {
  if (wholeNumber(text) === 0) throw new InvalidArgumentError('Expected 1 or more.');
  return Number(text);
}

/** For an option that may be given several times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function formatOption(description: string): Option {
  return new Option('--format <format>', description).choices(formats);
}

export interface PastOptions {
  readonly at?: string;
  readonly atRevision?: number;
}

export function withPastOptions(command: Command): Command {
  return command
    .addOption(new Option('--at <time>', 'as it was at this ISO 8601 time').conflicts('atRevision'))
    .option('--at-revision <n>', 'as it was at this revision', wholeNumber);
}
