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

/** The same seed gives every system the same conversation. A turn is two messages, of about 63 tokens. */
export function conversation(seed) {
  let state = seed + 1;
  const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const word = () => words[Math.floor(words.length ** random()) - 1];
  const sentence = (length, end) => {
    const text = Array.from({ length }, word).join('');
    return text[1].toUpperCase() + text.slice(2) + end;
  };
  const rule = () => rules[Math.floor(random() * rules.length)].replace(' %', word());
  const question = () => ({
    role: 'user',
    content: `${random() < 0.02 ? rule() : sentence(8, '.')} ${sentence(9, '?')}`,
  });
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
