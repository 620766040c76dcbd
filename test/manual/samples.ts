const languages = ['js', 'ts', 'sh', 'python'] as const;

/** A code block of a page, with the output that the page shows for it. */
export interface Sample {
  readonly language: (typeof languages)[number];
  readonly code: string;
  readonly line: number;
  readonly shownOutput?: string;
}

const fence = /^([ >]*)(`{3,}|~{3,})(.*)\n([^]*?)^\1\2$/gm;

/** Throws for any block that could not be run or compared, so that none is skipped unnoticed. */
export function samplesOf(page: string): Sample[] {
  const samples: Sample[] = [];
  for (const { 1: indent, 3: label, 4: body, index } of page.matchAll(fence)) {
    const line = page.slice(0, index).split('\n').length;
    const code = body!.replaceAll(new RegExp(`^${indent}`, 'gm'), '');
    const language = languages.find((known) => known === label);
    const previous = samples.at(-1);
    if (language) samples.push({ language, code, line });
    else if (label !== 'text') throw new Error(`Line ${line}: a "${label}" block cannot be run.`);
    else if (!previous || previous.shownOutput !== undefined)
      throw new Error(`Line ${line}: a text block must follow the sample that prints it.`);
    else samples[samples.length - 1] = { ...previous, shownOutput: code };
  }
  if (/`{3}|~{3}/.test(page.replaceAll(fence, ''))) throw new Error('A code block is not closed.');
  return samples;
}

/** A `js` or `ts` sample names its file in a comment on its first line. */
export function fileNameOf({ code, language }: Sample): string {
  const name = new RegExp(`^// ([\\w-]+\\.m${language})\n`).exec(code)?.[1];
  if (!name) throw new Error(`The first line must name the file, as in "// chat.m${language}".`);
  return name;
}

const install = /^(npm (install|pack|ci)|pip install|git clone)( [^;|&$`]*)?$/;
/** Turnlog is in no registry, so whatever has its name there is someone else's code. */
const installByName = /^(npm|pip) install( \S+)* ["']?turnlog(-client)?([ @=["']|$)/;

/** The script of an `sh` sample without its install commands, which `.ci/package` covers. */
export function withoutInstalls(script: string): string {
  const lines = script.split('\n').map((line) => {
    const commands = line.replace(/(^|\s+)# .*/, '').split(' && ');
    const byName = commands.find((command) => installByName.test(command));
    if (byName) throw new Error(`"${byName}" installs from a registry, and Turnlog is in none.`);
    return commands.filter((command) => !install.test(command)).join(' && ');
  });
  return lines.join('\n').trim();
}

/** Compares the whole output. `…` stands for any text, and dates, times and white space may differ. */
export function matchesShown(output: string, shown: string): boolean {
  const pieces = normalize(shown).split(/ ?… ?/);
  const escaped = pieces.map((piece) => piece.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${escaped.join('.*?')}$`).test(normalize(output));
}

function normalize(text: string): string {
  return text
    .replaceAll(/\d{4}-\d\d-\d\d([T ][\d:.]{5,}Z?)?/g, 'DATE')
    .replaceAll(/\s+/g, ' ')
    .trim();
}
