import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { floorsOf, loadProblems, pinnedVersions, sdkRanges } from './pins.js';

const installed = (name: string) =>
  new URL('.', pathToFileURL(createRequire(import.meta.url).resolve(`${name}/package.json`)));
const lock = JSON.parse(readFileSync(new URL('../../package-lock.json', import.meta.url), 'utf8'));
const inOrder = (versions: string[]) =>
  versions.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));

describe.each(Object.entries(sdkRanges()))('the pinned versions of %s', (sdk, range) => {
  it('begin at the floor of its range', () => {
    expect(pinnedVersions('oldest', sdk)).toEqual(floorsOf(range));
  });

  it('reach each major of its range, and are no older than the one that is developed with', () => {
    const newest = pinnedVersions('newest', sdk);
    const majorOf = (version: string) => parseInt(version);
    expect(newest.map(majorOf)).toEqual(floorsOf(range).map(majorOf));
    const { version } = lock.packages[`node_modules/${sdk}`];
    const pair = [version, newest.find((pinned) => majorOf(pinned) === majorOf(version))];
    expect(pair).toEqual(inOrder(pair));
  });
});

it("refuses a run that loaded the checkout's SDK in place of the pinned one", () => {
  expect(loadProblems('oldest', [installed('ai').href])).toEqual(
    expect.arrayContaining(['ai 6.0.0 was never loaded.', expect.stringMatching(/^ai 6.* was loaded too/)]),
  );
});
