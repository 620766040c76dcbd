import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { usageError } from '../../terminal/exit.js';

const publicData = [
  'longmemeval',
  'locomo',
  'preferences',
  'passing-preferences',
  'coding-agent',
  'tau-bench',
] as const;

export type DataName = (typeof publicData)[number] | 'rules';

/** Only a checkout of Turnlog has this folder. It holds the rules. */
const examples = join(createRequire(import.meta.url).resolve('turnlog/package.json'), '../examples/eval');

function find(folders: readonly string[], name: DataName): string | undefined {
  return folders
    .flatMap((folder) => [join(folder, `${name}.jsonl`), join(folder, `${name}.jsonl.gz`)])
    .find((path) => existsSync(path));
}

export function holdsSuiteData(folders: readonly string[]): boolean {
  return publicData.every((name) => find(folders, name));
}

export function dataFile(folders: readonly string[], name: DataName): string {
  const path = find([...folders, examples], name);
  if (path) return path;
  throw usageError(
    `--suite: there is no ${name}.jsonl or ${name}.jsonl.gz in ${folders.join(' or ')}. ` +
      'Name the folder that holds it, or choose other benchmarks with --only.',
  );
}
