const quotation =
  /"""[^]{1,3000}?"""|(?<![\p{L}\d])"[^"]{1,3000}"|[“„][^“”„]{1,3000}[”“]|«[^«»]{1,3000}»|「[^「」]{1,3000}」|`[^`\n]{1,400}`|(?<![\p{L}\d])['‘](?=\p{L})(?:[^'‘’\n]|(?<=\p{L})['’](?=\p{L})){1,400}['’](?!\p{L})|<(\w{1,24})>[^]{1,3000}?<\/\1>/gu;

const mask = '░';

/** A quoted word or name stays, as in `call me "Sam"`. */
export function withMaskedQuotations(text: string): string {
  return text.replace(quotation, (quoted) =>
    /\s|[\u3040-\u9fff]{5}/.test(quoted) ? mask.repeat(quoted.length) : quoted,
  );
}

export function isMasked(sentence: string): boolean {
  return sentence.startsWith(mask) && !/\p{L}/u.test(sentence);
}

/** A title in quotation marks is as telling as a name. */
export function hasQuotation(text: string): boolean {
  return text.includes(mask);
}

export function endsInQuotation(sentence: string): boolean {
  return sentence.slice(-3).includes(mask);
}
