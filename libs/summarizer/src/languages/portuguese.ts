import { amountIn, cues, figure, type Language, numericDate } from './language.js';

const money = amountIn('euros?|dólares|reais');
const date = String.raw`(?:janeiro|fevereiro|março|abril|maio|junho|julho|agosto|setembro|outubro|novembro|dezembro|(?:segunda|terça|quarta|quinta|sexta)s?|sábados?|domingos?|amanhã|meio-dia|meia-noite|(?:fim|final) d[eoa] \w+|\d+h\d*|dia \d+|${numericDate})`;
export const diets = 'vegan[oa]s?|vegetarian[oa]s?|kosher|halal|sem (?:glúten|lactose)';
const approval = '(?:aprovação|autorização|permissão|consentimento|aval|confirmação)';
const pronouns = '(?:(?:me|nos|lhe|o|a|os|as|se|te) )?';
const verbs =
  '(?:use|utilize|envie|mande|apague|exclua|delete|remova|mexa|toque|compartilhe|partilhe|faça|coloque|diga|ligue|chame|reserve|compre|mude|altere|inclua|mencione|recomende|sugira|escreva|responda|fale|publique|gaste|pague|contate|marque|agende|mostre|guarde|salve|execute|rode|revele|adicione|aceite|peça|pergunte|confirme|avise|implante|divulgue)[sm]?';

