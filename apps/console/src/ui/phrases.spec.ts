import { expect, test } from 'vitest';
import { sentenceAround } from './phrases.js';

test.each([
  ['Deploy to staging. Production needs approval. Thanks!', 'NEEDS  approval', 'Production needs approval.'],
  ['Hi. Don’t use C++ (ever). Bye.', "don't use c++ (", 'Don’t use C++ (ever).'],
  ['One. Two. Three. Four.', 'two. three', 'Two. Three.'],
  ['こんにちは。本番には承認が必要です。以上。', '承認', '本番には承認が必要です。'],
  [`${'word '.repeat(100)}Needs approval`, 'needs approval', 'Needs approval'],
  ['Nothing here.', 'approval', undefined],
])('the sentence to require is verbatim: %#', (text, phrase, sentence) => {
  expect(sentenceAround(text, phrase)).toBe(sentence);
});
