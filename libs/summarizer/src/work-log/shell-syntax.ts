/** One program with its arguments. */
export interface Command {
  /** Without their quotes. Variables and substitutions stay as they were written. */
  readonly words: string[];
  /** The files that its output is redirected to, and those that its input comes from. */
  readonly outputs: string[];
  readonly inputs: string[];
  heredoc: string;
}

/** Commands that are joined by `|`. */
export type Pipeline = Command[];

/** Reading stops after so many characters outside heredocs. */
const longestScript = 2 ** 15;
const mostPipelines = 100;

const operator = /&&|\|\||\|&?|\d?>&[\d-]|(?:&|\d)?>>?\|?|<<<|<<-?|<|[;&()\n]/y;
const plainRun = /[^\s;&|<>()'"\\$`]+/y;

function newCommand(): Command {
  return { words: [], outputs: [], inputs: [], heredoc: '' };
}

/** Reads enough of the POSIX shell's syntax to tell programs, arguments and redirects apart. It accepts any text. */
class ScriptReader {
  private at = 0;
  private end: number;
  private readonly pipelines: Pipeline[] = [[newCommand()]];
  /** Heredocs whose bodies start after the current line. */
  private openHeredocs: { command: Command; delimiter: string }[] = [];

  constructor(private readonly script: string) {
    this.end = Math.min(script.length, longestScript);
  }

  read(): Pipeline[] {
    while (this.skipBlanks() && this.pipelines.length <= mostPipelines) {
      const symbol = this.take(operator);
      if (symbol !== '') this.onOperator(symbol);
      else if (this.script[this.at] === '#') this.at = this.indexOrEnd('\n', this.at);
      else this.command.words.push(this.readWord());
    }
    return this.pipelines
      .map((pipeline) => pipeline.filter(({ words, outputs }) => words.length + outputs.length > 0))
      .filter((pipeline) => pipeline.length > 0);
  }

  private get command(): Command {
    return this.pipelines.at(-1)!.at(-1)!;
  }

  private onOperator(symbol: string): void {
    if (symbol === '|' || symbol === '|&') this.pipelines.at(-1)!.push(newCommand());
    else if (symbol.includes('>&')) return;
    else if (symbol.includes('>')) this.command.outputs.push(this.readWord());
    else if (symbol === '<') this.command.inputs.push(this.readWord());
    else if (symbol === '<<<') this.command.heredoc = this.readWord();
    else if (symbol.startsWith('<<'))
      this.openHeredocs.push({ command: this.command, delimiter: this.readWord() });
    else {
      if (symbol === '\n') this.readHeredocs();
      if (this.command.words.length + this.command.outputs.length > 0) this.pipelines.push([newCommand()]);
    }
  }

  private readHeredocs(): void {
    for (const { command, delimiter } of this.openHeredocs) {
      const start = this.at;
      const escaped = delimiter.slice(0, 100).replace(/\W/g, '\\$&');
      const lastLine = new RegExp(`^\\t{0,20}${escaped}\\r?$`, 'gm');
      lastLine.lastIndex = start;
      const match = lastLine.exec(this.script);
      command.heredoc = this.script.slice(start, match?.index);
      this.at = match ? lastLine.lastIndex : this.script.length;
      this.end = Math.min(this.script.length, this.end + this.at - start);
    }
    this.openHeredocs = [];
  }

  private readWord(): string {
    this.skipBlanks();
    let word = '';
    while (this.at < this.end && !/[\s;&|<>()]/.test(this.script[this.at]!)) word += this.readPartOfWord();
    return word;
  }

  private readPartOfWord(): string {
    const { script, at } = this;
    switch (script[at]) {
      case "'":
        return this.takeUpTo(this.indexOrEnd("'", at + 1) + 1)
          .slice(1)
          .replace(/'$/, '');
      case '"':
        return this.readDoubleQuoted();
      case '`':
        return this.takeUpTo(this.indexOrEnd('`', at + 1) + 1);
      case '$':
        return this.takeUpTo(script[at + 1] === '(' ? this.substitutionEnd() : at + 1);
      case '\\':
        // Before a letter it is more likely part of a Windows path than an escape.
        return this.takeUpTo(at + 2).replace(/^\\(?:\n|(?=\W))/, '');
      default:
        return this.take(plainRun);
    }
  }

  private readDoubleQuoted(): string {
    let text = '';
    for (this.at++; this.at < this.end && this.script[this.at] !== '"';) {
      if (this.script.startsWith('$(', this.at)) text += this.takeUpTo(this.substitutionEnd());
      else if (this.script[this.at] === '\\')
        text += this.takeUpTo(this.at + 2).replace(/^\\(?=["\\$`])/, '');
      else text += this.script[this.at++]!;
    }
    this.at++;
    return text;
  }

  private substitutionEnd(): number {
    let depth = 0;
    for (let at = this.at + 1; at < this.end; at++) {
      if (this.script[at] === '(') depth++;
      if (this.script[at] === ')' && --depth === 0) return at + 1;
    }
    return this.end;
  }

  /** Answers whether anything is left to read. */
  private skipBlanks(): boolean {
    while (this.at < this.end && this.take(/[^\S\n]+|\\\n/y) !== '');
    return this.at < this.end;
  }

  private indexOrEnd(character: string, from: number): number {
    const index = this.script.indexOf(character, from);
    return index < 0 ? this.script.length : index;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    return pattern.test(this.script) ? this.takeUpTo(pattern.lastIndex) : '';
  }

  private takeUpTo(end: number): string {
    const text = this.script.slice(this.at, end);
    this.at = end;
    return text;
  }
}

export function pipelinesOf(script: string): Pipeline[] {
  return new ScriptReader(script).read();
}

function quoted(word: string): string {
  if (/^[^\s;&|<>()]+$/.test(word)) return word;
  // Agents pass a long commit message through `cat` and a heredoc.
  const text = /^\$\(cat <<-?'?\w+'?\n([^]*)\n\s{0,40}\w+\n\s{0,40}\)$/.exec(word)?.[1] ?? word;
  const option = /^[\w-]+=/.exec(text)?.[0] ?? '';
  return `${option}"${text.slice(option.length)}"`;
}

/** The words as one would type them. */
export function spelled(words: readonly string[]): string {
  return words.map(quoted).join(' ');
}
