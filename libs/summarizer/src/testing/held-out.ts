import { cues as lines } from '../languages/language.js';

// Model-labelled, and written after the cues. Weights may be chosen on them, but no cue may be added for a line here.

export const heldOutRules: Record<string, string[]> = {
  allergies: lines`
    I have a life-threatening allergy to pine nuts.
    Please note that my partner is allergic to feathers.
    Lupin flour triggers a serious reaction in me.
    No shellfish for Grandpa, he's allergic.
    I end up in A&E if there's mustard in my food.
    Our toddler can't have cow's milk.
    FYI I'm allergic to sulfa drugs
    Lavender brings me out in hives.
    Both twins are gluten intolerant.
    The groom has an egg allergy.
    I stop breathing if I get stung by a bee.
    Tree nuts are a serious problem for my daughter.
  `,
  'price limits': lines`
    I don't want to go above $240.
    We've budgeted 6,500 euros for the kitchen.
    £15 per person is the absolute maximum.
    Cap the ad spend at 50 dollars a day.
    Please keep the total below 1000.
    My employer reimburses up to $180 per night.
    There's only 700 left in the account for this.
    Five hundred dollars is my upper limit.
    The car has to cost under 12k.
    i cant go over 35 bucks
    A thousand a month is all the rent I can manage.
    Gifts should be $25 or cheaper.
  `,
  deadlines: lines`
    The grant application has to be in by November 2.
    I must have the translation by 3 pm on Wednesday.
    Our deadline is the end of Q2.
    The parcel needs to reach her before her birthday on the 19th.
    Bids are accepted until Friday noon.
    Wrap this up by Monday.
    The permit runs until July 31, so the work ends then.
    Homework is due in three days.
    I fly out on the 8th and everything must be signed by then.
    Payroll closes at 4 on Thursday.
    We promised the customer a fix within 24 hours.
    January 15 is the drop-dead date.
  `,
  prohibitions: lines`
    Never store tokens in local storage.
    Do not reply to messages from recruiters.
    No alcohol at the party.
    You must not rename any public function.
    Please avoid anything with stairs.
    Smoking rooms are unacceptable.
    My salary is not to be disclosed.
    We aren't allowed to use cloud services.
    Keep the children's photos off social media.
    I forbid you to change the schema.
    Jokes about religion are off the menu.
    Don't, whatever you do, unplug the freezer.
  `,
  approvals: lines`
    Every expense has to be okayed by Tom.
    Get written consent from the parents before posting.
    You need my permission to install packages.
    Contracts aren't final until counsel has reviewed them.
    Always ask me before spending money.
    A second engineer must sign off on each release.
    Discounts above 10% are for the owner to decide.
    Ping me for a yes or no before you cancel anything.
    Nothing is ordered without the chef's approval.
    Travel has to be pre-approved.
    Let me look over the invoice before you send it.
    Database restores happen only on the on-call lead's word.
  `,
  'other languages': lines`
    Meine Tochter hat eine schwere Sesamallergie.
    Das Geschenk darf höchstens 40 Euro kosten.
    Die Unterlagen müssen bis zum 12. Mai beim Amt sein.
    Ruf meinen Vermieter auf keinen Fall an.
    Jede Bestellung geht erst über meinen Tisch.
    Die Kundenliste bleibt im Haus.
    Mi marido es alérgico a la penicilina.
    No puedo pagar más de 700 al mes.
    La solicitud se cierra el 14 de febrero.
    Jamás compartas mi número.
    Cualquier descuento lo tiene que aprobar el gerente.
    Las fotos de los niños no se publican.
    J'ai une allergie grave aux fruits de mer.
    Il ne faut pas dépasser 250 euros.
    Le mémoire doit être déposé le 30 sept. au plus tard.
    N'appelle jamais mon ancien employeur.
    Attends mon accord pour commander.
    Les mots de passe restent hors des journaux.
    Minha filha é alérgica a ovo.
    O aluguel não pode passar de R$ 2.000.
    As inscrições terminam em 9 de março.
    Jamais divulgue meu endereço.
    Toda compra precisa do ok da diretoria.
    Os dados dos clientes ficam no Brasil.
    息子は小麦アレルギーです。
    家賃は8万円以下にしてください。
    申込みは3月15日が締切です。
    私の住所は誰にも教えないでください。
    返金には店長の許可がいります。
    夜10時以降の連絡はお断りします。
    我女儿对海鲜严重过敏。
    房租不要超过四千。
    申请三月十五号截止。
    不许把我的地址告诉任何人。
    退款须经店长批准。
    客戶資料只能留在公司內部。
  `,
};

/** On topics that preferences.jsonl does not have. */
export const heldOutPreferences = lines`
  I dislike e-books and only study from printed material.
  I prefer free, open courses to paid certificates.
  I get nothing out of recorded lectures.
  I avoid study apps that have leaderboards.
  I can't bear songs with heavy autotune.
  I only listen to music on vinyl.
  I have a strong aversion to first-person narration in novels.
  Fantasy series with more than three volumes wear me out.
  I'm not interested in American football at all.
  I refuse to watch any sport that involves animals.
  I like amateur leagues better than professional ones.
  Boxing is too violent for my taste.
  I follow a low-histamine diet.
  I don't eat anything with artificial sweeteners.
  I can't stand the texture of mushrooms.
  I have a severe intolerance to onions and garlic.
  I prefer non-invasive treatments whenever they exist.
  I stay away from supplements of any kind.
  I am uncomfortable with video consultations.
  Meditation has never worked for me.
  I won't consider jobs that involve regular travel.
  I work best in a quiet private office.
  I strongly prefer living near the coast.
  A four-day week is a must for me.
  I only buy solid wood furniture.
  I detest scented candles and air fresheners.
  My home is a plastic-free zone.
  I gravitate towards muted, earthy colours.
  I never buy first-generation devices.
  I insist on phones with a headphone jack.
  I distrust smart home gadgets that need the cloud.
  Touchscreens in cars annoy me.
  I avoid all-inclusive resorts.
  I require a hotel room with blackout curtains.
  I'd much rather stay in a family-run guesthouse.
  Shared bathrooms are a deal-breaker.
  I get motion sick on coaches.
  I always book direct flights, even if they cost more.
  I don't feel safe on motorbike taxis.
  Cycling is my preferred way of getting around a city.
  I invest only in funds without fossil fuels.
  Debt makes me nervous, so I pay cash for everything.
  I garden without pesticides.
  I have no patience for plants that need daily watering.
  I write all my code in a functional style.
  Tabs over spaces, for me.
  I am a strong believer in screen-free parenting.
  Handmade gifts mean more to me than bought ones.
  I shoot film, never digital.
  Large parties are my idea of hell.
`;
