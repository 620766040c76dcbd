// Apps and models write "The user lives in Lisbon" or "Allergic to peanuts". The cues know only the first person.

const theUser = /^(?:the )?(?:user|customer|client)\b|^(?:he|she|they)\b/i;
const possessive = /^(?:(?:the )?(?:user|customer|client)['’]s|his|her|their) /i;
const adverbs = '(?:(?:now|currently|recently|also|always|never|usually|no longer|still|just|only) )*';
const verb = new RegExp(`^(${adverbs})(is|are|has|does|doesn['’]t|\\p{L}{2,}[^s\\s]s)(?= )`, 'iu');
const irregular: Readonly<Record<string, string>> = {
  is: 'am',
  are: 'am',
  has: 'have',
  does: 'do',
  goes: 'go',
};
const bareVerb = new RegExp(
  `^${adverbs}(?:is|has|does|doesn['’]t|lives|works|likes|loves|hates|dislikes|prefers|avoids|enjoys|owns|drives|speaks|plays|eats|drinks|takes|uses|wants|studies|moved|quit|sold|stopped|got|bought) `,
  'i',
);
const bareState =
  /^(?:(?:now|no longer|not|severely) )?(?:allergic|vegan|vegetarian|pescatarian|diabetic|married|single|divorced|retired|based in|lactose|\d\d? years old)\b/i;
const bareAttribute = /^(name|favou?rite \w+|birthday|address|employer|e-?mail|phone number|job)(?: is|:) /i;

const otherLanguages: readonly (readonly [RegExp, string])[] = [
  [/^(?:(?:el|la) usuari[oa] )?vive en /i, 'vivo en '],
  [/^(?:(?:el|la) usuari[oa] )?trabaja (?=en |para |como )/i, 'trabajo '],
  [/^(?:el|la) usuari[oa] es /i, 'soy '],
  [/^(?:[oa] (?:usuári[oa]|utilizadora?) )?mora (?=em |n[oa] )/i, 'moro '],
  [/^(?:[oa] (?:usuári[oa]|utilizadora?) )?trabalha /i, 'trabalho '],
  [/^[oa] (?:usuári[oa]|utilizadora?) é /i, 'sou '],
  [/^(?:l['’]utilisat(?:eur|rice) )?habite /i, "j'habite "],
  [/^(?:l['’]utilisat(?:eur|rice) )?travaille /i, 'je travaille '],
  [/^l['’]utilisat(?:eur|rice) est /i, 'je suis '],
  [/^(?:(?:der|die) (?:be)?nutzer(?:in)? )?wohnt /i, 'ich wohne '],
  [/^(?:(?:der|die) (?:be)?nutzer(?:in)? )?arbeitet /i, 'ich arbeite '],
  [/^(?:der|die) (?:be)?nutzer(?:in)? ist /i, 'ich bin '],
  [/^ユーザー/, '私'],
  [/^用[户戶]/, '我'],
];

/** The text as its subject would say it, where its opening shows that it is about the user. */
export function inFirstPerson(text: string): string {
  if (possessive.test(text)) return text.replace(possessive, 'My ');
  if (theUser.test(text)) return `I ${conjugated(text.replace(theUser, '').trimStart())}`;
  if (bareVerb.test(text)) return `I ${conjugated(text)}`;
  if (bareState.test(text)) return `I am ${text}`;
  if (bareAttribute.test(text)) return text.replace(bareAttribute, 'My $1 is ');
  const [opening, own = ''] = otherLanguages.find(([pattern]) => pattern.test(text)) ?? [];
  return opening ? text.replace(opening, own) : text;
}

function conjugated(predicate: string): string {
  return predicate.replace(verb, (_, before: string, written: string) => {
    const word = written.toLowerCase();
    if (word.startsWith('doesn')) return `${before}do not`;
    if (word === 'was') return `${before}was`;
    return before + (irregular[word] ?? word.replace(/ies$/, 'y').replace(/(?<=ch|sh)es$|s$/, ''));
  });
}
