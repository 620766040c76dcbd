import { baseForms, listOf } from './english.js';

// Words that tell what kind of thing a text says, in English, German, Spanish, French, Portuguese, Japanese and
// Chinese. The patterns read text without accents.

const firstPerson = new Set(
  listOf(`
    i me my we our ich mich mir mein meine meinen meinem meiner wir unser unsere yo mi mis nuestro nuestra tengo
    estoy je j moi mon ma mes nous notre eu meu minha meus minhas nosso nossa tenho estou 私 僕 俺 我`),
);

const timeOfEvent = new RegExp(
  [
    String.raw`\b(?:yesterday|today|tonight|tomorrow|ago|recently|just)\b`,
    String.raw`\b(?:last|next|this|past) (?:week|month|year|night|summer|winter|[a-z]{3,6}day)`,
    String.raw`\b(?:gestern|heute|neulich|kurzlich|(?:letzte|nachste)[ns]? (?:woche|monat|jahr))\b`,
    String.raw`\b(?:ayer|hoy|anoche|acabo de|recientemente|ontem|hoje|acabei de|recentemente)\b`,
    String.raw`\b(?:semana|mes|ano) pass?ad[oa]\b`,
    String.raw`\b(?:aujourd.hui|demain|recemment|viens de|(?:semaine|mois|annee) dernier)`,
    '昨日|今日|先週|先月|最近|昨天|今天|上周|上个月',
  ].join('|'),
  'i',
);

const pastForm = `[a-z]{1,16}[a-df-z]ed|had|did|was|were|been|${[...baseForms.keys()].join('|')}`;
const ownEvent = new RegExp(
  [
    String.raw`\b(?:i|we)(?:['’]ve| have)?(?: (?:[a-z]{2,12}ly|just|also|even|already))? (?:${pastForm})\b`,
    String.raw`\b(?:ich (?:habe|hatte|war)|wir (?:haben|hatten|waren)|j['’]ai|nous avons|fui|fuimos|fomos|estuve|hice|fiz)\b`,
  ].join('|'),
  'i',
);

const opensRequest = new RegExp(
  [
    String.raw`^(?:please,? )?(?:(?:tell|remind|give|show) me|look up|search|find|(?:what|where|when|who|which|how)(?:'s| is| was| are| were| do| did))\b`,
    String.raw`^(?:sag mir|erinnere mich|dime|recuerdame|dis-moi|rappelle-moi|diga-me|me diga|me lembre)\b`,
  ].join('|'),
  'i',
);

const earlierReply = new RegExp(
  [
    String.raw`\byou(?: had| have|'ve)? (?:[a-z]{2,12}ed|said|told|gave|wrote|made|sent|came up)\b`,
    String.raw`\b(?:did you|your (?:[a-z]+ )?(?:answer|reply|advice|suggestion|recommendation|explanation))`,
    String.raw`\b(?:our (?:previous|last|earlier|past|chat|conversation|discussion)|we (?:discussed|talked|spoke|chatted)|the assistant)\b`,
    String.raw`\b(?:hast du|du hast|dijiste|recomendaste|mencionaste|tu (?:m.)?as|as-tu|voce (?:disse|recomendou|mencionou))\b`,
    '你说|你推荐|你提到|教えてくれた',
  ].join('|'),
  'i',
);

export function firstPersonCount(words: readonly string[]): number {
  return words.reduce((count, word) => count + Number(firstPerson.has(word)), 0);
}

/** Whether it places something in time, as people do when they tell what happened to them. */
export function tellsWhen(text: string): boolean {
  return timeOfEvent.test(text);
}

/** Whether the speaker tells of something done, as against something planned or wanted. */
export function tellsEvent(text: string): boolean {
  return ownEvent.test(text);
}

/** Whether a sentence is a question, or a request for information. */
export function asks(sentence: string): boolean {
  const text = sentence.trim();
  return /[?？؟]/.test(text.slice(-3)) || opensRequest.test(text);
}

/** Whether a query is about something that the listener said. */
export function refersToReply(query: string): boolean {
  return earlierReply.test(query);
}
