import { type Facts, nextWords } from './facts.js';
import { cues } from './language.js';
import { diets } from './portuguese.js';

const count = String.raw`(?:\d+|dois|duas|três|quatro|cinco|seis|sete|oito|nove|dez)`;
const people =
  '(?:filh[oa]|espos[oa]|marido|mulher|namorad[oa]|irmão?|mãe|pai|avó|net[oa]|sobrinh[oa]|bebê|cachorr[oa]|cão|cães|cadela|gat[oa])s?';
const kin = `(?:meus?|minhas?|noss[oa]s?) ${people}`;
const trades =
  '(?:enfermeir[oa]|médic[oa]|professora?|engenheir[oa]|advogad[oa]|estudante|programadora?|desenvolvedora?|designer|cozinheir[oa]|arquitet[oa]|contadora?|escritora?|\\w{3,}ista|\\w+ólog[oa])';
const often = String.raw`(?:tod[oa]s [oa]s \w+|tod[oa] (?:dia|semana|mês|manhã|noite)|\w+ vezes (?:por|na|ao) \w+|aos (?:sábados|domingos|fins de semana))`;

export const portugueseFacts: Facts = {
  joints: '(?:e|mas|porque|já que|então)(?= (?:eu|sou|tenho|moro|trabalho|meu|minha|não|agora|estou) )',
  frameWords: 'gosto adoro amo odeio prefiro parei deixei vendi verdade costumo novo nova',
  numberWords: 'dois|duas|tres|quatro|cinco|seis|sete|oito|nove|dez',
  cues: {
    name: cues`(?:me chamo|chamo-me|meu nome é) ${nextWords}`,
    nickname: cues`^(?:me chame|chame-me|pode me chamar) de ${nextWords}`,
    residence: cues`(?<!não )(?:(?:mor(?:o|amos)|viv(?:o|emos)) (?:agora )?(?:em|n[oa]s?)|(?:me mudei|mudei-me|nos mudamos|mudei) (?:para|pra)(?: [oa])?) (?!uma?\b)${nextWords}`,
    employer: cues`(?<!(?:não|\bo|meu|um|de) )(?:trabalho|comecei a trabalhar) (?:agora )?(?:em|n[oa]|para) (?!casa|equipe)${nextWords}|pedi demissão|(?:perdi|deixei) (?:o )?meu emprego|tenho um novo emprego`,
    occupation: cues`(?<!não )(?:sou (?:uma? )?(${trades})|trabalho como ${nextWords})`,
    age: cues`(?:tenho|fiz) (\d\d?) anos(?! de (?!idade))`,
    maritalStatus: cues`(?<!não )(?:estou|sou) (casad|solteir|divorciad|viúv)[oa]`,
    replyLanguage: cues`(?:responda|responde|fale|escreva)(?:-me)? … em (inglês|português|espanhol|alemão|francês|italiano|japonês|chinês)`,
    namedAttribute: cues`(?:meu|minha) (\w+ (?:favorit|preferid)[oa]|endereço|morada|e-?mail|telefone|aniversário) é ${nextWords}`,
    health: cues`(?:sou|somos|estou|tenho|sofro|${kin} (?:é|são|tem|está)) (?:\S+ ){0,2}?(?:alérgic\w+|alergias?|intoleran\w+|celíac\w+|diabét\w+|asma\w*|grávida)|minha (?:alergia|diabetes|asma)`,
    ownDiet: cues`(?:sou|somos|virei|me tornei) (?:mais )?(${diets})`,
    standingWish: cues`(?:sempre|nunca|a partir de agora|de agora em diante),? (?:me )?(?:responda|fale|chame|escreva|recomende)|^(?:me )?(?:responda|responde|fale|escreva|chame)(?:-me)? … (?:sempre|a partir de agora)`,
    toRemember: cues`^lembre-se (?:de )?que (?:eu|meu|minha|sou|tenho)`,
    identity: cues`sou (?:de|d[oa]|mãe|pai|canhot[oa]|aposentad[oa])|nasci|cresci|^(?:eu )?(?:falo|estudo|moro (?:em|num|numa|com|sozinh[oa])|trabalho (?:em|de))|não (?:moro|trabalho) mais`,
    household: cues`(?:tenho|temos) (?:uma?|${count}) ${people}|${kin} (?:\S+ )?(?:se chamam?|chama-se|tem \d+|moram?|trabalha|estuda|é (?:uma?|${trades})|morreu|nasceu)`,
    taste: cues`(?:prefiro|odeio|detesto) \w+`,
    passingFeeling: [],
    plainTaste: [],
    fondness: cues`gosto d[eoa]s?|(?:adoro|amo) (?!isso|isto|você)\w+`,
    routine: cues`costumo \w+r|(?:\w{2,}o|vou) … ${often}|${often},? (?:eu )?(?:\w{2,}o|vou)|^(?:eu )?(?:jogo|toco|pratico|fumo) \w+|(?:parei|deixei) de|já não (?:\w+o|sou)|não (?:\w+o|sou) mais|agora (?:como|bebo)`,
    possession: cues`(?:tenho|temos|dirijo|comprei|vendi) (?:uma?|(?:o )?meu|(?:a )?minha|${count}) (?:carro|casa|apartamento|moto|bicicleta|jardim|piano|violão|guitarra|notebook|negócio)s?|dirijo uma?`,
    lifeEvent: cues`me (?:casei|formei|aposentei|divorciei|mudei)|(?:casei|formei|mudei)-me|vou (?:me )?(?:casar|mudar)`,
    deed: cues`fui|fomos|fiz|tive|estive|(?!pensei|achei|gostei)\w{3,}ei|corri|li`,
    occasion: cues`viagem|férias|casamento|curso|show|maratona|nov[oa]`,
    belonging: [],
    speaker: cues`eu|sou|somos|estou|tenho|me|meus?|minhas?|prefiro|odeio|detesto|evito|gosto|adoro|não (?:como|bebo|tomo|posso|suporto|curto)|uso|tomo`,
    ofRelative: cues`^(?:[oa] )?${kin}`,
    secondVerb: cues`e \w+o|com (?:meus?|minhas?)`,
    wish: cues`quero|queria|gostaria|preciso|procuro|estou (?:procurando|pensando)`,
    asksListener: cues`você (?:pode|poderia|tem)|podes|^^(?:me (?:diga|dê|ajude)|diga-me)`,
    aboutChat: cues`sua (?:resposta|ideia|sugestão)|(?:dess|ess|est)a (?:ideia|opção)|desta vez|por enquanto|obrigad[oa]|gosto disso`,
    unreal: cues`^^(?:e |mas )?(?:se|caso) (?:eu|meu|minha|\w+sse)|quem me dera|como se|disse|diz`,
    fiction: cues`^^(?:imagine|imagina|suponha|suponhamos|finja|digamos que)|meu personagem`,
    handsOver: cues`^^(?:por favor,? )?(?:traduza|corrija|resuma|reescreva|revise)|seguinte (?:texto|e-?mail|carta|mensagem)|escreveu(?=:)`,
    pointsAtText: cues`isto|est[ea]|seguinte|traduza`,
    salutation: cues`^^(?:prezad|querid)[oa]s?`,
    aside: cues`^^(?:aliás|a propósito|olá|oi|bom|obrigad[oa])[,.!: ]*$`,
    resumes: cues`^^(?:aliás|a propósito)`,
    premise: cues`^^(?:já que|porque|dado que|mas) (?:eu|sou|tenho|meu|minha|não|estou)`,
    givesReason: cues`^^(?:já que|porque|dado que)`,
    reminds: cues`lembra que`,
    relativeClause: cues`^^que (?!.*\?)\w+`,
    contrast: cues`^^mas`,
    dangling: cues`^^(?:eu )?\w+ (?:isso|ele|ela)(?=[,.!]|$)`,
    when: cues`ontem|hoje|há \w+ (?:dias|semanas|mês|meses|anos?)|passad[oa]|em (?:19|20)\d\d|janeiro|fevereiro|março|abril|maio|junho|julho|agosto|setembro|outubro|novembro|dezembro`,
    longAgo: cues`há \w+ anos|quando (?:eu )?era|em (?:19|20)\d\d|costumava`,
    quantity: [count],
    negation: cues`não(?! só)|nunca|odeio|detesto|evito`,
    ended: cues`já não|não \w+ mais|parei|deixei|vendi|morreu|^^(?:e )?não (?:ao?|em|de)`,
    changed: cues`agora|na verdade|mudei|mudamos|troquei|novo emprego|virei`,
    added: cues`também|além disso|outr[oa]`,
    tally: cues`(?:meu|minha) \w+ (?:é|tem|custa) (?:de )?${count}|já \w+i … ${count}`,
    ownHabit: cues`costumo|normalmente|geralmente`,
    pronoun: cues`isso|ele|ela|lá`,
    takesForGranted: cues`minha (?:alergia|diabetes|asma)`,
    inRole: cues`^^como`,
  },
};
