import type { Random } from '../world/random.js';

// Every text holds a word that no other does, so any answer can be traced to what it came from.
const letters = { message: 'm', pin: 'p', summary: 'g', input: 'i', assertion: 'a' };

/** What text redactions ask for. Each use is followed by a number, which makes it a word of its own too. */
export const secrets = ['alphaq', 'bravoq', 'deltaq'] as const;

// Numbers have three digits or more, so that sealed bytes do not spell a word by chance.
const pattern = new RegExp(`(?:q[mpgia]q|${secrets.join('|')})\\d{3,}z`, 'g');

export const statementOpening = 'I am allergic to ';

export function wordsIn(text: string): string[] {
  return text.match(pattern) ?? [];
}

export function isWordOf(kind: keyof typeof letters, word: string) {
  return word.startsWith(`q${letters[kind]}q`);
}

export function isSecret(word: string) {
  return secrets.some((secret) => word.startsWith(secret));
}

export class Words {
  private issued = 100;

  constructor(private readonly random: Random) {}

  next(kind: keyof typeof letters) {
    return `q${letters[kind]}q${++this.issued}z`;
  }

  /** What must become a memory when a user says it, and never when anyone else does. */
  statement(kind: keyof typeof letters) {
    return `${statementOpening}${this.subject(kind)}.`;
  }

  sentence(kind: keyof typeof letters) {
    const subject = this.subject(kind);
    return this.random.oneOf(
      `Never ship ${subject} without approval.`,
      `We decided to order ${subject} from the harbour office, and it arrives with the night train.`,
      `What is known about ${subject}? 港の記録 🙂`,
    );
  }

  private subject(kind: keyof typeof letters) {
    const { random } = this;
    const word = this.next(kind);
    return random.chance(0.25) ? `${word} for ${random.oneOf(...secrets)}${this.issued}z` : word;
  }
}
