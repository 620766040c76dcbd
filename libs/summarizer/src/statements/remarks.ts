import { type Sentence, sentencesOf } from '../text/sentences.js';

/** A sentence of a message, or several items of a list with the heading that they belong to. */
export interface Remark {
  readonly text: string;
  readonly isListed: boolean;
  /** The offset of its line in the message. */
  readonly line: number;
}

export const longestRemark = 320;

/** A long message says what it is about at its start and what is wanted at its end. Only those are read. */
const headLength = 2400;
const tailLength = 600;

const longestHeading = 100;

/** "Price: $142", which says nothing without what it is the price of. */
const field = /^[^:：]{1,32}[:：]\s*\S.{0,80}$/;

function readableSentences(text: string): Sentence[] {
  if (text.length <= headLength + tailLength) return [...sentencesOf(text)];
  const tail = [...sentencesOf(text.slice(-tailLength))].map((own) => ({
    ...own,
    line: own.line + headLength,
  }));
  // The sentence at a cut is a fragment.
  return [...[...sentencesOf(text.slice(0, headLength))].slice(0, -1), ...tail.slice(1)];
}

function withoutMarkup(text: string): string {
  return text
    .replaceAll('**', '')
    .replaceAll(/[\s\u0085]+/g, ' ')
    .trim();
}

/** The prose of a message, without its code, tables and quotations. */
export function remarksOf(message: string): Remark[] {
  const remarks: Remark[] = [];
  let heading = '';
  /** Whether the last remark is a list of fields that may go on. */
  let isOpen = false;
  for (const { text: written, block, line } of readableSentences(message)) {
    const text = withoutMarkup(written);
    if (block === 'code' || block === 'quoted' || text.startsWith('|') || !/[\p{L}\p{N}]/u.test(text))
      continue;
    const isHeading = /[:：]$/.test(text) || /^\*\*[^*]+\*\*$/.test(written) || message[line] === '#';
    const isField = !isHeading && field.test(text) && (block === 'item' || written.startsWith('**'));
    const last = remarks.at(-1);
    if (isHeading) {
      heading = text.length <= longestHeading ? `${text.replace(/[:：]$/, '')}: ` : '';
    } else if (isField && isOpen && last && !repeatsField(last.text, text)) {
      if (last.text.length + text.length < longestRemark)
        remarks[remarks.length - 1] = { ...last, text: `${last.text}; ${text}` };
    } else if (block === 'item' || isField) {
      const goesOn = last?.line === line;
      if (!goesOn) remarks.push({ text: heading + text, isListed: true, line });
    } else {
      heading = '';
      remarks.push({ text, isListed: false, line });
    }
    isOpen = isField;
  }
  return remarks.filter(({ text }) => text.length <= longestRemark);
}

/** A field whose name comes again starts the next thing in the list. */
function repeatsField(fields: string, next: string): boolean {
  return fields.includes(next.slice(0, next.search(/[:：]/) + 1));
}
