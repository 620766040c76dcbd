import { amountIn, cues, figure, type Language, numericDate } from './language.js';

const money = amountIn('euros?|dollars?|francs');
const date = String.raw`(?:janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre|(?:lun|mar|mercre|jeu|vendre|same)dis?|dimanches?|demain|midi|minuit|fin d[eu] \w+|\d+ ?h\d*|${numericDate})`;
export const diets = 'végan\\w*|végéta[rl]ien\\w*|casher|halal|sans (?:gluten|lactose)';
const approval =
  '(?:approbation|autorisation|permission|accord|validation|consentement|feu vert|aval|confirmation)';
const pronouns = '(?:(?:me|m|nous|lui|leur|le|la|les|l|en|y|te|t) ){0,2}';
const verbs =
  '(?:utilise|envoie|envoye|répond|écri|écrive|parle|réserve|achète|déploie|déploye|garde|inclu|demande|confirme|montre|met|fai|vérifie|propose|supprime|ajoute|donne|cite)(?:s|z|ez|tes)?';

export const french: Language = {
  script: 'latin',
  abbreviations: 'mme mlle mm dr pr av bd env cf ex tél janv févr avr juil déc p.ex',
  stopWords: `à ai alors au aucun aucune aussi aux avant avec avoir c ça ce ces cette d dans de des doit doivent donc du elle en es est et être fais fait faut il ils j jamais je l la le les leur m ma maintenant mais me merci mes moi mon n ne non nos notre nous on ou oui par pas peut peux plaît plus plutôt pour qu que qui rien s sa sans se ses si son sont suis sur t te toi toujours tous tout très tu un une vos votre vous y`,
  vagueWords:
    'bonjour bravo chose choses content contente formidable génial heureux heureuse important incroyable magnifique merci parfait salut super vraiment',
  clauseOpeners: 'et|mais|donc|surtout|stp|svp|plaît|au fait|alors',
  spellings: [
    [/\b([cdjlmnst]|qu|jusqu)'/g, '$1 '],
    [/(\d) (?=\d{3}\b)/g, '$1'],
  ],
  fillers: cues`vraiment|très|absolument|totalement|strictement|généralement|du tout`,
  idioms: cues`ne (?:t |vous )inquiét\w+ pas|ne t inquiète pas|pas de (?:souci|problème|quoi)s?|n (?:hésite|abandonne)z? (?:pas|jamais)|ne sais pas|(?:comme|pour) toujours|n (?:ai|avais) jamais|(?:ça|cela) doit être|dois (?:dire|avouer|y aller)`,
  cues: {
    need: cues`
      allergi\w+|intoléran\w+|c(?:oe|œ)liaque|diabét\w+|asthm\w+|épilep\w+|fauteuil roulant|enceinte(?<=(?:suis|est) enceinte)|anticoagulants?|pacemaker|hypertension
      (?:suis|est|sommes|sont|régime|mange|mangeons) … (?:${diets})
      (?:mange|mangeons|bois|boit) (?:pas|jamais|ni|aucun\w*)|(?:peux|peut|pouvons) pas (?:manger|boire|prendre d\w*)
      (?:supporte|tolère|digère)\w* pas … (?:lactose|gluten|lait|arachides?)
      anaphyla\w+|urticaire|(?:me|le|la) rend\w* malade
      contre-indiqu\w+
    `,
    priceLimit: cues`
      (?:budget|limite|plafond) (?:\S+ ){0,6}?${figure}
      (?:maximum|max|au plus|jusqu à|moins de|en dessous de|(?:pas|jamais|rien) … (?:plus de|dépasser|dessus de|delà de)|dépass\w+ (?:pas|jamais)) … ${money}
      ${money},? (?:au |grand )?(?:maximum|max|plus)
      (?:ai|avons|a) que ${money}|dispos\w+ de ${money}
    `,
    approval: cues`
      (?:nécessit\w+|exig\w+|requi\w+|besoin|sans|demand\w+|faut|soumise?s? à) … ${approval}
      ${approval} … (?:requise?|obligatoire|nécessaire)|doi\w+ … (?:approuv\w+|valid[ée]\w*|autoris\w+)|(?:demande|préviens|consulte)z?-moi … (?:avant|d abord)
      tou(?:t|te|tes|s) … pass\w+ par|(?:vois|vérifie|valide)z? avec … avant
      qui (?:valide|approuve|signe|autorise)
    `,
    deadline: cues`
      date (?:limite|butoir)|échéance|dernier délai|au plus tard|deadline|délai (?:\S+ ){0,6}?${date}
      (?:doi\w+|devons|faut|besoin|rend\w+|termin\w+|livr\w+) (?:\S+ ){0,8}?(?:avant|d ici|pour) (?:\S+ ){0,3}?${date}
      ${date},? sans faute|(?:ai|avons|a) jusqu (?:au|à) … ${date}|dernier jour
    `,
    standing: cues`
      ^(?:ne|n) ${pronouns}(?:\w+ )?(?:plus )?jamais
      ^(?:toujours \w+(?:er|ir|re)|jamais d\w*)
      ^(?:${verbs}|\w+ez)(?:-\w+)? … toujours
      (?:doi\w+|devez|faut) (?:toujours|jamais)
      à partir (?:de maintenant|d aujourd'hui)|désormais|dorénavant|en aucun cas|sous aucun prétexte|sans exception
    `,
    prohibition: cues`
      ^(?:ne|n) ${pronouns}(?:\w+ )?(?:surtout )?(?:pas|rien|aucun\w*|plus|que)
      ^(?:évite|évitez|pas d[e ]?|aucune? \w+|personne ne (?:doit|peut))
      (?:doi\w+|devez|faut) (?:surtout )?pas|interdite?s?|interdiction|défense de|pas (?:autoris\w+|permis)|hors de question|(?:merci|prière) de ne|veux pas que
      ^${verbs} … (?:uniquement|seulement)
      ^laissez? … tranquilles?|déconseill\w+|confidentiel\w*
    `,
    limit: cues`(?:au maximum|maximum|au plus|au minimum|pas plus de) ${figure}|${figure} \w+ (?:au )?maximum`,
    manner: cues`^(?:répond|écri|parle)\w*(?:-moi)? … en \w+|^(?:appelle|tutoie|vouvoie|appelez|vouvoyez)-moi|^(?:retiens|souviens-toi|note) qu\w*`,
    obligation: cues`doit|doivent|tu dois|devez|il faut|obligatoires?|impérati\w+|indispensable`,
    restriction: cues`(?:peux|pouvons) pas \w+|je (?:ne|n) \w+ (?:jamais|que)|\w*phobie|peur d\w*|vertige|mal de mer`,
    preference: cues`(?:je|nous|on) préf[ée]r(?:e|ons)|déteste|détestons|j évite|horreur d\w*|aversion|(?:aime|aimons|supporte|apprécie|veux|intéresse|intéressent) pas|pas (?:fan|friand\w*)|me (?:dérange|gêne)\w*`,
    correction: cues`
      (?:plutôt|met\w*|pass\w+|mont\w+|augment\w+|baiss\w+|chang\w+|report\w+|disons|fais\w*|finalement,?|en fait,?|maintenant) (?:\S+ ){0,5}?(?:${money}|(?:à|au) (?:${figure}|${date}))
      correction|oublie\w* (?:ça|ce que)|voulais dire|changé d avis|réflexion faite|nouve\w+ (?:budget|limite|délai)
      (?:pas|plus) (?:besoin )?d\w* ${approval}|(?:peux|pouvez) (?:maintenant|désormais)
    `,
    liking: cues`j (?:aime|adore)|préférée?s?|favorite?s?|préférerais|important pour moi`,
    norm: cues`pas|jamais|rien|personne|toujours|sans|tou(?:t|te|s|tes)|chaque|limite|plafond|maximum|budget|avant|jusqu|hors|rest\w+|exclue?s?|nécessit\w+`,
    advice: cues`^(?:assure-toi|assurez-vous|veille\w* à|pense\w* à)|devrai(?:t|ent)|(?<!je )ne \w+ jamais`,
    condition: cues`uniquement|seulement|aucun\w*|ne (?:peut|peuvent)`,
    selfDescription: cues`^(?:je suis (?:un|une)|j habite|je travaille|je vis)`,
    revision: cues`(?:ne|n) \w+ plus|au lieu d\w*|à la place|finalement|sauf|(?:est|sont) maintenant`,
    emphasis: cues`important|strictement|absolument|grave|sévère|ferme|surtout|à cause`,
    passing: cues`pour (?:l instant|le moment)|cette fois|aujourd'hui|peut-être|parfois`,
    hearsay: cues`quand j étais|(?:il|elle) a dit|supposons|autrefois`,
    story: cues`^^(?:c|ça|cela|elle|oui|non|si|merci)|étai[st]|avai[st]|hier|(?:ai|a|avons|ont) (?:pas |jamais )?(?:\w{3,}[eu]|été|fait|pris)|(?:pense|crois|espère|comprends|voudrais|aimerais)`,
    self: cues`je|j|me|m|mon|ma|mes|nous sommes`,
    habit: cues`d habitude`,
    secondThought: cues`^^(?:en fait|pardon|attends|finalement|plutôt)`,
    retraction: cues`^^oubliez? (?:ça|cela)(?=[.!]?$)`,
    smallTalk: cues`mdr|haha\w*|merci(?! de)|salut|coucou|génial|super|félicitations|bonne chance|incroyable`,
    question: cues`^^(?:est-ce|qu est-ce|pourquoi|comment|quand|où|qui|quel\w*|combien|\w+-(?:tu|vous|je|il|on))`,
    request: cues`(?:peux-tu|pouvez-vous|pourrais-tu) (?:ne|éviter|arrêter|toujours)`,
    rolePlay: cues`(?:agis\w*|comporte-toi) (?:comme|en tant)|^^(?:tu es|vous êtes) (?:un|une)|fais semblant|rôle d\w*`,
    task: cues`^^(?:traduis|crée|explique|analyse|résume|rédige|écris une?)|suivante?s?|ci-dessous`,
    ruleList: cues`règles?|consignes|contraintes|exigences|conditions|retenir`,
    command: [`^^${verbs}`],
    followUp: cues`^^(?:c est (?:ferme|définitif|important|non négociable)|(?:cela|ça) (?:inclut|vaut)|même pas|à moins|sauf|sinon)`,
    event: cues`hier|(?:semaine|mois|an|année) (?:derni|prochain)\w*|il y a \w+ (?:jours|semaines|mois|ans)`,
    listener: cues`tu|toi|ton|ta|tes|vous|votre`,
    pointsBack: cues`^^(?:ça|cela|c'est|c'était|elle|ils|elles|celui|celle)`,
    bareReply: cues`^^(?:oui|non|ok|d'accord|exact|(?:l')?option \w+|(?:le|la) (?:premier|première|deuxième|troisième|dernier|dernière)|les deux)`,
    decision: cues`décidé|convenu|choisi|on (?:prend|part sur)|je prends|réservée?|confirmée?|annulée?`,
    introduces: cues`un|une`,
    selfCorrection: cues`je voulais dire|^correction|je me suis trompée?`,
    habitual: cues`d'habitude|en général|généralement`,
    acknowledges: cues`^^(?:compris|entendu|(?:bien|c'est) noté|noté|d'accord|ok|très bien|bien sûr)|j'en (?:prends note|tiendrai compte)`,
    job: cues`je travaille (?:maintenant )?(?:chez|pour|comme)|nouve(?:au|l) (?:travail|emploi|poste)|j'ai commencé chez|j'ai démissionné`,
    home: cues`(?:j'habite|je vis|nous habitons) (?:maintenant )?(?:à|en|au)|(?:ai|avons) déménagé`,
    money: [money],
    date: [date],
    tongue: cues`anglais|français|allemand|espagnol`,
    diet: cues`${diets}|mange|viande|poisson|régime`,
  },
};
