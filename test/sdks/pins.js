import { readFileSync } from 'node:fs';

const readJson = (url) => JSON.parse(readFileSync(url, 'utf8'));

/** The SDKs that an adapter is written for, each with the range that Turnlog's package.json allows. */
export function sdkRanges() {
  const { dependencies, peerDependencies } = readJson(new URL('../../package.json', import.meta.url));
  const { '@huggingface/transformers': _embedder, ...peers } = peerDependencies;
  return { ai: dependencies.ai, ...peers };
}

/** The lowest version of each alternative of a range, such as `^6.0.0 || >=7.1.0 <8`. */
export function floorsOf(range) {
  return range.split('||').map((alternative) => {
    const [, floor] = /^\s*(?:\^|~|>=)?(\d+\.\d+\.\d+)(?:\s+<\S+)?\s*$/.exec(alternative) ?? [];
    if (!floor) throw new Error(`Cannot tell the lowest version of "${alternative}".`);
    return floor;
  });
}

/** The versions of a package that a set installs for the tests, under its own name or an alias. */
export function pinnedVersions(set, name) {
  const { packages } = readJson(new URL(`${set}/package-lock.json`, import.meta.url));
  return Object.keys(packages[''].dependencies).flatMap((installedAs) => {
    const locked = packages[`node_modules/${installedAs}`];
    return (locked.name ?? installedAs) === name ? [locked.version] : [];
  });
}

/** How the packages that a run loaded differ from the set's SDKs. `folders` are file URLs. */
export function loadProblems(set, folders) {
  const loaded = folders.map((folder) => readJson(new URL('package.json', folder)));
  return Object.keys(sdkRanges()).flatMap((sdk) => {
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
