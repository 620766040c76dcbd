/** Pieces of text that a tokenizer keeps as about one token each. A real vocabulary would add megabytes to the client. */
const piece =
  /[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\d{1,3}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]|[\p{L}\p{M}]{1,3}|[!-/:-@[-`{-~]{1,2}|\S|\n\s*/gu;

/** What a provider counts for an attachment depends on its pixels or pages, not on its base64. */
const attachmentTokens = 1500;
const attachmentType = /image|file|audio|media|screenshot/;
/** These hold no text for the model. */
const unreadField = /^(?:providerOptions|encrypted_content|signature|id|status)$/;

/** Estimates the tokens of a text, a message, or a list of messages or tools. */
export function estimateTokens(value: unknown): number {
  if (typeof value === 'string') return value.match(piece)?.length ?? 0;
  if (typeof value !== 'object' || value === null) return value === undefined ? 0 : 1;
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + estimateTokens(item), 0);
  let tokens = 0;
  for (const [name, member] of Object.entries(value)) {
    if (name === 'type' && attachmentType.test(String(member))) return attachmentTokens;
    // The data of a call or a result reaches the model as JSON, with its keys and punctuation.
    const isData = (name === 'input' || name === 'value') && isJsonData(value, member);
    if (!unreadField.test(name)) tokens += 1 + estimateTokens(isData ? JSON.stringify(member) : member);
  }
  return tokens;
}

function isJsonData(holder: { type?: unknown }, member: unknown): boolean {
  return typeof member === 'object' && holder.type !== 'content';
}
