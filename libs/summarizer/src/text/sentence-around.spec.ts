import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sentenceAround } from './sentence-around.js';

function around(text: string, phrase: string) {
  const start = text.indexOf(phrase);
  return sentenceAround(text, { start, end: start + phrase.length });
}

const long = `My dentist, ${'whom I have seen for years and would not change, '.repeat(12)}is in Leeds.`;

describe('sentenceAround', () => {
  it.each([
    ['Hi. ', 'My dentist is Dr. Okafor on Elm Road.', ' Thanks!', 'My dentist'],
    ['Hi. ', 'My dentist is Dr. Okafor on Elm Road.', ' Thanks!', 'Elm'],
    ['Hello.\n', 'Ship it to:\nAda Obi\n12 Elm St.\nApt. 4\nLeeds LS1 4AB', '\n\nThanks', 'Ship it'],
    ['Hello.\n', 'Ship it to:\nAda Obi\n12 Elm St.\nApt. 4\nLeeds LS1 4AB', '\n\nThanks', 'Leeds'],
    ['', 'My address is\r\n12 Elm Road\r\nLeeds.', ' Call first.', 'address'],
    ['', 'My address:\n\n12 Elm Road\nLeeds', '\n\nBye', 'address'],
    ['', 'I cannot eat:\n- nuts\n- eggs', '\n\nWhat now?', 'cannot eat'],
    ['Rules:\n- Be brief\n- ', 'Never deploy on Fridays', '\n- Use metric units', 'deploy'],
    ['Hi. ', long, ' Bye.', 'My dentist'],
    ['One. ', 'Two. Three.', ' Four.', 'wo. Th'],
    [
      'Gut. ',
      'Mein Arzt ist Prof. Dr. Weber in der Hauptstr. 5, bis zum 3. Oktober.',
      ' Danke.',
      'Mein Arzt',
    ],
    ['Hola. ', 'Mi dentista es la Dra. Ruiz, en la Avda. del Sol.', ' Gracias.', 'dentista'],
    ['Gut. ', 'Mein Zahnarzt ist Prof. Dr. med. dent. Müller.', ' Danke.', 'Zahnarzt'],
    ['Hi. ', 'I fly with Capt. J. R. Smith and Sgt. Obi.', ' Thanks.', 'I fly'],
    ['', 'طبيبي هو د. أحمد.', ' شكرا.', 'طبيبي'],
    ['Привет. ', 'Я живу на ул. Ленина, д. 5.', ' Спасибо.', 'живу'],
    ['こんにちは。', '本番には承認が必要です。', '以上。', '承認'],
    ['Run it:\n```\nconst a = 1;\n', 'const port = 8080;', '\nconst b = 2;\n```', 'port'],
  ])('takes the whole of it: %#', (before, sentence, after, phrase) => {
    expect(around(before + sentence + after, phrase)).toBe(sentence);
  });

  it('takes whole words near the phrase from a text that never ends', () => {
    const kept = around(`${'word '.repeat(9000)}needs approval ${'more '.repeat(9000)}`, 'needs approval');
    expect(kept).toMatch(/^(word ){90,100}needs approval( more){90,100}$/);
  });

  it('is verbatim, and holds the range', () => {
    const piece = fc.constantFrom('Ab', 'Dr.', ' ', '.', ':', '\n', '\r\n', '- ', '```', '。', '3', '> ');
    const text = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(''));
    const property = fc.property(text, text, (before, after) => {
      const kept = around(`${before}phrase${after}`, 'phrase');
      expect(kept).toContain('phrase');
      expect(`${before}phrase${after}`).toContain(kept);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
