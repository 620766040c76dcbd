/** Whether the text holds the phrase, whatever the letter case, the spacing and the kind of quotation mark. */
export function holdsPhrase(text: string, phrase: string): boolean {
  return fold(text).includes(fold(phrase));
}

function fold(text: string): string {
  return text.toLowerCase().replaceAll(/[‘’]/g, "'").replaceAll(/[“”]/g, '"').replaceAll(/\s+/g, ' ');
}
