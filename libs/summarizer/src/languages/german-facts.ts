import { type Facts, nextWords } from './facts.js';
import { diets } from './german.js';
import { cues } from './language.js';

const count = String.raw`(?:\d+|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn)`;
const people =
  '(?:sohn|söhne|tochter|kind(?:er)?|frau|mann|partner(?:in)?|freund(?:in)?|bruder|schwestern?|mutter|vater|eltern|baby|enkel\\w*|hunde?|hündin|katzen?|kater)';
const kin = `(?:mein|unser)\\w{0,2} ${people}`;
const trades =
  '(?:krankenschwester|(?:\\w*pfleger|\\w*arzt|\\w*lehrer|\\w*ingenieur|\\w*anwalt|student|\\w*entwickler|programmierer|designer|koch|architekt|buchhalter|autor|\\w+iker|\\w{3,}ist)(?:in)?)';
const often = String.raw`(?:jede[ns]? (?:tag|woche|monat|morgen|abend|wochenende|\w+tag)|\w+mal (?:pro|die|in der|im|am) \w+|täglich|wöchentlich|regelmäßig|\w+tags)`;
const now = '(?:jetzt |nun |inzwischen |seit \\S+ (?:\\S+ )?)?';
/** A verb in the first person stands before or after its subject. */
const iDo = (verbs: string): string =>
  `(?:ich (?:${verbs})|(?:${verbs}) ich|(?<=\\bich .{1,80})und (?:${verbs}))`;

