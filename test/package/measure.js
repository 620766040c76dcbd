// Run by .ci/package in an app outside the checkout:  node measure.js ENTRY_POINT [MOST_PACKAGES]
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';

const [entry, mostPackages = Infinity] = process.argv.slice(2);
const packages = Object.keys(JSON.parse(readFileSync('node_modules/.package-lock.json', 'utf8')).packages);
assert.ok(packages.length <= Number(mostPackages), packages.join(', '));

const bytes = readdirSync('node_modules', { recursive: true, withFileTypes: true })
  .filter((file) => file.isFile())
  .reduce((sum, file) => sum + statSync(`${file.parentPath}/${file.name}`).size, 0);
const runChat = () => Number(execFileSync(process.execPath, ['chat-loop.js', entry], { encoding: 'utf8' }));
const [, , medianMs] = Array.from({ length: 5 }, runChat).sort((a, b) => a - b);
console.log(
  `${entry}: ${packages.length} packages, ${(bytes / 1e6).toFixed(1)} MB, first prompt after ${Math.round(medianMs)} ms.`,
);
