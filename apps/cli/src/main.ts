#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addServeCommand } from './serve.js';
import { fail } from './terminal/exit.js';
import { flushOutput } from './terminal/output.js';
import { harmless } from './terminal/text.js';

const { version } = createRequire(import.meta.url)('turnlog/package.json') as { version: string };

const epilogue = `
Start with "turnlog demo". Each command's --help has examples.
Commands reach the server at TURNLOG_URL, with the key in TURNLOG_API_KEY.

Exit codes: 0 done, 1 a check or the work failed, 2 bad usage, 3 not found,
4 conflict, 5 not allowed, 6 server unavailable, 7 any other error.`;

const program = new Command('turnlog')
  .description('Conversation memory that can be audited and repaired.')
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (text, write) => write(harmless(text)) })
  .addHelpText('after', epilogue);

program.commandsGroup('Run:');
addServeCommand(program);

try {
  await program.parseAsync();
  await flushOutput();
} catch (error) {
  fail(error, process.argv.includes('--json'));
}
