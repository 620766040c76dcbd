import { type Facts, nextWords } from './facts.js';
import { cues } from './language.js';
import { diets } from './spanish.js';

const count = String.raw`(?:\d+|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez)`;
const people =
  '(?:hij[oa]|espos[oa]|marido|mujer|pareja|novi[oa]|herman[oa]|madre|padre|mamá|papá|abuel[oa]|niet[oa]|sobrin[oa]|bebé|perr[oa]|gat[oa]|mascota)s?';
const kin = `(?:mis?|nuestr[oa]s?) ${people}`;
const trades =
  '(?:enfermer[oa]|médic[oa]|profesora?|maestr[oa]|ingenier[oa]|abogad[oa]|estudiante|programadora?|desarrolladora?|diseñadora?|cociner[oa]|arquitect[oa]|contable|escritora?|\\w{3,}ista|\\w+ólog[oa])';
const often = String.raw`(?:tod[oa]s l[oa]s \w+|cada (?:día|semana|mes|mañana|noche)|\w+ veces (?:a la|al|por) \w+|los (?:lunes|martes|miércoles|jueves|viernes|sábados|domingos|fines de semana))`;

export const spanishFacts: Facts = {
  joints: '(?:y|pero|porque|ya que|así que)(?= (?:yo|soy|tengo|vivo|trabajo|mis?|me|no|ahora|estoy) )',
  frameWords: 'gusta gustan encanta encantan odio prefiero dejé dejado vendí realidad suelo nuevo nueva',
  numberWords: 'dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez',
  cues: {
    name: cues`(?:me llamo|mi nombre es) ${nextWords}`,
    nickname: cues`^llámame (?!(?:mañana|luego|cuando|a|al|por)\b)${nextWords}`,
    residence: cues`(?<!no )(?:viv(?:o|imos) (?:ahora )?en|(?:me mudé|me he mudado|nos mudamos|nos hemos mudado) a) (?!una?\b)${nextWords}`,
    employer: cues`(?<!(?:no|el|mi|un|de) )(?:trabajo|empecé a trabajar) (?:ahora )?(?:en|para) (?!casa|equipo|est[eao]\b)${nextWords}|(?:dejé|perdí) mi (?:trabajo|empleo)|tengo un nuevo (?:trabajo|empleo)`,
    occupation: cues`(?<!no )(?:soy (?:una? )?(${trades})|trabajo (?:de|como) ${nextWords})`,
    age: cues`(?:tengo|cumplí) (\d\d?) años(?! de)`,
    maritalStatus: cues`(?<!no )(?:estoy|soy) (casad|solter|divorciad|viud)[oa]`,
    replyLanguage: cues`(?:respónde|contésta|hábla|escríbe)(?:me)? … en (inglés|español|alemán|francés|portugués|italiano|japonés|chino)`,
    namedAttribute: cues`mi (\w+ (?:favorit|preferid)[oa]|dirección|correo|teléfono|cumpleaños|talla) es ${nextWords}`,
    health: cues`(?:soy|somos|estoy|tengo|padezco|sufro|${kin} (?:es|son|tiene|está)) (?:\S+ ){0,2}?(?:alérgic\w+|alergias?|intoleran\w+|celíac\w+|diabét\w+|asma\w*|embarazada)|mi (?:alergia|diabetes|asma)`,
    ownDiet: cues`(?:soy|somos|me hice|me he hecho) (${diets})`,
    standingWish: cues`(?:siempre|nunca|a partir de ahora|de ahora en adelante),? (?:me )?(?:respond|contest|háblame|hables|llámame|llames|escríbeme|recomiend|tutéame)\w*|^(?:respónde|contésta|hábla|escríbe|lláma)(?:me)? … (?:siempre|a partir de ahora)`,
    toRemember: cues`^recuerda que (?:yo|mis?|soy|tengo|me|no)`,
    identity: cues`soy (?:de|madre|padre|zurd[oa]|jubilad[oa])|nací|crecí|^(?:yo )?(?:hablo|estudio|vivo (?:en|con|sol[oa])|trabajo (?:en|desde))|ya no (?:vivo|trabajo)`,
    household: cues`(?:tengo|tenemos) (?:una?|${count}) ${people}|${kin} (?:\S+ )?(?:se llaman?|tienen? \d+|viven?|trabaja|estudia|es (?:una?|${trades})|murió|nació)`,
    taste: cues`(?:prefiero|odio|detesto) \w+`,
    passingFeeling: [],
    plainTaste: [],
    fondness: cues`(?:me|nos) (?:gusta|encanta|apasiona)n? \w+|mis? \w+ favorit[oa]s?`,
    routine: cues`suelo \w+r|(?:\w{2,}o|voy) … ${often}|${often},? (?:\w{2,}o|voy)|^(?:yo )?(?:juego al?|toco (?:el|la)|practico|fumo)|(?:dejé|he dejado) de|ya no (?:\w+o|soy)|ahora (?:como|bebo)`,
    possession: cues`(?:tengo|tenemos|conduzco|compré|he comprado|vendí) (?:una?|mi|${count}) (?:coche|carro|auto|casa|piso|moto|bici\w*|jardín|piano|guitarra|portátil|negocio)s?|conduzco una?`,
    lifeEvent: cues`me (?:casé|gradué|jubilé|divorcié|mudé|caso|mudo|operaron)|nos (?:casamos|mudamos)`,
    deed: cues`fui|fuimos|hice|tuve|estuve|(?:he|hemos) \w+[ai]do|compré|visité|empecé|terminé|corrí|gané|viajé|adopté|leí`,
    occasion: cues`viaje|vacaciones|boda|curso|concierto|maratón|nuev[oa]`,
    belonging: [],
    speaker: cues`yo|soy|somos|estoy|tengo|me|nos|mis?|prefiero|odio|detesto|evito|no (?:como|bebo|tomo|puedo|soporto|aguanto)|uso|tomo`,
    ofRelative: cues`^${kin}`,
    secondVerb: cues`y \w+o|con mis?`,
    wish: cues`quiero|quisiera|gustaría|necesito|busco|estoy (?:buscando|pensando)|voy a`,
    asksListener: cues`puedes|podrías|^^(?:dime|dame|ayúdame|recomiéndame)`,
    aboutChat: cues`tu (?:respuesta|idea|sugerencia)|(?:esa|esta|la \w+) (?:idea|opción)|esta vez|por ahora|gracias|(?:gusta|encanta) (?:eso|esto)`,
    unreal: cues`^^(?:y |pero )?si(?!,)|ojalá|como si|dijo|dice|cómo se dice`,
    fiction: cues`^^(?:imagina|imaginemos|supongamos|supón|finge|digamos que)|mi personaje`,
    handsOver: cues`^^(?:por favor,? )?(?:traduce|corrige|resume|reescribe|revisa)|(?:el|la) siguiente (?:texto|correo|carta|mensaje)|escribió(?=:)`,
    pointsAtText: cues`est[eoa]|siguiente|traduce`,
    salutation: cues`^^(?:estimad|querid)[oa]s?`,
    aside: cues`^^(?:por cierto|hola|además|bueno|oye|gracias)[,.!: ]*$`,
    resumes: cues`^^(?:por cierto)`,
    premise: cues`^^(?:ya que|porque|dado que|pero) (?:soy|tengo|mi|no|estoy)`,
    givesReason: cues`^^(?:ya que|porque|dado que)`,
    reminds: cues`recuerdas que`,
    relativeClause: cues`^^que (?!.*\?)\w+`,
    contrast: cues`^^pero`,
    dangling: cues`^^(?:lo|la|los|las) (?:compré|tengo|hice|uso)`,
    when: cues`ayer|hoy|hace \w+ (?:días|semanas|mes|meses|años?)|pasad[oa]|en (?:19|20)\d\d|enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre`,
    longAgo: cues`hace \w+ años|cuando era|en (?:19|20)\d\d|solía`,
    quantity: [count],
    negation: cues`no(?! solo)|nunca|odio|detesto|evito`,
    ended: cues`ya no|dejé|he dejado|vendí|murió|^^(?:y )?no (?:al?|en|de)`,
    changed: cues`ahora|en realidad|mudé|mudado|mudamos|cambié|nuevo trabajo|cumplí`,
    added: cues`también|además|otr[oa]`,
    tally: cues`mi \w+ (?:es|tiene|cuesta) (?:de )?${count}|(?:he|hemos) \w+[ai]do … ${count}|llevo ${count}`,
    ownHabit: cues`suelo|normalmente`,
    pronoun: cues`lo|eso|allí|él|ella`,
    takesForGranted: cues`mi (?:alergia|diabetes|asma)`,
    inRole: cues`^^como`,
  },
};
