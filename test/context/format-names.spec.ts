import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { formats } from '#contracts';

const name = `'(?:${formats.join('|')})'`;
// Some vendors have the name of a format, and code may branch on a model's vendor.
const comparison = new RegExp(
  `(?<![vV]endor) [=!]== ${name}|${name} [=!]== |case ${name}|${name}\\]\\.includes`,
);
const oneFormatsFolder = new RegExp(`/formats/(?:${formats.join('|')})/`);

it('leaves all that depends on a format to its codec', () => {
  const offending = ['messages', 'conversation', 'context', 'memory']
    .map((name) => `libs/${name}/src`)
    .flatMap((root) => {
      const folder = new URL(`../../${root}/`, import.meta.url);
      return readdirSync(folder, { recursive: true, encoding: 'utf8' })
        .filter((file) => file.endsWith('.ts') && !/^(?:formats|testing|index)\b|\.spec\.ts$/.test(file))
        .flatMap((file) =>
          readFileSync(new URL(file, folder), 'utf8')
            .split('\n')
            .filter((line) => comparison.test(line) || oneFormatsFolder.test(line))
            .map((line) => `${root}/${file}: ${line.trim()}`),
        );
    });
  expect(offending).toEqual([]);
});
