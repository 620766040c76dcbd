import { amountIn, cues, figure, type Language, numericDate } from './language.js';

const money = amountIn('euros?|dólares|pesos|soles');
const date = String.raw`(?:enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre|lunes|martes|miércoles|jueves|viernes|sábados?|domingos?|mañana|mediodía|medianoche|fin de \w+|las \d+|día \d+|${numericDate})`;
export const diets = 'vegan[oa]s?|vegetarian[oa]s?|kosher|halal|sin (?:gluten|lactosa)';
const approval = '(?:aprobación|autorización|permiso|consentimiento|visto bueno|confirmación)';
const pronouns = '(?:(?:me|nos|le|les|lo|la|los|las|se|te) ){0,2}';
const forbidden =
  '(?:us|utilic|envi|mand|borr|elimin|toqu|compart|hag|pong|dig|llam|reserv|compr|cambi|modifiqu|inclu[y]|mencion|recomiend|sugier|escrib|respond|desplieg|despliegu|publiqu|gast|pagu|contact|program|muestr|guard|ejecut|revel|añad|agregu|sub|acept|ofrezc|d)(?:es|as|e|a|en|an|ar|ir|er)';
const verbs =
  '(?:usa|utiliza|envía|manda|responde|contesta|escribe|habla|reserva|compra|despliega|guarda|incluye|pide|pregunta|confirma|muestra|pon|haz|avisa|recomienda)(?:me)?';

