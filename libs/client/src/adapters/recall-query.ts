const maxQueryLength = 10_000;

/** What to recall old messages by, given the text of the user's latest message. */
export function recallQuery(question: string): string {
  return question.slice(0, maxQueryLength);
}
