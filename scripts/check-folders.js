// Reads dependency-cruiser's JSON on standard input, and fails if folders of one package import each other.
// Its own rule for folders cannot see a circle between a folder's files and its subfolders.
import { json } from 'node:stream/consumers';

const isSource = (file) =>
  /^(apps|libs)\/[^/]+\/src\//.test(file) && !/\.spec\.tsx?$|\/testing\/|\/src\/index\.ts$/.test(file);

/** The two siblings that an import joins, each with all that is under it. `/.` names a folder's own files. */
function siblingsOf(from, to) {
  const [a, b] = [from, to].map((file) => file.split('/').with(-1, '.'));
  const depth = a.findIndex((name, index) => name !== b[index]);
  return depth < 0 ? [] : [a, b].map((names) => names.slice(0, depth + 1).join('/'));
}

/** By folder, then by the folder that it imports: one such import. */
const imports = new Map();
for (const { source, dependencies } of (await json(process.stdin)).modules) {
  for (const { resolved } of dependencies) {
    const [from, to] = isSource(source) && isSource(resolved) ? siblingsOf(source, resolved) : [];
    if (from) imports.set(from, (imports.get(from) ?? new Map()).set(to, `${source} -> ${resolved}`));
  }
}

const finished = new Set();
function visit(folder, path) {
  if (finished.has(folder)) return;
  if (path.includes(folder)) {
    const circle = path.slice(path.indexOf(folder));
    const steps = circle.map((from, index) => imports.get(from).get(circle[index + 1] ?? folder));
    console.error(`These folders import each other: ${circle.join(', ')}\n  ${steps.join('\n  ')}`);
    process.exitCode = 1;
    return;
  }
  for (const next of imports.get(folder)?.keys() ?? []) visit(next, [...path, folder]);
  finished.add(folder);
}
for (const folder of imports.keys()) visit(folder, []);