export const spanish: Language = {
  script: 'latin',
  abbreviations: 'sr sra srta dr dra ud uds lic ing av avda núm pág aprox máx mín tel p.ej ej ee.uu',
  stopWords: `a ahora al algo antes como con cuando de debe deben del desde después el él ella en es esa ese eso esta está estar este esto estoy favor gracias ha hasta hay hazlo jamás la las le lo los más me mejor mi mis muy nada necesita necesito ni no nos nuestro nunca o para pero por puede puedo que qué se sea sean ser si sí siempre sin sobre solo son soy su sus también te tengo tiene todo todos tu un una uno y ya yo`,
  vagueWords:
    'alegro bonito bueno claro cosa cosas encanta estupendo fantástico feliz genial gracias hola importante increíble maravilloso perfecto',
  clauseOpeners: 'y|pero|por favor|porfa|además|oye|vale|así que|recuerda',
  spellings: [],
  fillers: cues`realmente|muy|mucho|absolutamente|totalmente|estrictamente|normalmente|generalmente`,
  idioms: cues`no (?:te preocupes|se preocupe|pasa nada|hay problema|sé|lo sé|importa|puedo (?:esperar|creer\w*)|me digas)|(?:nunca|no) te rindas|(?:como|para) siempre|nunca (?:he|había|se sabe)|debe (?:de )?(?:ser (?:difícil|genial|duro)|haber)|tengo que (?:decir|admitir|irme)`,
  cues: {
    need: cues`
      alérgic[oa]s?|alergias?|intoleran\w+|celíac[oa]s?|celiaquía|diabét\w+|asma|asmátic[oa]|epilep\w+|silla de ruedas|embarazada|anticoagulantes?|marcapasos|hipertens\w+
      (?:soy|es|somos|son|dieta|como|comemos) … (?:${diets})
      no (?:como|comemos|come|bebo|tomo|(?:puedo|puede|podemos) (?:comer|beber|tomar))
      anafila\w+|me (?:da|dan|produce|causa)n? (?:urticaria|ronchas)|me sientan? (?:mal|fatal)
      (?:me|le) hacen? daño
    `,
    priceLimit: cues`
      (?:presupuesto|límite|tope) (?:\S+ ){0,6}?${figure}
      (?:máximo|hasta|menos de|por debajo de|(?:no|nunca|nada) … (?:más de|superar|superes?|pasar de|pases de|exceder|encima de)) … ${money}
      ${money},? (?:como )?(?:máximo|de presupuesto|tope)
      (?:solo (?:tengo|tenemos)|dispon\w+ de|cuento con) … ${money}
      no … (?:gastar|pagar) más de ${figure}
    `,
    approval: cues`
      (?:necesit\w+|requier\w+|exig\w+|sin|pide|pedir|solo con) … ${approval}
      (?:debe\w*|tienen? que) … (?:aprob\w+|autoriz\w+)|(?:pregúnta|consúlta|avísa)me … (?:antes|primero)
      (?:habla|consulta|confirma)\w* con\w* … antes|(?:pasa|pasan|pasar) (?:primero )?por (?:mí|el|la) … antes
      (?:los?|las?) (?:autoriza|aprueba|firma)
    `,
    deadline: cues`
      fecha (?:límite|tope|de entrega)|plazo (?:\S+ ){0,6}?${date}|a más tardar|como (?:muy )?tarde|vence
      (?:debe\w*|t(?:iene|engo|enemos)n? que|hay que|necesit\w+|entreg\w+|termin\w+) (?:\S+ ){0,8}?(?:antes del?|para) (?:\S+ ){0,3}?${date}
      ${date},? sin falta|(?:entrega|último día) … es … ${date}|ten(?:go|emos) hasta … ${date}
    `,
    standing: cues`
      ^(?:nunca|jamás) ${pronouns}(?!\w+(?:o|aba)\b)\w+
      ^siempre ${pronouns}(?!es\b|he\b|ha\b|est|hay|\w+(?:o|aba)\b)\w+
      ^${verbs} … siempre
      (?:debe\w*|tienes que) … (?:siempre|nunca)|(?:siempre|nunca) (?:se )?debe\w*
      a partir de (?:ahora|hoy)|de ahora en adelante|bajo ning\w+ (?:concepto|circunstancia)|en ningún caso|sin excepci\w+
    `,
    prohibition: cues`
      ^no ${pronouns}(?:${forbidden}|debe\w*|puedes|vuelvas|quiero que|\w{3,}(?:ar|er|ir|es))
      ^(?:evita|evite|nada de|nadie (?:puede|debe))
      no (?:se )?debe\w*|prohibid[oa]s?|no (?:se permiten?|están? permitid\w+)
      ^(?:solo ${verbs}|${verbs} … (?:solo|únicamente))
      ni se te ocurra|^(?:abstente|deja) de|ni hablar de
      no se (?:puede|pueden|toca|tocan|comparte|despliega|usa|borra)n?|ni una palabra|confidencial
    `,
    limit: cues`(?:como máximo|máximo de|máximo|como mínimo|no más de) ${figure}`,
    manner: cues`^(?:responde|contesta|escribe|habla)(?:me)? … en \w+|^(?:llámame|tutéame|trátame|recuerda que|ten en cuenta)`,
    obligation: cues`debe|deben|debes|tienen? que|obligatori[oa]s?|imprescindible|es necesario|solo pueden?`,
    restriction: cues`no (?:puedo|podemos) \w+|(?:nunca|solo) \w+o|\w*fobia|miedo a\w*|me mareo`,
    preference: cues`prefiero|preferimos|odio|detesto|evito|aversión|no (?:me|nos) (?:gusta|interesa|agrada|va)n?|no (?:soporto|aguanto|soy (?:fan|de)|quiero)|me (?:molesta|aburre|disgusta)n?`,
    correction: cues`
      (?:que sean?|mejor|súbe\w+|bája\w+|cámbia\w*|sube|aumenta\w*|pon\w*|haz\w*|déja\w+|digamos|ahora (?:es|son)) (?:\S+ ){0,5}?(?:${money}|a ${figure}|(?:el|al) ${date})|que sean ${figure}
      corrección|olvida (?:eso|lo que)|quise decir|cambi\w+ de (?:idea|opinión)|pensándolo bien|nuevo (?:presupuesto|límite|plazo)
      no (?:necesit\w+|requier\w+) … ${approval}|(?:ya|ahora) (?:sí )?(?:puedes|se puede)
    `,
    liking: cues`(?:me|nos) (?:gusta|encanta|apasiona|interesa)n?|favorit[oa]s?|preferiría|importante para mí`,
    norm: cues`no(?= \w)|ni|nunca|jamás|nada|nadie|siempre|sin|tod[oa]s?|cada|límite|tope|máximo|presupuesto|(?:antes|después) del?|hasta|fuera de|requier\w+`,
    advice: cues`^(?:asegúrate|procura)|deberían?|nunca \w+(?:es|as)`,
    condition: cues`solo|solamente|únicamente|ning[uú]n\w*|no (?:puede|pueden|se)`,
    selfDescription: cues`^(?:soy (?:un|una)|vivo en|trabajo (?:en|de|como))`,
    revision: cues`ya no|en (?:vez|lugar) de|en realidad|excepto|salvo|ahora (?:es|son)`,
    emphasis: cues`importante|estrictamente|grave|sever[oa]|firme|debido a`,
    passing: cues`por ahora|de momento|ahora mismo|esta vez|hoy|quizás?|a veces`,
    hearsay: cues`cuando era|(?:él|ella) dijo|supongamos|solía`,
    story: cues`^^(?:eso|esto|ella|sí|si|gracias|no,)|fue|fui|era|había|estaba|estuv\w+|ayer|(?:he|ha|hemos) \w+[ai]do|\w{3,}(?:aba|aron|ieron)|creo|espero|entiendo|quisiera|gustaría|no tengo`,
    self: cues`soy|tengo|me|mis?|somos|prefiero|no puedo`,
    habit: cues`^^suelo`,
    secondThought: cues`^^(?:mejor|perdón|espera|en realidad)`,
    retraction: cues`^^(?:olvídalo|olvida eso)(?=[.!]?$)`,
    smallTalk: cues`jaja\w*|gracias|hola|genial|qué (?:bien|bonito|bueno)|felicidades|suerte|increíble`,
    question: cues`^^(?:qué|por qué|cómo|cuándo|dónde|quién|cuál|cuánto|puedo|puedes|hay|es|tengo que|debo)`,
    request: cues`(?:puedes|podrías) (?:no|evitar|dejar de|\w+ siempre)`,
    rolePlay: cues`act[úu]\w+ como|^^eres (?:un|una)|finge|papel de`,
    task: cues`^^(?:traduce|crea|explica|analiza|resume|redacta|escribe una?)|(?:el|la|los) siguientes?`,
    ruleList: cues`reglas?|normas|requisitos|restricciones|condiciones|en cuenta`,
    command: [`^^(?:por favor,? )?${verbs}`],
    followUp: cues`^^(?:(?:eso )?es (?:firme|definitivo|importante)|eso incluye|ni siquiera|a menos que|salvo|excepto)`,
    event: cues`ayer|(?:semana|mes|año) pasad[oa]|próxim[oa] (?:semana|mes|año)|hace \w+ (?:días|semanas|meses|años)`,
    listener: cues`tú|te|ti|tus?|usted`,
    pointsBack: cues`^^(?:eso|esto|ella|ellos|ellas|ese|esa|allí)`,
    bareReply: cues`^^(?:sí(?=[,.!]|$)|no(?=[,.!]|$)|vale|ok|correcto|de acuerdo|(?:la )?opción \w+|(?:el|la) (?:primer[oa]|segund[oa]|tercer[oa]|últim[oa])|ambos)`,
    decision: cues`decidi\w+|acorda\w+|elegi\w+|me quedo con|vamos a usar|reservad[oa]|confirmad[oa]|cancelad[oa]`,
    introduces: cues`un|una|unos|unas`,
    selfCorrection: cues`quise decir|quería decir|^corrección|me equivoqué`,
    habitual: cues`suelo|normalmente|por lo general`,
    acknowledges: cues`^^(?:entendido|anotado|de acuerdo|vale|ok|claro|perfecto|por supuesto)|tendré en cuenta|tomo nota`,
    job: cues`^(?:yo |ahora )?trabajo (?:en|para|como)|nuevo (?:trabajo|empleo)|(?:empecé|he empezado) (?:a trabajar|en)`,
    home: cues`^(?:yo |ahora )?viv(?:o|imos) en|me (?:mudé|he mudado)|nos mudamos`,
    money: [money],
    date: [date],
    tongue: cues`inglés|español|alemán|francés|portugués`,
    diet: cues`${diets}|carne|pescado|dieta`,
  },
};
