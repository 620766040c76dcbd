import { listOf, stopWords } from './english.js';

// Facts about oneself that get replaced. "Where do I work?" and "I started at Contoso" share no word, so both are
// mapped to a topic. All patterns read text without accents.

interface Topic {
  readonly name: string;
  /** Words of a question about it. */
  readonly asked: RegExp;
  /** Phrases that state it, whatever follows. */
  readonly stated: RegExp;
  /** Phrases that state it only before a name: "I started at Contoso", but not "I started at noon". */
  readonly statedBeforeName?: RegExp;
}

/** Alternatives of whole words, and of Japanese and Chinese, which have no word boundaries. */
function anyOf(words: readonly string[], unspaced?: string): RegExp {
  return new RegExp(String.raw`\b(?:${words.join('|')})\b${unspaced ? `|${unspaced}` : ''}`, 'gi');
}

const adverbs = '(?: (?:now|just|also|still|recently|finally|currently|actually|already|officially)){0,2}';
/** "I" or "we" with an auxiliary, or the start of a sentence that leaves the subject out: "Started at Contoso." */
const i = `(?:(?:i|we)(?:'?m|'?ve|'re|'ll| am| are| have| will)?(?: be| been)?${adverbs} |(?<=^|[,:] )(?:just |finally |now )?)`;
const iAm = `(?:i'?m|i am|we're|we are)${adverbs}`;
const my = '(?:my|our)(?: new| current)?';
const got = `${i}(?:bought|got|leased|picked up|ordered|own|have|switched to|upgraded to)(?: myself)? an?(?: new| used| \\d{4}){0,2}`;
const partner = '(?:wife|husband|partner|girlfriend|boyfriend|fiancee?|spouse)';
const school = '(?:school|university|college|academy)';
const car =
  '(?:car|truck|suv|van|audi|bmw|chevy|chevrolet|fiat|ford|honda|hyundai|jeep|kia|lexus|mazda|mercedes|nissan|peugeot|prius|renault|skoda|subaru|tesla|toyota|volkswagen|volvo|vw)';
const phone = '(?:phone|iphone|pixel|galaxy|android)';