export const germanFacts: Facts = {
  joints: '(?:und|aber|denn)(?= (?:ich|wir|meine?) )',
  frameWords: 'mag liebe hasse gern gerne aufgehört verkauft eigentlich inzwischen neue neuen',
  numberWords: 'zwei|drei|vier|funf|sechs|sieben|acht|neun|zehn',
  cues: {
    name: cues`(?:ich heiße|mein name ist) ${nextWords}`,
    nickname: cues`^nenne? mich ${nextWords}`,
    residence: cues`(?:${iDo('wohne|lebe')}|wir (?:wohnen|leben)) ${now}in (?!eine[mr])${nextWords}|(?:bin|sind) … nach (\S+(?: \S+)?) (?:um)?gezogen`,
    employer: cues`${iDo('arbeite')} ${now}(?:als \S+ )?(?:bei|für) ${nextWords}|habe … bei (\S+) angefangen|ich habe (?:gekündigt|einen neuen job|eine neue stelle)`,
    occupation: cues`${iDo('bin')} ${now}(?:eine? )?(${trades})|${iDo('arbeite')} ${now}als ${nextWords}`,
    age: cues`${iDo('bin')} ${now}(\d\d?)(?: jahre alt|(?=[.,!]?$))`,
    maritalStatus: cues`${iDo('bin')} ${now}(verheiratet|ledig|single|geschieden|verlobt|verwitwet)`,
    replyLanguage: cues`(?:antworte|schreib|sprich)\w* … auf (englisch|deutsch|französisch|spanisch|portugiesisch|italienisch|japanisch|chinesisch)`,
    namedAttribute: cues`meine? (lieblings\w+|adresse|e-?mail\S*|telefonnummer|geburtstag|\w+größe) ist ${nextWords}`,
    health: cues`(?:${iDo('bin|habe|leide')}|${kin} (?:ist|hat)) … (?:\w*allergi\w+|\w*unverträglich\w*|\w*intoleran\w+|zöliakie|diabet\w+|asthma|schwanger)|meine[rn]? \w*allergie`,
    ownDiet: cues`(?:${iDo('bin|lebe|esse|ernähre')}|wir sind) (?:mich |jetzt |keine? |nicht mehr ){0,2}(${diets})`,
    standingWish: cues`^(?:antworte|schreib|sprich|nenn|duz|siez|empfiehl)\w* … (?:immer|stets|nie|niemals|ab jetzt)|(?:ab jetzt|ab sofort|von nun an|immer) (?:bitte )?… (?:antworte|duze)\w*`,
    toRemember: cues`^(?:merk dir|denk daran),? (?:dass )?(?:ich|meine?)`,
    identity: cues`${iDo('komme aus|stamme|spreche|studiere|wohne|lebe|arbeite (?:in|im|von|nicht mehr)')}|ich bin (?:… (?:geboren|aufgewachsen)|mutter|vater|rentner\w*|linkshänder\w*)`,
    household: cues`(?:${iDo('habe')}|wir haben) ${now}(?:eine?n?|${count}) (?:\w+ )?${people}|${kin} (?:\S+ )?(?:heißt|heißen|ist (?:\d+|eine?|gestorben|${trades})|wohnt|lebt|arbeitet|studiert)`,
    taste: cues`ich (?:hasse|bevorzuge) \w+`,
    passingFeeling: [],
    plainTaste: [],
    fondness: cues`ich (?:mag|liebe) (?!es\b|das\b|dich)\w+|ich (?!hätte|würde|möchte)\w+ (?:\S+ ){0,2}?gerne?|meine? (?:lieblings\w+|hobbys?)`,
    routine: cues`ich … ${often}|${often} \w+e ich|${iDo('spiele|rauche|sammle')}|ich habe … aufgehört|ich \w+ … (?:nicht|kein\w* \w+) mehr|ich (?:esse|trinke) (?:jetzt|wieder)`,
    possession: cues`(?:ich (?:habe|besitze)|wir haben) (?:mir )?(?:eine?n?|meine?n?|${count}) (?:\w+ )?(?:autos?|haus|wohnung|motorrad|fahrrad|garten|klavier|gitarre|firma)|ich (?:fahre|besitze) eine?n?`,
    lifeEvent: cues`ich (?:habe|bin) … (?:geheiratet|umgezogen|promoviert|in rente)|ich heirate|ich ziehe … um`,
    deed: cues`(?:${iDo('habe|bin')}|wir (?:haben|sind)) (?:\S+ ){0,8}?(?!gedacht|gehört|gefragt|gegen)(?:\w*ge\w{2,}(?:t|en)|besucht|verkauft)|${iDo('war')}`,
    occasion: cues`\w*reise|urlaub|hochzeit|\w*kurs|konzert|marathon|neue[ns]?`,
    belonging: [],
    speaker: cues`ich|mich|mir|mein\w*|wir|unser\w*`,
    ofRelative: cues`^${kin}`,
    secondVerb: cues`und (?:bin|habe|\w+e)|mit meine\w`,
    wish: cues`${iDo('möchte|will|suche|brauche|würde|überlege|plane|werde')}`,
    asksListener: cues`(?:kannst|könntest|hast) du|(?:können|könnten) sie|^^(?:sag|gib|hilf) mir`,
    aboutChat: cues`deine?n? (?:antwort|idee|vorschlag)|diese[nr]? (?:idee|option|vorschlag)|diesmal|vorerst|danke|mag (?:das|es)(?=[.!]?$)`,
    unreal: cues`^^(?:und |aber )?(?:wenn|falls|ob)|als ob|wäre|hätte|sagte?|schrieb|wie sagt man`,
    fiction: cues`^^(?:stell dir vor|angenommen|nehmen wir an|sagen wir|tu so)|meine figur`,
    handsOver: cues`^^(?:bitte )?(?:übersetze?|korrigiere?|fasse|überarbeite)|folgende[nr]? (?:text|e-?mail|brief|nachricht)|schrieb(?=:)`,
    pointsAtText: cues`dies\w*|folgende\w*|übersetze?`,
    salutation: cues`^^(?:sehr geehrte[r]?|lieber? \w+(?=,$))`,
    aside: cues`^^(?:übrigens|hallo|ach ja|also|danke)[,.!: ]*$`,
    resumes: cues`^^(?:übrigens)`,
    premise: cues`^^(?:da|weil|denn|aber) (?:ich|wir|meine?)`,
    givesReason: cues`^^(?:da|weil|denn)`,
    reminds: cues`weißt du noch`,
    relativeClause: cues`^^(?:was|wo) (?:ich|mich|mir)`,
    contrast: cues`^^aber`,
    dangling: cues`^^ich habe (?:es|ihn|sie|das) (?:\w+ )?ge\w+`,
    when: cues`gestern|heute|neulich|vor \w+ (?:tagen|wochen|monaten|jahren)|letzte[nms]? \w+|(?:19|20)\d\d|januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember`,
    longAgo: cues`vor \w+ jahren|früher|damals|als kind|(?<!seit )(?:19|20)\d\d`,
    quantity: [count],
    negation: cues`nicht(?! nur)|nie|kein\w*|hasse|meide`,
    ended: cues`(?:nicht|kein\w* \w+) mehr|aufgehört|verkauft|gekündigt|gestorben|^^(?:und )?nicht (?:gegen|in|bei)`,
    changed: cues`jetzt|nun|inzwischen|eigentlich|wieder|(?:um)?gezogen|gewechselt|neuen job`,
    added: cues`auch|außerdem|noch eine?n?`,
    tally: cues`meine? \w+ (?:ist|hat|beträgt|kostet) ${count}|ich habe (?:schon|bisher|bereits) ${count}`,
    ownHabit: cues`normalerweise|meistens`,
    pronoun: cues`es|ihn|sie|das|dort`,
    takesForGranted: cues`meine[rn]? \w*allergie`,
    inRole: cues`^^als`,
  },
};
