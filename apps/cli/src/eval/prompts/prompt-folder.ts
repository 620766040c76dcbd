import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Message } from '#messages';
import { usageError } from '../../terminal/exit.js';
import { oneLine } from '../../terminal/text.js';
import { nameOf, type Prompt, type Setup } from './prompt.js';

export interface PromptLabel {
  /** The case, and its position from 0. */
  readonly tested: { readonly id: string; readonly index: number };
  readonly setup: Setup;
  /** Tells the prompts of one case apart, such as `question-3`. */
  readonly name: string;
  readonly query?: string;
  /** What the measures found wrong with it. */
  readonly faults?: readonly string[];
}

/** Writes prompts as text files, for a person to read as the model would. */
export class PromptFolder {
  private constructor(private readonly path: string) {}

  static async open(path: string): Promise<PromptFolder> {
    await mkdir(path, { recursive: true }).catch((error: Error) => {
      throw usageError(`--prompts: the folder cannot be made: ${error.message}`);
    });
    return new PromptFolder(path);
  }

  within(name: string): PromptFolder {
    return new PromptFolder(join(this.path, name));
  }

  async write(prompt: Prompt, { tested, setup, name, query, faults = [] }: PromptLabel): Promise<void> {
    const folder = join(this.path, `${setup.strategy}-${setup.budget}-query-${setup.query ? 'on' : 'off'}`);
    // An id may be any text, and two cases may share one.
    const id = basename(tested.id)
      .replaceAll(/[^\w-]+/g, '-')
      .slice(0, 60);
    const heading = [
      `${tested.id}, ${name}: ${nameOf(setup)}. It has ${prompt.tokens} tokens.`,
      ...(query === undefined ? [] : [`query: ${query}`]),
      ...faults,
    ].map((line) => `# ${oneLine(line)}`);
    const text = [heading.join('\n'), ...prompt.messages.map(describeMessage)].join('\n\n');
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, `${tested.index + 1}-${id}-${name}.txt`), `${text}\n`);
  }
}

function describeMessage({ role, speaker, passages }: Message): string {
  const heading = `======== ${role}${speaker === undefined ? '' : ` (${speaker})`}`;
  return [heading, ...passages.map(({ text }) => text)].join('\n');
}
