#!/usr/bin/env node
import { createProgram } from './program.js';
import { fail } from './terminal/exit.js';
import { flushOutput } from './terminal/output.js';

const asJson = process.argv.includes('--json');

try {
  await createProgram(asJson).parseAsync();
  await flushOutput();
} catch (error) {
  fail(error, asJson);
}
