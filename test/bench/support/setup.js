import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { versionOf } from './install.js';

function digestOf(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.js'),
  );
  const hash = createHash('sha256');
  for (const name of files.toSorted()) hash.update(readFileSync(join(folder, name)));
  return hash.digest('hex');
}

/** All that the figures depend on. Results belong to one run only if this is the same for all. */
export function describeSetup({ install, sizes, text }) {
  const peers = [
    '@mastra/memory',
    '@mastra/core',
    '@mastra/libsql',
    '@langchain/core',
    '@langchain/langgraph',
  ];
  return {
    machine: `${availableParallelism()} cores of ${cpus()[0].model.trim()}`,
    node: String(execFileSync(install.node, ['-p', 'process.versions.node'])).trim(),
    peers: Object.fromEntries(peers.map((name) => [name, versionOf(name)])),
    build: digestOf(install.dist),
    text: text.about,
    sizes,
  };
}