export const topics: readonly Topic[] = [
  {
    name: 'job',
    asked: anyOf(
      [
        'work(?:s|ing|place)?|jobs?|employ(?:er|ed|s)|company|occupation|profession|career|for a living',
        'arbeite[nt]?|arbeitgeber|beruf|firma|trabaj[oa]|empleo|empresa|travaille?|emploi|employeur|metier|trabalh[oa]|emprego',
      ],
      '仕事|勤め|勤務|働い|会社|職場|工作|上班|公司',
    ),
    stated: anyOf(
      [
        `${i}(?:work(?:ing)? as an?|(?:got|was) (?:hired|fired|laid off|promoted)|retired|resigned|(?:quit|left|lost|changed|switched) (?:my )?(?:job|employer|career)s?)`,
        `${i}(?:got|took|landed|accepted|start(?:ed|ing)?|found|have) (?:an?|the|my)(?: new)? (?:job|position|role|offer)`,
        `${my} (?:employer|workplace) is|new (?:job|employer)|${iAm} (?:unemployed|self-employed|freelancing)`,
        'neuen? (?:job|stelle|arbeitgeber)|mein arbeitgeber|habe gekundigt|arbeite(?: ich)?(?: jetzt)? als',
        'nuevo (?:trabajo|empleo)|trabajo como|me (?:contrataron|despidieron)',
        'nouve(?:au|l) (?:travail|emploi|poste|boulot)|mon employeur|ete embauchee?|travaille comme',
        'novo (?:emprego|trabalho)|trabalho como|fui (?:contratad|demitid)[oa]',
      ],
      '転職|入社|就職|勤めて|で働いて|で働き始|入职|跳槽|换了?工作|新工作|我[^，。]{0,3}在[^，。]{1,20}(?:工作|上班)',
    ),
    statedBeforeName: anyOf([
      `${i}(?:work(?:ing)?(?: now)? (?:at|for)|(?:start(?:ed|ing)?|began) (?:at|work(?:ing)? (?:at|for|with))|join(?:ed|ing)|employed (?:at|by)|signed with|left|quit)`,
      `first (?:day|week) at|my job at|${iAm} an? [a-z]{3,20}(?: [a-z]{3,20})? at|i'?m now (?:at|with)`,
      '(?:arbeite|fange)(?: ich)?(?: jetzt| nun| seit [a-z]{3,12})? (?:bei|fur)|(?:habe|hab) (?:[a-z]{3,12} )?bei(?= .{1,40} angefangen)|bin (?:jetzt bei|zu(?= .{1,40} gewechselt))',
      '(?:trabajo|empece(?: a trabajar)?|he empezado(?: a trabajar)?|comence(?: a trabajar)?) (?:en|para)',
      "(?:travaille(?: maintenant)?|commence(?: a travailler)?) (?:chez|pour)|j'ai rejoint",
      '(?:trabalho|comecei(?: a trabalhar)?|entrei) (?:n[ao]|em|para)',
    ]),
  },
  {
    name: 'home',
    asked: anyOf(
      [
        'lives?|(?<!for a )living|home|(?<!mail )address|city|town|based|reside',
        'wohn(?:e|t|en|ort)|adresse|viv[oe]|vivimos|direccion|ciudad|habite|ville|mor[oa]|endereco|cidade',
      ],
      '住',
    ),
    stated: anyOf(
      [
        `${my}(?: home)? address is|${i}(?:moved house|relocated|moved (?:in)?to (?:an?|my|our) new (?:house|flat|apartment|place))`,
        'umgezogen|meine(?: neue)? adresse|me (?:he mudado|mude|mudei)|nos mudamos|mi(?: nueva)? direccion',
        '(?:ai|avons) demenage|(?:mon|ma nouvelle) adresse|meu(?: novo)? endereco',
      ],
      'に住んで|引っ越し|引越し|我[^，。]{0,3}住在|搬到|搬家|搬去',
    ),
    statedBeforeName: anyOf([
      `${i}(?:liv(?:e|ing)(?: now)? (?:in|at|on|near)|mov(?:ed|ing)(?: back| from [a-z ]{2,30})? to|based in|settled in|bought an? (?:house|flat|apartment) in)`,
      `${my} (?:home|house|flat|apartment|place)(?: is)?(?: now)? in`,
      '(?:wohne|wohnen|lebe)(?: ich| wir)?(?: jetzt| nun)? in|(?:bin|sind) nach(?= .{1,40} gezogen)',
      "(?:vivo|vivimos) e[nm]|(?:j'habite|je vis)(?: maintenant)? (?:a|en|au)|(?:moro|moramos) (?:em|n[ao])|mudei para",
    ]),
  },
  {
    name: 'name',
    asked: anyOf(
      [
        '(?:my|mein) (?:[a-z]{3,8} )?name|surname|call me|who am i|am i called|heisse|me llamo|mi nombre|m.appelle|mon nom|meu nome|me chamo',
      ],
      '名前|名字|我叫',
    ),
    stated: anyOf(
      [
        `${my}(?: last| first| full)? name(?: is|'s)|changed my(?: last| first)? name|i(?: now)? go by`,
        "ich heisse|mein name ist|me llamo|mi nombre es|je m'appelle|mon nom est|me chamo|meu nome e",
      ],
      '私の名前は|と申します|と呼んで|我叫|我的名字|改名|叫我',
    ),
    statedBeforeName: anyOf(['call me|nenn mich|llamame|appelle-moi|me chame de']),
  },
  {
    name: 'partner',
    asked: anyOf(
      [
        `${partner}|married|dating|single|relationship|engaged`,
        'verheiratet|ehefrau|ehemann|partnerin|freundin|pareja|novi[oa]|espos[oa]|marido|casad[oa]|mari|femme|copine?|copain|namorad[oa]',
      ],
      '彼氏|彼女|結婚|妻|男朋友|女朋友|结婚|老公|老婆',
    ),
    stated: anyOf(
      [
        `${i}(?:got (?:married|engaged|divorced)|broke up|split up|divorced)|${iAm} (?:married|engaged|single|divorced)`,
        `new ${partner}|my ${partner}'s name`,
        'habe[n]? (?:[a-z]{3,20} )?geheiratet|(?:uns|mich)(?: von [a-z]{2,20})? getrennt|me (?:case|divorcie|casei|separei)|rompi con|me suis mariee?|avons rompu',
      ],
      '結婚しました|離婚|と別れ|付き合って|结婚了|离婚|分手',
    ),
    statedBeforeName: anyOf([
      `my ${partner}(?: is(?: called| named)?)?|${i}(?:(?:started )?(?:dating|seeing)|married|going out with)`,
      'meine? (?:frau|mann|freund|freundin|partner|partnerin) (?:heisst|ist)|mi (?:pareja|novi[oa]|espos[oa]|marido) (?:es|se llama)|salgo con',
      "(?:mon mari|ma femme|mon copain|ma copine) s'appelle|je sors avec|(?:meu|minha) (?:namorad[oa]|espos[oa]|marido) (?:e|se chama)",
    ]),
  },
  {
    name: 'school',
    asked: anyOf(
      [
        `${school}|study|studying|major|enrolled|schule|uni|studiere|escuela|universidad|estudi?o|ecole|universite|etudie|escola|faculdade`,
      ],
      '学校|大学',
    ),
    stated: anyOf(
      [
        `${i}(?:go to|attend|got into|start(?:ed|ing)? at|changed|switched) (?:[a-z]{1,20} ){0,3}${school}s?`,
        `${iAm} (?:a student at|majoring in)|(?:changed|switched) my major|my major is|studiere|j'etudie`,
      ],
      'に通って|入学|転校|编入|转学|考上|我[^，。]{0,3}在[^，。]{1,20}(?:上学|读书)',
    ),
    statedBeforeName: anyOf([
      `${i}(?:study(?:ing)?(?: [a-z]{3,20}){0,2} at|enroll?ed (?:at|in)|transferr(?:ed|ing) to|got into|(?:got|was) accepted (?:to|at|into))`,
      'estudio en(?: la)?|estudo n[ao]',
    ]),
  },
  {
    name: 'car',
    asked: anyOf(
      ['cars?|drive|driving|vehicle|auto|wagen|fahre|coche|carro|conduzco|voiture|conduis|dirijo'],
      '車|车',
    ),
    stated: anyOf(
      [
        `${got} ${car}|${i}(?:drive|driving) an?|${my} car is an?|new car|${i}(?:sold|traded(?: in)?|replaced|swapped) (?:my|the|our)(?: old)? ${car}`,
        'fahre(?: ich)?(?: jetzt)? einen|neues auto|conduzco un|(?:coche|carro) nuevo|je conduis une?|nouvelle voiture|dirijo um|carro novo',
        `(?:compre un|comprei um|achete une?|mir einen) ${car}`,
      ],
      '車を買|に乗って(?:い|る)|新车|换了?车',
    ),
  },
  {
    name: 'phone',
    asked: anyOf(
      [
        'phone|my number|mobile|cell|reach me|handy|(?:telefon|handy)?nummer|telefon[oe]?|movil|celular|mi numero|telephone|mon numero|meu numero',
      ],
      '電話|携帯|电话|手机',
    ),
    stated: anyOf(
      [
        `${my}(?: phone| mobile| cell){0,2} number(?: is|'s| has changed| changed)|new (?:phone|number)|changed my(?: phone)? number|(?:reach|call|text) me (?:at|on)(?= [+(]?\\d{3}| \\+)`,
        `${got} ${phone}|my phone is an?`,
        'meine(?: neue)? (?:telefon|handy)?nummer|neues handy|mi(?: nuevo)? (?:numero|telefono) es|mon(?: nouveau)? numero|meu(?: novo)? (?:numero|telefone) e',
      ],
      '電話番号は|機種変|我的新?(?:电话|手机号)|换了?手机',
    ),
  },
  {
    name: 'e-mail',
    asked: anyOf(['e-?mail|correo|courriel'], 'メール|邮箱'),
    stated: anyOf(
      [
        `${my} e-?mail(?: address)? is|new e-?mail address|(?:e-?mail|write to|reach) me at(?= \\S{1,64}@)`,
        'meine(?: neue)? e-?mail|mi(?: nuevo)? correo es|mon(?: nouvel)? (?:e-?mail|courriel) est|meu(?: novo)? e-?mail e',
      ],
      'メールアドレスは|我的新?邮箱',
    ),
  },
];

