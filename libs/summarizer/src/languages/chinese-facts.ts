import { diets } from './chinese.js';
import type { Facts } from './facts.js';
import { cues } from './language.js';

const count = String.raw`[\d一二两兩三四五六七八九十]{1,6}`;
const i = '我[们們]?(?:[现現]在|目前|已[经經]|最近|[刚剛]{1,2}|上[个個]月|去年|其[实實]|也|[还還]|一直){0,2}';
const people =
  '(?:[儿兒]子|女[儿兒]|孩子|妻子|老婆|丈夫|老公|[男女]朋友|[妈媽]{1,2}|爸{1,2}|父母|哥哥|姐姐|弟弟|妹妹|狗|[猫貓])';
const kin = `我[们們]?[的家]?${people}`;
const noun = '([^,。!了的 ]{1,14})';
const trades =
  '(?:[护護]士|[医醫]生|老[师師]|教[师師]|工程[师師]|律[师師]|[学學]生|程序[员員]|[设設][计計][师師]|[厨廚][师師]|[会會][计計]|[经經]理)';

export const chineseFacts: Facts = {
  joints: '',
  frameWords: '喜欢 喜歡 讨厌 討厭 已经 已經 不再 其实 其實 最近',
  numberWords: '',
  cues: {
    name: cues`(?:我叫(?![你他她了])|我的名字[是叫])${noun}`,
    nickname: cues`^(?:[请請]|以[后後])?叫我${noun}`,
    residence: cues`${i}(?:住在|搬到了?|搬去了?|搬家到了?)${noun}`,
    employer: cues`${i}(?:在${noun}(?:工作|上班)|(?:入[职職]|跳槽到)了?${noun}|[辞辭][职職]了|[换換]了?工作|退休了)`,
    occupation: cues`${i}是(?:一[名个個位])?[^,。的]{0,6}?(${trades})`,
    age: cues`${i}(?:今年)?(${count})[岁歲]`,
    maritalStatus: cues`${i}是?([单單]身|已婚|[结結]婚|[离離]婚)`,
    replyLanguage: cues`用(中文|英[文语語]|日[文语語]|法[语語]|德[语語]|西班牙[语語])…(?:回答|回[复覆]|交流)`,
    namedAttribute: cues`我的?(最喜[欢歡]的[^是]{1,5}|生日|地址|[电電][话話]|血型)是${noun}`,
    health: cues`(?:${i}|${kin})(?:不再|不)?(?:[对對]…[过過]敏|患?有…(?:[过過]敏|糖尿病|哮喘|高血[压壓]|不耐)|[怀懷]孕|乳糖不耐)`,
    ownDiet: cues`${i}(?:不再|不)?是?(?:一?[个個名])?(${diets})`,
    standingWish: cues`(?:始[终終]|[总總]是|永[远遠]|一直|以[后後]|今[后後]|每次).{0,16}?(?:回答|回[复覆]|叫我|[称稱]呼我)`,
    toRemember: cues`[记記]住[,:]?我`,
    identity: cues`${i}(?:[来來]自|出生[在于於]|在…[长長]大|是…人(?:[,。]|$)|[会會][说說]…[语語文]|在…[读讀上](?:[书書]|大?[学學])|不再?(?:住在|在…工作))`,
    household: cues`${i}(?:有|[养養]了?)${count}[个個只隻条條]…${people}|${kin}(?:的名字)?(?:叫|今年|住在|在…工作|是|${count}[岁歲])`,
    taste: cues`${i}(?:很|最)?(?:[讨討][厌厭]|不太?喜[欢歡])`,
    passingFeeling: [],
    plainTaste: [],
    fondness: cues`${i}(?:很|非常|最|特[别別])?(?:喜[欢歡]|[热熱]?[爱愛])(?![你这這那])|我的[爱愛]好`,
    routine: cues`${i}(?:每(?:天|周|週|[个個]月|晚)|[经經]常|通常|平[时時]|戒|不再)`,
    possession: cues`${i}(?:有|[买買卖賣]了|[开開])(?:${count}[辆輛套台把架]|…(?:[车車]|房))`,
    lifeEvent: cues`${i}…(?:[结結]婚|[毕畢][业業]|搬家|退休|生了)`,
    deed: cues`${i}(?!…(?:知道|明白|忘))[^,。]{1,16}[了过過]`,
    occasion: cues`旅[游遊行]|婚[礼禮]|[课課]|演唱[会會]|[马馬]拉松|新|去[了过過]`,
    belonging: [],
    speaker: cues`我`,
    ofRelative: cues`^${kin}`,
    secondVerb: cues`并且|而且`,
    wish: cues`我(?:想|要|需要|打算|希望|在找)`,
    asksListener: cues`你能|你可以|[请請]?(?:[帮幫给給]我|告[诉訴]我|推[荐薦])|[请請][问問]`,
    aboutChat: cues`你的(?:回答|建[议議]|想法)|[这這那][个個](?:想法|方案|主意)|[这這]次|[暂暫][时時]|[谢謝]{2}`,
    unreal: cues`如果|假如|要是|[他她][说說]|[听聽][说說]|怎[么麼][说說]`,
    fiction: cues`假[设設]|想象|想像|假[装裝]|我的角色`,
    handsOver: cues`(?:以下|下面)的?(?:文|[邮郵]件|[内內]容|[这這])|翻[译譯]|[润潤]色|改[写寫]`,
    pointsAtText: cues`以下|下面|[这這]|翻[译譯]`,
    salutation: cues`^^(?:尊敬的|[亲親][爱愛]的)`,
    aside: cues`^^(?:[对對]了|[顺順]便[说說]一[下句]|你好|另外)[,。!]*$`,
    resumes: cues`^^(?:[对對]了|[顺順]便)`,
    premise: cues`^^(?:因[为為]|但是?)?我`,
    givesReason: cues`^^因[为為]`,
    reminds: cues`[还還][记記]得`,
    relativeClause: [],
    contrast: cues`^^(?:但|不[过過])`,
    dangling: cues`^^我(?:把它|[买買]了它)`,
    when: cues`昨天|今天|上[周週]|上[个個]月|去年|最近|${count}(?:年|[个個]月|天)前|${count}月`,
    longAgo: cues`${count}年前|以前|小[时時]候|曾[经經]`,
    quantity: [`(?!一)${count}[个個只隻次本台辆輛年元]`],
    negation: cues`不(?![仅僅但只])|[没沒]|[讨討][厌厭]`,
    ended: cues`不再|戒了?|[卖賣]了|[辞辭][职職]|已[经經]不|不…了|^^而?不是`,
    changed: cues`[现現]在|其[实實]|搬|[换換]|改|跳槽|以[后後]`,
    added: cues`也|[还還]|另一`,
    tally: cues`我的…是${count}|我(?:已[经經]|一共)…了${count}`,
    ownHabit: cues`平[时時]|通常`,
    pronoun: cues`它|那|他|她`,
    takesForGranted: cues`因[为為]我`,
    inRole: cues`^^作[为為]`,
  },
};
