import { amountIn, cues, figure, type Language, numericDate } from './language.js';

const money = amountIn('euros?|dollar|franken');
const date = String.raw`(?:januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember|(?:mon|diens|donners|frei|sams|sonn)tag\w*|mittwochs?|morgen|mitternacht|\w+ende|ende \w+|\d+ uhr|${numericDate})`;
export const diets = 'vegan\\w*|vegetari\\w+|koscher|halal|\\w*(?:gluten|laktose|nuss)frei\\w*';
const approval =
  '\\w*(?:freigabe|genehmigung|zustimmung|erlaubnis|einwilligung|(?:rück|ab)sprache|einverständnis)\\w*';
const never = '(?:nie|niemals|immer|stets)';
const verbs =
  '(?:verwende|benutze|nutze|schick|sende|lösch|antworte|schreib|buche|gib|mach|ruf|nimm|sprich|frag|änder|teile|kauf|bestell|empfiehl|schlag|zeig|speicher|erwähne|kontaktier|deploy|nenn|prüf|halt|führ|plan|leg|setz|fass|rühr|veröffentlich)(?:e|t|n|en)?';

export const german: Language = {
  script: 'latin',
  abbreviations:
    'dr prof hr fr nr str bzw ca evtl ggf inkl zzgl vgl bspw mind max tel okt dez z.b d.h u.a mio mrd',
  stopWords: `aber alle alles als also am an auch auf aus bei bin bis bitte da dann darf das dass dem den der des die doch du dürfen ein eine einem einen einer er es für gegen habe haben hat ich ihr im immer in ist ja jetzt kann kein keine keinen lieber mach machen mal mehr mein meine meinen mich mir mit muss müssen nach nein nicht nichts nie niemals noch nur ob oder ohne schon sehr sein sich sie sind so soll über um und uns unser unsere unter vom von vor war was wenn werden wie wir wird zu zum zur`,
  vagueWords:
    'danke fantastisch freude freut gefühl genau gerne glücklich großartig hallo klar klasse leider natürlich prima schön super toll wichtig wirklich wunderbar',
  clauseOpeners: 'und|aber|also|bitte|übrigens|ok',
  spellings: [[/(?<![aeq])([aou])e(?=[a-z])/g, '$1']],
  fillers: cues`wirklich|eigentlich|übrigens|einfach|leider|absolut|generell|grundsätzlich|sehr|total|überhaupt|gar`,
  idioms: cues`keine? (?:sorge|problem|ahnung|ursache|angst|stress|wunder)|(?:noch|schon|wie|für) (?:nie|immer)|immer (?:noch|wieder)|nie aufgeben|gib (?:nie|niemals|nicht) auf|muss (?:\w+ )?(?:sagen|zugeben|los)|muss (?:\w+ )?(?:toll|schön|schwer) (?:gewesen )?sein`,
  cues: {
    need: cues`
      \w*allergi\w+|\w*unverträglich\w*|\w*intoleran\w+|zöliakie|diabet\w+|asthma|epilep\w+|rollstuhl\w*|schwanger|blutverdünner|herzschrittmacher|bluthochdruck
      (?:bin|ist|sind|esse|essen|lebe|ernähre) … (?:${diets})
      (?:esse|isst|essen|trinke|trinkt|vertrage|verträgt) (?:ich )?(?:kein\w*|nie|\w+ nicht)|(?:darf|kann) … kein\w* … (?:essen|trinken|nehmen)
      atemnot|anaphyla\w+|bekomm\w* … (?:ausschlag|quaddeln)|reagier\w+ … auf
    `,
    priceLimit: cues`
      \w*(?:budget|limit|obergrenze|höchstpreis) (?:\S+ ){0,6}?${figure}
      (?:höchstens|maximal|max\.?|bis zu|unter|(?:nicht|nie|nichts|kein\w*) … (?:mehr als|über|teurer als)) … ${money}
      mehr als ${money} … nicht|${money} … (?:nicht über\w+|maximal|höchstens|\w*grenze|limit)
      (?:habe?|haben) (?:\S+ ){0,2}?nur ${money}|${money} (?:\S+ ){0,2}?(?:zur verfügung|das (?:maximum|höchste)|schluss)
    `,
    approval: cues`
      (?:brauch\w+|benötig\w+|erforder\w+|bedarf|ohne|nur (?:mit|nach)|erst nach) … ${approval}
      ${approval} … (?:nötig|erforderlich|notwendig|einholen|pflicht)|(?:muss|müssen) (?:\S+ ){0,7}?(?:genehmig\w+|freigegeben|freigeben|zustimmen)
      frag\w* … (?:vorher|zuerst|bevor)
      (?:gibt|geben) (?:\S+ ){0,5}?frei|(?:abgesegnet|absegnen|abnicken|gegenzeichnen|abzeichnen)|ohne mein (?:ok|okay|go)|mit mir (?:ab\w*|klären)
      (?:unterschreibt|genehmigt|entscheidet) nur|vor jede\w … bescheid
    `,
    deadline: cues`
      \w*frist|deadline|abgabe(?:termin)?|stichtag|spätestens|fällig
      (?:muss|müssen|soll|sollen|brauche|brauchen) (?:\S+ ){0,7}?(?:bis|vor) … ${date}|(?:bis|vor) … ${date} (?:\S+ ){0,5}?(?:fertig|muss|müssen|abgeben|erledig\w+|einreichen)
    `,
    standing: cues`
      ^${never} \w+
      ^${verbs} (?:\S+ ){0,6}?${never}
      ^(?!ich|wir|er|es|das|der|die|sie|man|du)\w+ (?:sie |bitte |mir |mich )?niemals
      (?:darf|darfst|dürfen|soll|sollst|sollen|muss|musst|müssen|bitte) (?:\S+ ){0,6}?${never}
      ab (?:jetzt|sofort|heute)|von (?:nun|jetzt) an|(?:zu)?künftig|auf (?:gar )?keinen fall|unter keinen umständen|keinesfalls|ausnahmslos|ohne ausnahme
    `,
    prohibition: cues`
      (?:darf|darfst|dürfen|sollst|bitte) (?:\S+ ){0,6}?(?:nicht|nichts|kein\w*|nur)
      ^${verbs} (?:\S+ ){0,5}?(?:nicht|nichts|kein\w*|nur|ausschließlich)
      ^(?:kein\w* \w+|nicht (?:\S+ ){0,4}?\w+en$|vermeide\w*|niemand darf)
      verboten|untersagt|tabu|nicht (?:erlaubt|gestattet|zulässig)
      (?:finger|hände) weg|nicht in ?frage|^unterlass\w*
      ^lass\w* … in ruhe|vertraulich
    `,
    limit: cues`(?:höchstens|maximal|mindestens|nicht (?:mehr|länger|weniger) als) ${figure}`,
    manner: cues`^(?:antworte|schreib|sprich)\w* … (?:auf \w+|kurz|knapp)|^(?:nenn|duz|siez)\w* (?:sie )?mich|^(?:merk dir|denk daran|beachte)`,
    obligation: cues`(?<!ich )(?:muss|müssen|musst)(?! ich)|pflicht|zwingend|verpflichtend|vorgeschrieben|erforderlich`,
    restriction: cues`ich \w+ (?:nie|niemals|nur|ausschließlich)|ich kann (?:\S+ ){0,3}?(?:nicht|kein\w*)|\w*angst|\w*phobie`,
    preference: cues`
      bevorzug\w+|hasse|verabscheue|(?:ich )(?:ver)?meide|abneigung|am liebsten|ich \w+ (?:\S+ ){0,3}?(?:lieber|ungern)|kein (?:großer )?(?:fan|interesse)
      (?:mag|möchte|will) (?:\S+ ){0,5}?(?:nicht|kein\w*)|nicht (?:gern|gerne|leiden|ausstehen)
    `,
    correction: cues`
      (?:mach\w*|änder\w*|erhöh\w*|senk\w*|verschieb\w*|sagen wir|doch|jetzt) (?:\S+ ){0,5}?(?:${money}|(?:auf|daraus) … (?:${figure}|${date})|${figure} daraus)
      korrektur|vergiss (?:das|was)|ich meinte|anders überlegt|neue[sr]? (?:budget|limit|frist)|gilt nicht mehr
      (?:brauch\w+|benötig\w+) … kein\w* ${approval}|(?:jetzt|wieder|doch) (?:erlaubt|in ordnung|ok)
    `,
    liking: cues`ich (?:mag|liebe)|ich \w+ (?:\S+ ){0,2}?gerne?|lieblings\w+|mir (?:ist )?… wichtig`,
    norm: cues`nicht|nichts|nie|niemand|immer|ohne|alle[sn]?|jede[mnrs]?|erst|weg von|\w*grenze|\w*limit|budget|(?:bis|vor|ab) … ${date}|bleib\w+|brauch\w+|gesperrt|ausgeschlossen|verzicht\w*`,
    advice: cues`^(?:achte\w*|stell\w* sicher)|sollten?|niemals`,
    condition: cues`kein\w*|nur|ausschließlich|nicht (?:mit|ohne|vor|nach)`,
    selfDescription: cues`^ich (?:bin (?:ein|eine)|wohne|arbeite|lebe)`,
    revision: cues`stattdessen|nicht mehr|doch lieber|außer|ausnahme|verschoben|(?:ist|sind) (?:jetzt|erlaubt)`,
    emphasis: cues`unbedingt|wichtig|streng|strikt|schwere?|fest|wegen`,
    passing: cues`vorerst|im moment|gerade|diesmal|heute|vielleicht|manchmal`,
    hearsay: cues`früher|damals|(?:er|sie) (?:sagte|meinte)|angenommen`,
    story: cues`^^(?:das|es|er|ja|nein|wenn|danke)|war|waren|hatten?|wurden?|gestern|(?:habe?|haben|hat|bin) (?:\S+ ){0,6}?ge\w+(?:t|en)|ich (?:weiß|glaube|denke|hoffe|möchte|würde|verstehe)`,
    self: cues`ich|mich|mir|mein\w*|wir|unser\w*`,
    habit: cues`normalerweise|meistens`,
    secondThought: cues`^^(?:doch|nein|moment|sorry|eigentlich)`,
    retraction: cues`^^vergiss (?:das|es)(?: wieder)?(?=[.!]?$)`,
    smallTalk: cues`wow|haha\w*|danke|hallo|super|toll|klasse|glückwunsch|klingt gut|viel glück`,
    question: cues`^^(?:was|warum|wieso|wie|wann|wo|wer|welche\w*|ist|sind|kann|kannst|können|darf|muss|soll|hast|gibt)`,
    request: cues`(?:kannst|könntest) du (?:bitte )?… (?:nie|immer|nicht|nur)`,
    rolePlay: cues`^^du bist (?:ein|eine|jetzt)|(?:agiere|verhalte dich|fungiere) (?:als|wie)|rolle (?:eines|einer)|tu so`,
    task: cues`^^(?:übersetze|erstelle|erkläre|analysiere|fasse|schreibe? (?:mir )?ein\w*)|folgende[nrs]?`,
    ruleList: cues`\w*regeln?|vorgaben|anforderungen|bedingungen|einschränkungen|beachten?`,
    command: [`^^(?:bitte )?${verbs}`],
    followUp: cues`^^(?:das (?:ist (?:fest|endgültig|wichtig)|gilt)|auch nicht|nicht einmal|außer|es sei denn|sonst)`,
    event: cues`gestern|neulich|letzte[nms]? (?:woche|monat|jahr)|nächste[nms]? (?:woche|monat|jahr)|vor \w+ (?:tagen|wochen|monaten|jahren)`,
    listener: cues`du|dich|dir|deine?[mnrs]?`,
    pointsBack: cues`^^(?:es|er|das (?:ist|war)|dies|diese[rs]?|dort|damit|davon)`,
    bareReply: cues`^^(?:ja|nein|ok|okay|genau|richtig|option \w+|(?:der|die|das) (?:erste|zweite|dritte|letzte)|beide)`,
    decision: cues`entschieden|beschlossen|vereinbart|wir nehmen|ich nehme|gebucht|bestätigt|storniert`,
    introduces: cues`ein|eine[mnr]?`,
    selfCorrection: cues`ich meinte|^korrektur|mein fehler|ich habe mich (?:geirrt|vertan)`,
    habitual: cues`normalerweise|meistens|generell|grundsätzlich`,
    acknowledges: cues`^^(?:verstanden|notiert|alles klar|in ordnung|ok|okay|gut|gerne?|natürlich)|merke (?:ich )?mir`,
    job: cues`ich arbeite (?:jetzt )?(?:bei|für|als)|neuen? (?:job|stelle|arbeitgeber)|bei … angefangen|gekündigt`,
    home: cues`(?:ich (?:wohne|lebe)|wir (?:wohnen|leben)) (?:jetzt )?in|umgezogen|nach … gezogen`,
    money: [money],
    date: [date],
    tongue: cues`englisch|deutsch|französisch|spanisch`,
    diet: cues`${diets}|esse|fleisch|fisch`,
  },
};
