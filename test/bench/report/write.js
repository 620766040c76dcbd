import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { chart } from './chart.js';
import { sections, seriesOf } from './sections.js';

/** Splits a page into the text up to a section, the section, and the rest. */
export function splitAt(page, name) {
  const [opening, closing] = [`<!-- bench:${name} -->`, '<!-- /bench -->'];
  const start = page.indexOf(opening) + opening.length;
  const end = page.indexOf(closing, start);
  if (start < opening.length || end < 0 || page.slice(start, end).includes('<!-- bench:'))
    throw new Error(`The markers of the section "${name}" are missing.`);
  return [page.slice(0, start), page.slice(start, end), page.slice(end)];
}

/** All that the run has measured, as Markdown. */
export function reportOf(results) {
  const texts = Object.values(sections).flatMap((page) => Object.values(page).map((write) => write(results)));
  return format(texts.filter(Boolean).join('\n\n'), { parser: 'markdown' });
}

/** Changes no file unless every section could be made. */
export async function writeDocs(results, root) {
  const files = new Map([
    [
      join(root, 'docs/images/latency.svg'),
      chart(results.figures.latency.lengths, seriesOf(results.figures)),
    ],
  ]);
  for (const [path, own] of Object.entries(sections)) {
    const filepath = join(root, path);
    let page = readFileSync(filepath, 'utf8');
    for (const [name, write] of Object.entries(own)) {
      const [before, , after] = splitAt(page, name);
      const text = write(results);
      if (!text) throw new Error(`The run lacks the measures for the section "${name}".`);
      page = `${before}\n\n${text}\n\n${after}`;
    }
    files.set(filepath, await format(page, { ...(await resolveConfig(filepath)), filepath }));
  }
  for (const [path, text] of files) writeFileSync(path, text);
}
