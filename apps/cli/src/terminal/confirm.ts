import { createInterface } from 'node:readline';
import { usageError } from './exit.js';
import { oneLine } from './text.js';

export interface ConfirmOptions {
  readonly yes?: boolean;
}

export const yesOption = ['-y, --yes', 'do not ask first'] as const;

/** Returns only if the user agrees. A pipe cannot agree: a script must say `--yes`. */
export async function confirm(options: ConfirmOptions, question: string): Promise<void> {
  if (options.yes) return;
  if (!process.stdin.isTTY)
    throw usageError('This cannot be undone, and there is no terminal to ask on. Add --yes.');
  const prompt = `${oneLine(question)} This cannot be undone. [y/N] `;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve('')).question(prompt, resolve);
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw usageError('Cancelled. Nothing was changed.');
}
