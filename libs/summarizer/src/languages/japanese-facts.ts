import type { Facts } from './facts.js';
import { diets } from './japanese.js';
import { cues } from './language.js';

const count = String.raw`[\d一二三四五六七八九十]{1,6}`;
const i = '(?:私|僕|俺|わたし)';
const people = '(?:息子|娘|子供|子ども|妻|夫|主人|母|父|両親|兄|姉|弟|妹|孫|犬|猫)';
/** A name or a noun, which a particle ends. */
const noun = '([^はがをにでのも、,。 ]{1,16})';
/** Japanese leaves out "I", so a clause is the speaker's unless it names another topic. */
const own = `^(?:${i}[はも]|今は|現在は?|実は|最近|先月|先週|去年|もう){0,3}`;
const trades =
  '(?:看護師|医者|医師|教師|教員|エンジニア|弁護士|大学生|学生|プログラマー|デザイナー|会社員|公務員|料理人|主婦|研究者)';

export const japaneseFacts: Facts = {
  joints: '',
  frameWords: '大好 苦手 最近 現在 先月 先週',
  numberWords: '',
  cues: {
    name: cues`${own}(?:${i}の)?名前は${noun}(?:です|だ)|${own}${noun}と(?:申します|いいます)`,
    nickname: cues`${own}${noun}と呼んで`,
    residence: cues`${own}${noun}(?:に住んで(?:い?ます|いる|いて|おり)|在住|[にへ]引っ?越し(?:まし)?た)`,
    employer: cues`${own}${noun}(?:で働いて(?:い?ます|いる|いて)|に勤めて(?:い?ます|いる)|に(?:転職|入社)し)|${own}(?:(?:会社|仕事)を辞め|退職し|転職し)(?:まし)?た`,
    occupation: cues`${own}(?:職業は)?[^はがを、。]{0,8}?(${trades})(?:です|をして|として働)`,
    age: cues`${own}(\d\d?)[歳才](?:です|になり)`,
    maritalStatus: cues`${own}(独身|既婚|結婚|離婚)(?:です|して(?:い?ます|いる)|しました)`,
    replyLanguage: cues`(日本語|英語|中国語|フランス語|ドイツ語|スペイン語)で…(?:答え|返答|回答|返信|話し)`,
    namedAttribute: cues`(?:${i}の|^)(一番好きな[^は]{1,6}|好きな[^は]{1,6}|誕生日|住所|電話番号|血液型)は([^、。]{1,24}?)です`,
    health: cues`(?:${own}|${people}[はがに])[^はが、。]{0,14}(?:アレルギー|不耐症|糖尿病|喘息|高血圧|持病)(?:です|で[、,]|が(?:あ|出)|を持|持ち|なの|なん|では(?:あり|な))|妊娠(?:中です|して)`,
    ownDiet: cues`${own}(${diets})(?:主義者?)?(?:です|なの|なん|にな|では|をやめ)`,
    standingWish: cues`(?:いつも|常に|必ず|今後|これから).{0,20}?(?:答えて|返答して|回答して|返信して|話して|呼んで)`,
    toRemember: cues`${i}.{1,40}覚えておいて`,
    identity: cues`${own}[^はが、。]{1,12}(?:出身です|生まれです|で育ち|を専攻|語を話[しせ]ます|に住んでいません)|一人暮らし(?:です|をして)`,
    household: cues`${people}(?:が|を)…(?:います|いる|飼って)|${people}の名前は|${people}は…(?:[歳才]です|といいます|に住んで|で働いて)`,
    taste: cues`${own}[^はが、。]{1,14}[がは](?:大?嫌い|苦手|好きでは|好きじゃ)`,
    passingFeeling: [],
    plainTaste: [],
    fondness: cues`${own}[^はが、。]{1,14}[がは]大?好き(?:です|だ|で(?!は))|趣味は`,
    routine: cues`${own}(?:毎(?:日|朝|晩|週|月)|週に?${count}回).{0,24}?ます|を(?:やめ|辞め)ました|もう…(?:ていません|ません)`,
    possession: cues`${own}[^はが、。]{0,12}(?:車|家|マンション|自転車|ピアノ|ギター)を…(?:持って|買いました|売りました)|に乗っています`,
    lifeEvent: cues`${own}[^はが、。]{0,10}(?:結婚|卒業|出産|退職|引っ越)し(?:ました|ます)`,
    deed: cues`${own}(?!…(?:わかり|分かり|思い|聞き))[^はが、。]{1,30}ました`,
    occasion: cues`旅行|結婚式|教室|コンサート|マラソン|新しい|に行き`,
    belonging: [],
    speaker: cues`${i}|${own}[^はが、。]{1,30}(?:ます|ました|ません|[がは]大?好き)|趣味は|${own}[^はが、。]{1,14}[をはが](?:食べ|飲[みめ]|食べられ)(?:ません|ない)`,
    ofRelative: cues`${people}[はがのに]`,
    secondVerb: cues`いて|おり`,
    wish: cues`たい(?:です|と|の)|探して|つもり|ようと思`,
    asksListener: cues`(?:教えて|考えて|作って|提案して)(?:ください|下さい|くれ|[。!]?$)`,
    aboutChat: cues`(?:その|この)(?:案|アイデア|回答|答え)|今回|とりあえず|ありがとう|^^(?:それ|これ)`,
    unreal: cues`もし|仮に|としたら|だったら|と言って|と言いました|そうです|らしい`,
    fiction: cues`想像して|と仮定|という設定|のふりを`,
    handsOver: cues`(?:以下|次)の(?:文|メール|手紙|テキスト)|(?:翻訳|要約|添削|校正|英訳)して`,
    pointsAtText: cues`以下|次の|この|これ`,
    salutation: cues`^^(?:拝啓|.{1,12}様,?$)`,
    aside: cues`^^(?:ちなみに|ところで|こんにちは|あと)[、,。!]*$`,
    resumes: cues`^^(?:ちなみに|ところで)`,
    premise: cues`(?:ので|ですが|ますが)[、,]?$`,
    givesReason: cues`ので`,
    reminds: cues`覚えて`,
    relativeClause: [],
    contrast: cues`^^(?:でも|しかし)`,
    dangling: cues`^^(?:それ|そこ|あれ)[をはにで]`,
    when: cues`昨日|今日|先週|先月|去年|昨年|最近|${count}(?:年|[かヶ]月|週間|日)前|${count}月`,
    longAgo: cues`${count}年前|昔|子供の頃|以前`,
    quantity: [`${count}(?:人|匹|回|冊|台|個|本|年|円|キロ)`],
    negation: cues`ません|ない|嫌い|苦手`,
    ended: cues`もう…(?:ません|ない)|(?:やめ|辞め|売り|治り)ました|なくなりました|ではなく`,
    changed: cues`今は|現在|実は|引っ?越|転職|になりました|今後|これから`,
    added: cues`もあり|も好き|にも|他に`,
    tally: cues`${i}の…は${count}|(?:これまで|今まで)に?…${count}`,
    ownHabit: cues`普段`,
    pronoun: cues`それ|その|そこ`,
    takesForGranted: cues`ので|ですが|ますが`,
    inRole: cues`として[、,]$`,
  },
};
