// node check-loads.js <set> <file that record-loads.js wrote>
import { readFileSync } from 'node:fs';
import { loadProblems, pinnedVersions, sdkRanges } from './pins.js';

const [set, file] = process.argv.slice(2);
const problems = loadProblems(set, [...new Set(readFileSync(file, 'utf8').split('\n').filter(Boolean))]);
if (problems.length > 0) {
  console.error(`The tests did not run on the ${set} SDKs alone:\n  ${problems.join('\n  ')}`);
  console.error(`test/sdks/${set}/package.json must list every package of the tests that imports an SDK.`);
  process.exit(1);
}
const sdks = Object.keys(sdkRanges()).map((sdk) => `${sdk} ${pinnedVersions(set, sdk).join(' and ')}`);
console.log(`The ${set} SDKs were loaded, and no others: ${sdks.join(', ')}.`);
