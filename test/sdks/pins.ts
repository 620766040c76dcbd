import { readFileSync, realpathSync } from 'node:fs';

// Node 24 runs this file as it is: node pins.ts <set> <file that record-loads.js wrote>

const readJson = (url: URL) => JSON.parse(readFileSync(url, 'utf8'));

/** The SDKs that an adapter is written for, each with the range that Turnlog's package.json allows. */
export function sdkRanges(): Record<string, string> {
  const { dependencies, peerDependencies } = readJson(new URL('../../package.json', import.meta.url));
  const { '@huggingface/transformers': _embedder, ...peers } = peerDependencies;
  return { ai: dependencies.ai, ...peers };
}

/** No adapter imports `langchain`, so it has no range, but the agent middleware runs inside it. */
const sdksOf = (set: string) =>
  [...Object.keys(sdkRanges()), 'langchain'].filter((sdk) => pinnedVersions(set, sdk).length > 0);

/** The lowest version of each alternative of a range, such as `^6.0.0 || >=7.1.0 <8`. */
export function floorsOf(range: string): string[] {
  return range.split('||').map((alternative) => {
    const [, floor] = /^\s*(?:\^|~|>=)?(\d+\.\d+\.\d+)(?:\s+<\S+)?\s*$/.exec(alternative) ?? [];
    if (!floor) throw new Error(`Cannot tell the lowest version of "${alternative}".`);
    return floor;
  });
}

/** The versions of a package that a set installs for the tests, under its own name or an alias. */
export function pinnedVersions(set: string, name: string): string[] {
  const { packages } = readJson(new URL(`${set}/package-lock.json`, import.meta.url));
  return Object.keys(packages[''].dependencies).flatMap((installedAs) => {
    const locked = packages[`node_modules/${installedAs}`];
    return (locked.name ?? installedAs) === name ? [locked.version] : [];
  });
}

/** How the packages that a run loaded differ from the set's SDKs. `folders` are file URLs. */
export function loadProblems(set: string, folders: readonly string[]): string[] {
  const loaded = folders.map((folder) => readJson(new URL('package.json', folder)));
  return sdksOf(set).flatMap((sdk) => {
    const pinned = pinnedVersions(set, sdk);
    const found = [...new Set(loaded.filter(({ name }) => name === sdk).map(({ version }) => version))];
    return [
      ...pinned
        .filter((version) => !found.includes(version))
        .map((version) => `${sdk} ${version} was never loaded.`),
      ...found
        .filter((version) => !pinned.includes(version))
        .map((version) => `${sdk} ${version} was loaded too.`),
    ];
  });
}

function checkLoads(set: string, file: string): void {
  const problems = loadProblems(set, [...new Set(readFileSync(file, 'utf8').split('\n').filter(Boolean))]);
  if (problems.length > 0) {
    console.error(`The tests did not run on the ${set} SDKs alone:\n  ${problems.join('\n  ')}`);
    console.error(`test/sdks/${set}/package.json must list every package of the tests that imports an SDK.`);
    process.exit(1);
  }
  const sdks = sdksOf(set).map((sdk) => `${sdk} ${pinnedVersions(set, sdk).join(' and ')}`);
  console.log(`The ${set} SDKs were loaded, and no others: ${sdks.join(', ')}.`);
}

if (realpathSync(process.argv[1]!) === import.meta.filename) checkLoads(process.argv[2]!, process.argv[3]!);