export const portuguese: Language = {
  script: 'latin',
  abbreviations: 'sr sra srta dr dra prof profa eng av pág aprox máx mín tel ltda ex exmo',
  stopWords: `a agora ao aos antes as às até bem com como da das de depois deve devem do dos e é ela ele em essa esse esta está estar este estou eu faça favor foi há isso isto já jamais mais mas me melhor meu meus minha muito na nada não nas nem no nos nosso num nunca o obrigada obrigado os ou para pela pelo pode por posso pra precisa preciso quando que são se sem sempre ser seu sim só sobre sou sua também tem tenho todo todos tudo um uma você`,
  vagueWords:
    'bonito claro coisa coisas fantástico feliz importante incrível legal maravilhoso obrigada obrigado olá ótimo perfeito',
  clauseOpeners: 'e|mas|por favor|então|aliás|ah|lembre-se',
  spellings: [],
  fillers: cues`realmente|muito|absolutamente|totalmente|estritamente|normalmente|geralmente`,
  idioms: cues`não (?:se preocupe|tem problema|há problema|sei|importa|vejo a hora|acredito)|(?:nunca|não) desista|(?:como|para) sempre|nunca (?:tinha|vi|fui|se sabe)|deve (?:ser (?:difícil|ótimo|legal)|ter sido)|tenho que (?:dizer|admitir|ir)`,
  cues: {
    need: cues`
      alérgic[oa]s?|alergias?|intoleran\w+|celíac[oa]s?|diabét\w+|asma|asmátic[oa]|epilep\w+|cadeira de rodas|cadeirante|grávida|anticoagulantes?|marca-?passo|hipertens\w+
      (?:sou|é|somos|são|dieta|como|comemos) … (?:${diets})
      não (?:como|comemos|come|bebo|tomo|(?:posso|pode|podemos) (?:comer|beber|tomar))
      anafila\w+|urticária|(?:me faz|me fazem|passo) mal
    `,
    priceLimit: cues`
      (?:orçamento|limite|teto) (?:\S+ ){0,6}?${figure}
      (?:máximo|até|menos de|abaixo de|(?:não|nunca|nada) … (?:mais de|mais que|mais do que|ultrapass\w+|pass\w+ de|exced\w+|acima de)) … ${money}
      ${money},? (?:no )?(?:máximo|de orçamento)
      (?:só (?:tenho|temos)|disponho de) … ${money}
    `,
    approval: cues`
      (?:precis\w+|requer\w*|exig\w+|necessit\w+|sem|peça|pedir|só com|depende\w*) … ${approval}
      (?:deve\w*|tem (?:que|de)|precisam?) … (?:aprova\w+|autoriza\w+)|(?:pergunte|consulte|avise)(?:-me)? … (?:antes|primeiro)
      (?:fale|confirme|consulte|verifique) com\w* … antes|tod[oa]s? … passam? pel[oa]
      quem (?:aprova|autoriza|assina)
    `,
    deadline: cues`
      data[- ](?:limite|de entrega)|prazo (?:(?:\S+ ){0,6}?${date}|final|é)|(?:o|no) mais tardar|vence
      (?:deve\w*|t(?:em|enho|emos) (?:que|de)|precis\w+|entreg\w+|termin\w+) (?:\S+ ){0,8}?(?:antes d[eoa]|até) (?:\S+ ){0,3}?${date}
      ${date},? sem falta|(?:entrega|último dia) … é … ${date}|te(?:nho|mos) até … ${date}
      precis\w+ … (?:para|pra) ${date}
    `,
    standing: cues`
      ^(?:nunca|jamais) ${pronouns}(?!\w+(?:o|ei|ava|ou|i)\b)\w+
      ^sempre ${pronouns}(?!é\b|foi\b|est|tem\b|\w+(?:o|ei|ava|ou|i)\b)\w+
      ^${verbs}(?:-me)? … sempre
      (?:deve\w*|tem que) … (?:sempre|nunca)|(?:sempre|nunca) (?:se )?(?:deve|pode)\w*
      a partir de (?:agora|hoje)|(?:de agora|daqui) (?:em|para|pra) (?:diante|frente)|em hipótese (?:alguma|nenhuma)|de (?:jeito|modo|forma) (?:nenhum|algum)a?|sem exceç\w+
    `,
    prohibition: cues`
      ^não ${pronouns}(?:${verbs}|deve\w*|quero que|\w{3,}(?:ar|er|ir))
      ^(?:evite|evita|nada de|ninguém (?:pode|deve))
      não (?:se )?(?:deve|devem|pode|podem) \w+|proibid[oa]s?|vedad[oa]|não (?:é|são) permitid\w+
      ^(?:(?:só|apenas) ${verbs}|${verbs} … (?:só|apenas|somente))
      ^fique longe|confidencial|sigilos[oa]
    `,
    limit: cues`(?:no máximo|máximo de|no mínimo|não mais (?:de|que)) ${figure}`,
    manner: cues`^(?:responda|escreva|fale)(?:-me)? … em \w+|^(?:me chame|chame-me|trate-me|lembre-se (?:de )?que|tenha em mente)`,
    obligation: cues`deve|devem|t[eê]m (?:que|de)|precisam? (?:ser|estar|ter|ficar)|obrigatóri[oa]s?|imprescindível|é necessário|só podem?`,
    restriction: cues`não (?:posso|podemos|consigo) \w+|(?:nunca|só) \w+o|\w*fobia|medo de|enjoo`,
    preference: cues`prefiro|preferimos|odeio|detesto|evito|aversão|não (?:gosto|gostamos|curto|suporto|aguento|sou fã|quero|me interess\w+|tenho interesse)|me (?:incomoda|irrita)m?`,
    correction: cues`
      (?:melhor|aument\w+|mud[ae]\w*|alter[ae]|sub[ae]|baix[ae]|reduz\w*|faça|coloque|pode ser|passa|digamos|na verdade,?|agora (?:é|são)) (?:\S+ ){0,5}?(?:${money}|(?:para|pra) (?:${figure}|${date}))
      correção|esque[çc][ae] (?:isso|o que)|quis dizer|mudei de ideia|pensando (?:bem|melhor)|novo (?:orçamento|limite|prazo)
      não (?:precis\w+|requer\w*|exig\w+) … ${approval}|(?:já|agora) (?:você )?pode
    `,
    liking: cues`gosto d[eoa]s?|adoro|amo|favorit[oa]s?|preferid[oa]s?|preferiria|importante para mim`,
    norm: cues`não(?= \w)|nem|nunca|jamais|nada|ninguém|sempre|sem|tod[oa]s?|tudo|cada|limite|teto|máximo|orçamento|antes d[eoa]|até|(?:fora|longe) d[eoa]s?|exig\w+`,
    advice: cues`^(?:certifique-se|garanta|procure)|deveriam?|(?:nunca|não) ${verbs}`,
    condition: cues`só|somente|apenas|nenhum\w*|não (?:se|uso|usamos)`,
    selfDescription: cues`^(?:eu )?(?:sou (?:um|uma)|moro (?:em|n[oa])|trabalho (?:em|como|com))`,
    revision: cues`já não|não … mais|em vez de|na verdade|exceto|salvo|agora (?:é|são)`,
    emphasis: cues`importante|estritamente|grave|sever[oa]|firme|devido a|por causa`,
    passing: cues`por enquanto|por agora|no momento|desta vez|hoje|talvez|às vezes`,
    hearsay: cues`quando (?:eu )?era|(?:ele|ela) disse|suponha|costumava`,
    story: cues`^^(?:isso|isto|ele|ela|sim|se|obrigad[oa]|não,)|foi|fui|era|tinha|estava|ontem|\w{3,}(?:ava|aram|ou|ei)|acho|espero|entendo|queria|gostaria|não tenho`,
    self: cues`eu|me|sou|tenho|meus?|minhas?|somos|prefiro|não posso`,
    habit: cues`eu costumo`,
    secondThought: cues`^^(?:melhor|desculp[ae]|espera|na verdade|aliás)`,
    retraction: cues`^^esque[çc][ae](?: isso)?(?=[.!]?$)`,
    smallTalk: cues`k{3,}|haha\w*|obrigad[oa]|olá|oi|que (?:legal|bom|lindo|ótimo)|parabéns|boa sorte|incrível`,
    question: cues`^^(?:o que|por que|como|quando|onde|quem|qual|quais|quanto|posso|você|será|é|devo)`,
    request: cues`(?:pode|poderia) (?:não|evitar|parar de|sempre|\w+ sempre)`,
    rolePlay: cues`(?:aja|atue) como|^^você é (?:um|uma)|finja|papel de`,
    task: cues`^^(?:traduza|crie|explique|analise|resuma|redija|escreva uma?)|(?:o|a|os) seguintes?|a seguir`,
    ruleList: cues`regras?|normas|requisitos|restrições|condições|em mente`,
    command: [`^^(?:por favor,? )?${verbs}`],
    followUp: cues`^^(?:(?:isso )?é (?:firme|definitivo|importante)|isso (?:inclui|vale)|nem mesmo|a menos que|salvo|exceto)`,
    event: cues`ontem|(?:semana|mês|ano) passad[oa]|próxim[oa] (?:semana|mês|ano)|há \w+ (?:dias|semanas|meses|anos)`,
    listener: cues`você|teu|tua|seu|sua`,
    pointsBack: cues`^^(?:isso|isto|ele|ela|eles|elas|esse|essa)`,
    bareReply: cues`^^(?:sim|não(?=[,.!]|$)|ok|certo|combinado|(?:a )?opção \w+|[oa] (?:primeir[oa]|segund[oa]|terceir[oa]|últim[oa])|ambos)`,
    decision: cues`decidi\w*|combinad[oa]|combinamos|escolh(?:i|emos)|fico com|vamos (?:usar|com|de)|reservad[oa]|confirmad[oa]|cancelad[oa]`,
    introduces: cues`um|uma|uns|umas`,
    selfCorrection: cues`quis dizer|queria dizer|^correção|me enganei`,
    habitual: cues`costumo|normalmente|geralmente`,
    acknowledges: cues`^^(?:entendido|entendi|anotado|certo|combinado|ok|claro|está bem)|vou (?:lembrar|levar em conta)`,
    job: cues`^(?:eu |agora )?trabalho (?:em|n[ao]|para|como)|novo (?:emprego|trabalho)|comecei (?:a trabalhar|n[ao])|pedi demissão`,
    home: cues`^(?:eu |agora )?mor(?:o|amos) (?:em|n[ao])|me mudei|mudei-me|nos mudamos`,
    money: [money],
    date: [date],
    tongue: cues`inglês|português|espanhol|alemão|francês`,
    diet: cues`${diets}|carne|peixe|dieta`,
  },
};