/** What follows "I started at" or "I joined" when it is not a name, though it may have a capital. */
const notNames = new Set(
  listOf(`
    home night noon midnight dawn lunch work hours today yesterday tomorrow early late later back one two three
    four five six seven eight nine ten eleven twelve monday tuesday wednesday thursday friday saturday sunday`),
);
const nextWord = /^,? (the )?([\p{L}\p{N}]+)/u;
const streetAddress = /^ \d+ \p{Lu}\p{Ll}+ \p{Lu}/u;
const nameOrNumber = /\s\p{Lu}[\p{L}&]|\d|@|[\p{sc=Han}\p{sc=Katakana}]/u;
const valueReachChars = 60;

/** `withValue` is "I work at Contoso", and `bare` is "I quit my job". */
export type Statement = 'withValue' | 'bare';

function startsWithName(text: string): Statement | undefined {
  const [, article, word = ''] = nextWord.exec(text) ?? [];
  const lower = word.toLowerCase();
  if (word === '' || notNames.has(lower) || stopWords.has(lower)) return undefined;
  if (/^\p{Lu}/u.test(word) || streetAddress.test(text)) return 'withValue';
  return article || /^\d/.test(word) ? undefined : 'bare';
}

/** How a sentence that is no question states the topic, if it does. */
export function statementOf({ stated, statedBeforeName }: Topic, written: string): Statement | undefined {
  const sentence = written.trim().replaceAll('’', "'").replaceAll('ß', 'ss');
  // Only from someone who types no capitals can a word in lower case be a name.
  const hasNoCapitals = sentence === sentence.toLowerCase();
  let found: Statement | undefined;
  for (const { index, 0: phrase } of sentence.matchAll(stated)) {
    if (nameOrNumber.test(sentence.slice(index, index + phrase.length + valueReachChars))) return 'withValue';
    found = 'bare';
  }
  for (const { index, 0: phrase } of statedBeforeName ? sentence.matchAll(statedBeforeName) : []) {
    const end = index + phrase.length;
    const statement = startsWithName(sentence.slice(end, end + valueReachChars));
    if (statement === 'withValue') return statement;
    if (statement && hasNoCapitals) found = statement;
  }
  return found;
}

/** The positions in `topics` of those that a question is about. */
export function topicsAskedIn(question: string): number[] {
  const text = question.replaceAll('ß', 'ss');
  return topics.flatMap(({ asked }, index) => (text.search(asked) < 0 ? [] : index));
}
