import { type Facts, nextWords } from './facts.js';
import { diets } from './french.js';
import { cues } from './language.js';

const count = String.raw`(?:\d+|deux|trois|quatre|cinq|six|sept|huit|neuf|dix)`;
const people =
  '(?:fils|fille|enfant|femme|mari|épouse?|compagne|compagnon|copine|copain|frère|s(?:oe|œ)ur|mère|père|parent|bébé|chien(?:ne)?|chat(?:te)?)s?';
const kin = `(?:mon|ma|mes|notre|nos) ${people}`;
const trades =
  '(?:infirmi(?:er|ère)|médecin|professeure?|prof|enseignante?|ingénieure?|avocate?|étudiante?|développeu(?:r|se)|designer|cuisini(?:er|ère)|architecte|comptable|écrivaine?|\\w{3,}iste|\\w+ologue|\\w+icien(?:ne)?)';
const often = String.raw`(?:tou(?:te)?s les \w+|chaque (?:jour|semaine|mois|matin|soir)|\w+ fois par \w+|le (?:week-end|samedi|dimanche))`;

export const frenchFacts: Facts = {
  joints: "(?:et|mais|car|parce que|puisque|donc)(?= (?:je |j['’]|mon |ma |mes |nous ))",
  frameWords: 'aime adore déteste préfère arrêté vendu désormais nouveau nouvelle habitude',
  numberWords: 'deux|trois|quatre|cinq|six|sept|huit|neuf|dix',
  cues: {
    name: cues`(?:je m appelle|mon (?:pré)?nom est) ${nextWords}`,
    nickname: cues`^appel(?:le|ez)-moi (?!(?:demain|plus|quand|à|au)\b)${nextWords}`,
    residence: cues`(?:(?:j habite|je vis|nous (?:habitons|vivons)) (?:maintenant |désormais )?(?:à|en|aux?)|(?:j ai|nous avons|je viens de) (?:dé|em)ménag(?:é|er) (?:à|en|aux?)) ${nextWords}`,
    employer: cues`(?:je travaille|j ai commencé(?: à travailler)?) (?:maintenant |désormais )?(?:chez|pour) (?!moi)${nextWords}|j ai (?:démissionné|(?:quitté|perdu) mon (?:travail|emploi|poste)|un nouve(?:au|l) (?:travail|emploi|poste))`,
    occupation: cues`je suis (?:maintenant |une? )?(${trades})|je travaille (?:comme|en tant qu\w*) ${nextWords}`,
    age: cues`j ai (?:maintenant |eu )?(\d\d?) ans(?! d )`,
    maritalStatus: cues`je suis (?:maintenant )?(marié|célibataire|divorcé|veuf|veuve|fiancé)e?`,
    replyLanguage: cues`(?:répond|parle|écri)\w*(?:-moi)? … en (anglais|français|allemand|espagnol|portugais|italien|japonais|chinois)`,
    namedAttribute: cues`(?:mon|ma) (\w+ (?:préférée?|favorite?)|adresse|e-?mail|numéro|anniversaire|pointure),? (?:c )?est ${nextWords}`,
    health: cues`(?:je (?:ne )?(?:suis|souffre)|j ai|nous sommes|${kin} (?:est|sont|a)) (?:\S+ ){0,2}?(?:allergi\w+|intoléran\w+|c(?:oe|œ)liaque|diabét\w+|asthm\w+|enceinte)|mon (?:allergie|diabète|asthme)`,
    ownDiet: cues`(?:je (?:ne )?suis|nous sommes) (?:plus |pas |devenue? |maintenant )?(${diets})`,
    standingWish: cues`^(?:répond|parle|écri|appel|tutoie|vouvo)\w*(?:-moi)? … (?:toujours|désormais|dorénavant)|(?:désormais|dorénavant|à partir de maintenant),? (?:répond|parle|écri|appel|tutoie)\w*|^ne me (?:\w+ )jamais`,
    toRemember: cues`^(?:retiens|souviens-toi) que (?:je|j|mon|ma|mes)`,
    identity: cues`je (?:viens d(?:e|u)?(?! \w+(?:er|ir|re)\b)|suis (?:née?|originaire|mère|père|maman|papa|gauch\w+|retraitée?)|parle (?!d)\w+|vis|travaille (?:dans|à|de))|j (?:ai grandi|étudie|habite)|je (?:n habite|ne vis|ne travaille) plus`,
    household: cues`(?:j ai|nous avons) (?:une?|${count}) ${people}|${kin} (?:\S+ )?(?:s appellen?t?|a \d+|habite|vit|travaille|étudie|est (?:une?|morte?|née?|${trades}))`,
    taste: cues`je (?:préfère|déteste) \w+`,
    passingFeeling: [],
    plainTaste: [],
    fondness: cues`j (?:aime|adore) (?!ça|cette|ce\b|ton|ta\b)\w+`,
    routine: cues`(?:je|j) … ${often}|${often},? (?:je|j)|je (?:joue (?:au|du|de)|pratique|fume|fais d[ue])|j ai arrêté|je (?:ne|n) \w+ plus|je (?:mange|bois) … maintenant`,
    possession: cues`(?:j ai(?: acheté| vendu)?|nous avons|je possède) (?:une?|ma|mon|${count}) (?:voiture|maison|appartement|moto|vélo|jardin|piano|guitare|entreprise)s?|je (?:conduis|possède) une?`,
    lifeEvent: cues`je me (?:suis (?:mariée?|fiancée?)|marie)|j ai (?:déménagé|divorcé|accouché|obtenu mon)|je déménage`,
    deed: cues`(?:j ai|nous avons|je suis|nous sommes) (?:déjà )?(?!pensé|besoin|une|envie|désolé)(?:\w{3,}(?:é|ée|és|u|i)|fait|pris|lu|vu)`,
    occasion: cues`voyage|vacances|mariage|cours|concert|marathon|nouve\w+`,
    belonging: [],
    speaker: cues`je|j|me|m|mon|ma|mes|nous`,
    ofRelative: cues`^${kin}`,
    secondVerb: cues`et (?:suis|ai|travaille|habite)|avec (?:mon|ma|mes)`,
    wish: cues`je (?:veux|voudrais|cherche|vais|pense|souhaite)|j (?:aimerais|ai besoin|espère)`,
    asksListener: cues`(?:peux|pourrais|as)-tu|(?:pouvez|pourriez|avez)-vous|^^(?:dis|donne|aide)z?-moi`,
    aboutChat: cues`(?:ta|votre) (?:réponse|idée|suggestion)|(?:cette|ton|la \w+) (?:idée|option)|cette fois|pour l instant|merci|(?:aime|adore) (?:bien )?ça`,
    unreal: cues`^^(?:et |mais )?si|comme si|si (?:je|j)|a dit|dit que|comment dit-on`,
    fiction: cues`^^(?:imagine|imaginez|imaginons|supposons|suppose|disons que|fais comme si)|mon personnage`,
    handsOver: cues`^^(?:traduis|corrige|résume|réécris|relis|reformule)\w*|(?:texte|e-?mail|message|lettre) (?:suivante?|ci-dessous)|a écrit(?= ?:)`,
    pointsAtText: cues`ceci|ce|cette|suivante?|ci-dessous|tradui\w+`,
    salutation: cues`^^(?:cher|chère|madame, monsieur)`,
    aside: cues`^^(?:au fait|d ailleurs|bonjour|salut|merci|bon)[,.!: ]*$`,
    resumes: cues`^^(?:au fait)`,
    premise: cues`^^(?:car|parce que|puisque|sachant que|vu que|mais) (?:je|j|mon|ma|mes)`,
    givesReason: cues`^^(?:car|parce que|puisque|sachant que|vu que)`,
    reminds: cues`tu te souviens`,
    relativeClause: cues`^^(?:qui|où) (?!.*\?)\w+`,
    contrast: cues`^^mais`,
    dangling: cues`^^(?:je (?:l|les)|j (?:en|y)) \w+`,
    when: cues`hier|aujourd'hui|il y a \w+ (?:jours|semaines|mois|ans?)|derni(?:er|ère)|en (?:19|20)\d\d|janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre`,
    longAgo: cues`il y a \w+ ans|quand j étais|en (?:19|20)\d\d|autrefois`,
    quantity: [count],
    negation: cues`pas(?! seulement)|jamais|déteste|évite`,
    ended: cues`(?:ne|n) \w+ plus|arrêté|vendu|quitté|est morte?|^^(?:et )?(?:pas|non) (?:aux?|à|en|de)`,
    changed: cues`maintenant|désormais|dorénavant|en fait|déménagé|déménager|changé|devenue?|nouveau travail`,
    added: cues`aussi|également|autre`,
    tally: cues`(?:mon|ma) \w+ (?:est de|a|coûte) ${count}|j ai déjà \w+ ${count}`,
    ownHabit: cues`d habitude|en général|généralement`,
    pronoun: cues`l|y|en|ça|il|elle`,
    takesForGranted: cues`mon (?:allergie|diabète|asthme)`,
    inRole: cues`^^en tant qu\w*`,
  },
};
