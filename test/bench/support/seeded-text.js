import ranks from 'js-tiktoken/ranks/o200k_base';

// The tokenizer's whole words, commonest first, drawn with Zipf's law: text that indexes and counts like English.
const words = ranks.bpe_ranks
  .split(' ')
  .map((token) => Buffer.from(token, 'base64').toString())
  .filter((token) => /^ [a-z]{2,}$/.test(token))
  .slice(0, 20_000);

const rules = [
  'Never book a flight before %.',
  'I am allergic to %.',
  'Keep the % under $500.',
  'I prefer % to the rest.',
];

/** What users say about themselves. Each `%` is a word, each `@` a name and each `#` a number. Some replace earlier ones. */
const personal = [
  'I am allergic to %.',
  'I prefer % to %.',
  'I really dislike % and %.',
  'My friend @ runs a % shop in @.',
  'My cousin @ is a % teacher.',
  'I have a % called @.',
  'I bought a new % % for $# last week.',
  'I have been learning % % for # months.',
  'I go to a % class in @ every week.',
  'I own # % books by @.',
  'I recently finished a % course at @.',
  'My favorite % is @.',
  'I moved to @ last month.',
  'I work as a % engineer at @.',
];

/**
 * The same seed gives every system the same conversation. A turn is two messages, of about 63 tokens.
 * `personalShare` of the user's messages open with a statement about the user.
 */
export function seededChat(seed, { personalShare = 0 } = {}) {
  let state = seed + 1;
  const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const word = () => words[Math.floor(words.length ** random()) - 1];
  const sentence = (length, end) => {
    const text = Array.from({ length }, word).join('');
    return text[1].toUpperCase() + text.slice(2) + end;
  };
  const rule = () => rules[Math.floor(random() * rules.length)].replace(' %', word());
  const anyOf = (list) => list[Math.floor(random() * list.length)];
  const fillers = {
    '%': () => anyOf(words).trim(),
    '@': () => anyOf(words).replace(/ (.)/, (_, initial) => initial.toUpperCase()),
    '#': () => 2 + Math.floor(random() * 90),
  };
  const aboutUser = () => anyOf(personal).replaceAll(/[%@#]/g, (mark) => fillers[mark]());
  const opening = () => {
    const draw = random();
    if (draw < 0.02) return rule();
    return draw < 0.02 + personalShare ? aboutUser() : sentence(8, '.');
  };
  const question = () => ({ role: 'user', content: `${opening()} ${sentence(9, '?')}` });
  const answer = () => ({
    role: 'assistant',
    content: `${sentence(11, '.')} ${sentence(12, '.')} ${sentence(10, '.')}`,
  });
  return {
    question,
    answer,
    turns: (count) => Array.from({ length: count }, () => [question(), answer()]).flat(),
  };
}
