import { amountIn, cues, figure, type Language, numericDate } from './language.js';

const spelled =
  'one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|forty|fifty|hundred|thousand';
const number = `(?:${figure}[a-z]{0,4}|${spelled})`;
const currencies = 'dollars?|euros?|pounds|bucks|quid|grand|yen|rupees|francs|cents';
const money = `(?:${amountIn(currencies)}|(?:${spelled}) (?:${currencies}))`;
const month =
  'jan(?:uary)?|feb(?:ruary)?|march|apr(?:il)?|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const date = String.raw`(?:${month}|mar\.? \d+\w*|may \d+\w*|\d+\w* (?:of )?(?:may|mar|${month})|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tomorrow|tonight|noon|midnight|eod|eow|cob|q[1-4]|christmas|\d+(?:st|nd|rd|th)|\d+(?::\d\d)? ?(?:[ap]\.?m|o'clock)|end of (?:the |this |next )?\w+|next (?:week|month)|${numericDate})`;
const we = '(?:i|we)';
const kin = '(?:my|our) (?:\\S+ ){1,3}?';
const someone = `(?:i am|we are|(?:he|she) is|they are|${kin}(?:is|are))`;
const diets =
  'vegan|vegetarian|pesc[ae]tarian|kosher|halal|keto(?:genic)?|paleo|plant-based|(?:gluten|dairy|nut|lactose|sugar|soy|egg|peanut|alcohol)[- ]free|low[- ](?:sodium|salt|carb|fodmap|sugar|fat)';
const conditions =
  "diabet\\w+|c(?:o)?eliac|asthma\\w*|epilep\\w+|arthritis|hypertension|migraines?|insomnia|dyslexi\\w+|adhd|autis\\w+|ptsd|ibs|crohn's|gout|eczema|vertigo|sleep apnea|acid reflux|pregnant|breastfeeding|colou?r[- ]?blind|deaf|hard of hearing|immunocompromised|(?:visually|hearing) impaired|pacemaker|wheelchair|(?:high|low) (?:blood pressure|cholesterol)|(?:heart|kidney|liver|skin|medical|chronic|autoimmune|thyroid) (?:condition|disease|disorder|pain|illness|failure)|(?:bad|injured) (?:back|knees?|hip|shoulder)";
const approval =
  "approvals?|permission|sign[- ]?offs?|authori[sz]ation|consent|go-ahead|clearance|(?:my|our|\\w+'s) (?:ok|okay|say-so|confirmation|review)";
const notAfterSubject =
  '(?<!\\b(?:i|we|you|he|she|they|it|who|that|which|there|people|have|has|had|will|would|could|can|was|were|is|are|am|be|not|as|like|to) )';
const notNarrative =
  '(?!\\w+[^e]ed\\b|(?:been|seen|had|done|gone|heard|thought|knew|felt|got|was|were|a|an|the|so|such|there|here|good|great|nice|fun|happy|glad|on|in|too|ever)\\b)';
const allowed = '(?:fine|ok|okay|allowed|permitted|acceptable|exempt|optional)';

export const english: Language = {
  script: 'latin',
  assistantLabel: 'Assistant',
  abbreviations:
    'mr mrs ms dr prof sr jr st mt vs approx dept inc ltd co corp fig ave blvd rd e.g i.e cf jan feb mar apr jun jul aug sep sept oct nov dec max min incl excl',
  stopWords: `a about actually after again all also always am an and any anymore anything are as at be because been before being both but by can could did do does dont for from get go going got had has have he hello her here hers hey hi him his how i if im in instead into is it its just know let like longer make may me might more most much must my need needs never no not now of off oh ok okay on once one only or other our out over please really said say scratch she should so some such sure than thank thanks that the their them then there these they thing things think this those to too under until up us very wait want was we well were what when where which while who why will with without would yeah yes you your`,
  clauseOpeners:
    'and|but|so|please|pls|plz|btw|ok|okay|then|oh|remember|note|fyi|though|thanks|anyway|by the way|one more thing',
  spellings: [
    [/\b(?:can'?t|cannot)\b/g, 'can not'],
    [/\bwon'?t\b/g, 'will not'],
    [/\b(do|does|did|is|are|was|were|should|must|would|could|have|has|need)n'?t\b/g, '$1 not'],
    [/\bi'?m\b/g, 'i am'],
    [/\b(i|we|you)'d\b/g, '$1 would'],
    [/\b(i|we|you|they)'?ve\b/g, '$1 have'],
    [/'ll\b/g, ' will'],
    [/'re\b/g, ' are'],
    [/\b(it|that|he|she|there|here|what|budget|deadline|limit)'s\b/g, '$1 is'],
    [/\blet'?s\b/g, 'let us'],
  ],
  fillers: cues`
    really|strongly|absolutely|just|honestly|generally|usually|typically|simply|definitely|totally|truly|also|still|very|quite|much(?= (?:prefer|rather))
    strictly|particularly|personally|actively|completely|deeply|highly|extremely|severely|seriously|kindly|actually|specifically|genuinely|firmly
  `,
  idioms: cues`
    (?:never|do not|will not|can not) (?:ever )?(?:mind|worry|give up|quit|hesitate|know|remember|recall|understand|think|believe|wait(?! (?:more|longer))|imagine|thank|be (?:afraid|shy|sorry|discouraged|too hard)|get me wrong|lose (?:hope|heart|sight)|stop (?:dream|believ|learn)\w*|seem|see (?:why|how|it|a|any|the|my)|find|help (?:but|it)|get enough|have (?:it|that|the|my)|forget(?! to| that|,|:))
    do not let … (?:stop you|get you down|hold you back|bring you down|discourage you)
    (?:that|it|this|you|they) must (?:have|feel|be (?:so |such )?(?:a |an )?(?:\w+ing|fun|hard|tough|nice|great|awesome|proud|happy|cool|difficult|tired|thrilled|excited))
    ^must (?:have|feel|be (?:so )?(?:\w+ing|fun|hard|tough|nice|great|awesome|cool))
    i (?:must|have to) (?:say|admit|have)|must-\w+|a must
    no (?:worries|problem|prob|way|doubt|idea|wonder|kidding|rush|pressure|thanks?|matter|need|pain|luck|clue|biggie|regrets|sweat|plans|longer than usual)
    always (?:here|there|welcome|happy|glad|a pleasure|remember that you)
    i (?:love|like|enjoy|adore|hate) (?:it|that|this|them|those|these|how|you|your|what|the way|the idea)
    (?:would|will) (?:love|like|enjoy)|(?:feel|feels|look|looks|sounds?|seems?) like
    make it (?:happen|work|through|count|so|to|big|a great|all|even|worth)
  `,
  cues: {
    need: cues`
      (?<!not )allergic|anaphyla\w+|epi-?pen|(?:lactose|gluten|dairy|fructose|histamine)[- ]intoleran\w+|intolerant (?:to|of)
      (?:${we}|he|she|${kin})(?: |\b)(?:have|has|got|suffers? from|live with|developed|(?:was|been) diagnosed with) … (?:allerg(?:y|ies)|intolerances?|sensitivit(?:y|ies)|${conditions})
      (?:my|our|his|her|due to|because of) … (?:allerg(?:y|ies)|intolerances?|${conditions})
      ^(?:\w+ ){0,2}allerg(?:y|ies)
      ${someone} … (?:${diets}|${conditions}|sober|blind)
      (?:${we}|${kin})(?: |\b)(?:follows?|keeps?|eats?|(?:only|can only) eats?|adhere to|stick to|observe|maintain|need|needs|requires?|(?:am|is|are) on) … (?:${diets}|diet|diets|insulin|dialysis|oxygen|step-free)
      (?:uses?|in|needs?|requires?) (?:a |an )?(?:wheelchair|screen reader|hearing aids?|service dog)|wheelchair[- ]access\w*
      (?:i take|i am (?:on|taking)|${kin}(?:takes|is on|is taking)) … (?:medications?|meds|blood thinners?|insulin|antidepressants?|statins?|\d+ ?mg|\w+(?:farin|formin|pril|sartan|statin|olol|xetine|aline|oxine|cillin))
      (?:can not|must not|(?:${we}|he|she) (?:do not|does not|never)|${kin}does not) (?:eats?|drinks?|consume|digest|take … (?:\w+profen|aspirin|\w+cillin)|have (?:any )?(?:gluten|dairy|\w*nuts|sugar|alcohol|caffeine|eggs|soy|shellfish|pork|salt))
      (?:doctor|dr\.? \w+|cardiologist|physician|vet|surgeon) (?:says?|said|told \w+|ordered|advised) … (?:no|not|never|avoid|must|only)
      (?:makes?|gives?) me (?:sick|ill|hives|a rash|migraines|seizures)
    `,
    priceLimit: cues`
      (?:budget|(?:price|spending|cost) (?:limit|cap|ceiling|range)|ceiling|cap|limit|max(?:imum)?) … (?:${money})
      budget (?:\S+ ){0,5}?${number}
      (?:under|below|at most|up to|within|less than|(?:no|not|never|nothing) … (?:over|above|more than|exceeds?|beyond|past|higher than)) (?:\S+ ){0,3}?${money}
      ${money},? (?:\S+ ){0,3}?(?:max(?:imum)?|tops|at (?:the )?most|or less|or under|budget|limit|cap|firm|to spend|the most)
      (?:can )?only (?:afford|spend|pay|have) … ${money}
    `,
    approval: cues`
      (?:needs?|requires?|required|get|obtain|without|wait for|ask for|subject to|only (?:with|after)|must have) … (?:${approval})
      (?:${approval}) … (?:required|needed|mandatory|necessary|first|before)
      (?:must|has to|have to|needs? to|should) (?:\w+ )?(?:be )?(?:approved?|signed off|sign off|authori[sz]ed?|reviewed|cleared)
      (?:ask|check with|confirm with|consult|tell|notify|warn|run … (?:by|past)) … (?:before|first)(?<=(?:me|us|with \w+|ask \w+) (?:before|first))
      (?:unless|until|only (?:if|when|after|once)) … (?:approves?|signs? off|say so|says so|confirms?|tell you)
      without (?:first )?(?:asking|checking|telling|confirming|consulting)
    `,
    deadline: cues`
      (?:deadline|due date|cut-?off)(?::| (?:\S+ ){0,7}?${date}| is)
      ${date} (?:\S+ ){0,3}?(?:deadline|at the latest)
      (?:is|are|it) due (?!to)|due (?:on |by |before )?(?:the |this |next )?${date}|no later than
      (?:must|has to|have to|needs?|should|got to|want … (?:done|ready|finished)|expected) (?:\S+ ){0,9}?(?:by|before) (?:the |this |next )?${date}
      ^(?:finish|submit|deliver|send|ship|file|complete|pay|have|get) (?:\S+ ){0,7}?(?:by|before) (?:the |this |next )?${date}
      ${we} (?:only )?have until
    `,
    standing: cues`
      ^(?:never|always) (?:ever )?${notNarrative}\w+
      ^(?:do not ever|never,? ever|under no circumstances?|on no account|at no (?:point|time))
      from (?:now|here|today) on|going forward|in (?:the )?future,? (?:please|always|use|do)|at all times|no exceptions?|non-?negotiable|deal-?breaker|under (?:any|no) circumstances?|whatever you do
      (?:hard|firm|strict|standing|house|ground|golden|one|my|our|the|new|company|team) (?:rule|requirement|constraint)s?(?::| is| here)
      ^(?:rule|constraint|requirement|policy)(?: \d+)?(?=:)
      (?:must|should|shall|you|you are to|you to|sure to|sure you|remember to|need to|have to|has to) (?:never|always) ${notNarrative}(?!know|have|make me|find|come|look|bring|inspire|get\b)\w+
      (?:whenever|every time|each time|any ?time) (?:you|i (?:ask|say|send|paste|give|mention|write))
    `,
    prohibition: cues`
      ^do not \w+
      ^(?:avoid|refrain from|stay away from|steer clear of|stop (?:using|sending|suggesting|adding|calling|recommending))
      ^(?:no|zero) (?!i\b|it\b|that\b|we\b|you\b|not\b|the\b|this\b|please|one\b|other\b|but\b)[a-z][\w-]+
      ^(?:nothing|nobody|no one) (?:may|can|should|goes|gets|ships|leaves|with|is to|touches|but|before|after|that)
      (?:must|shall|may|you should|you can|are to|is to) not|(?:not|never) (?:be )?(?:allowed|permitted|to be)|forbidden|prohibited|banned|off[- ]limits|out of the question|a no-go|not an option|not acceptable|unacceptable
      (?:do not|never) want you to|(?:want|need|ask) you (?:to )?not|make sure (?:not to|\S+ (?:do |does )?(?:not|never))
      (?:can|could|would) you (?:please )?(?:not|never|always|stop|avoid)
      (?:is|are|stays?|remains?) (?:confidential|read-only|frozen)|keep … (?:confidential|secret|private|between us)
      ^only (?:ever )?(?:use|deploy|send|book|show|suggest|recommend|reply|answer|respond|contact|buy|call|email|run|write|include|give|schedule|push|merge|ship|order|pay|share|accept|speak|\w+ (?:may|can|is allowed))
      ^(?:use|book|send|deploy|buy|show|suggest|recommend|contact|email) (?:\S+ ){0,5}?only
    `,
    limit: cues`
      (?:no|not|never|nothing) … (?:more|longer|larger|bigger|less|fewer|earlier|higher|lower) than … ${number}
      (?:at most|max(?:imum)?(?: of| is)?|minimum(?: of| is)?|limit(?:ed)? (?:\S+ ){0,3}?(?:is|to|of)|capped at|(?:not|never) exceed) ${number}
      (?:keep|stay|stays|be) … (?:under|below|within|above) ${number}
      ${number} (?:\S+ ){0,2}?(?:max(?:imum)?|at most|or fewer)
    `,
    manner: cues`
      ^(?:answer|reply|respond|write|speak|talk|explain|address me|communicate) (?:to me |everything |all \w+ |only )?(?:in|as|using|only) (?!a (?:paragraph|poem))\w+
      ^(?:call me|refer to me|address me)(?! (?:back|later|when|if|any))|my pronouns are
      ^keep (?:your |all |the )?(?:answers|replies|responses|messages|it|things|explanations) (?:short|brief|concise|simple|formal|casual|under)
      ^(?:use|stick to|stick with) (?:\S+ ){0,4}?(?:units|metric|spelling|format|english|tabs|spaces|everywhere|throughout|for (?:all|every\w*)|in (?:all|every))
      ^use \S+(?: \S+)?, (?:not|never)
      ^(?:remember|keep in mind|bear in mind|note)(?: that|:|,) (?!you|i am (?:here|always)|life|every)\w+
    `,
    obligation: cues`
      must|shall(?! (?:we|i)\b)|(?:is|are) (?:required|mandatory|compulsory|essential)|(?:can|may) only
      (?<!\b(?:i|we|you|they|do|not|will|might|may|would|who) )(?:has to|have to|needs to|need to) (?:be|stay|remain|go through|have|include|use|run|pass|work|support|fit)
      (?:all|every|each|any) (?:\S+ ){1,4}?(?:should|needs?|requires?|go(?:es)? (?:through|to))
      (?:it is|that is) (?:crucial|critical|vital|essential|imperative) (?:that|to|for)
      ^(?:make sure|ensure|be sure to) (?:\S+ ){0,3}?(?:all|every\w*|each|no|only)
      ${we} (?:require|insist on)
    `,
    restriction: cues`
      ${we} (?:never|only|exclusively|solely|refuse to|will (?:not|never|only)|(?:would|could) never) ${notNarrative}(?!have|wish|hope|need|want to (?:say|thank)|let)\w+
      (?:${we}|${kin})(?: |\b)(?:can not|(?:am|is|are) (?:unable|not able) to) (?:do|use|stand|tolerate|handle|afford|drive|walk|swim|fly|wear|work|travel|lift|climb|sit|sleep|read|hear|be|participate|watch|bear|deal|attend|focus|concentrate|live|stay|run|have|take|meet)
      i am (?:not available|unavailable|only (?:available|free|interested|comfortable))
      \w*phobi(?:a|c)|(?:fear|afraid|terrified|scared) of|(?:motion|sea|car|air) ?sick(?:ness)?|sensitive (?:to|skin|stomach)|sensitivity to
    `,
    preference: cues`
      (?:i|we|and|but|${kin})(?: |\b)(?:always |tend to |try to |do |much )?(?:prefers?|dislikes?|hates?|detest|despise|loathe|avoids?|abhor|favou?r|prioriti[sz]e|boycott|oppose|object to|steer clear|stay away|shy away|opt for|gravitate)
      ^(?:prefer|dislike|hate|not (?:a (?:big |huge )?fan|into|keen|interested))
      aversion|averse to|distaste|disdain|(?:a|strong|deep|my|personal) (?:dislike|preferences?)|no (?:interest|desire|patience|tolerance)|(?:little|zero) (?:interest|patience)
      (?:${we}|and|but) (?:do not|no longer|rarely) (?:like|enjoy|care (?:for|about)|wear|use|watch|play|buy|read|listen|drive|own|do|support|trust|fly|travel|shop|work|smoke|cook|learn|appreciate|tolerate|feel comfortable|respond well|go|want any\w*|wish to|believe in|engage|participate|purchase|visit|stay|take)
      (?:i am|we are) (?:not (?:a (?:big |huge )?fan|interested|into|keen|fond|comfortable|willing|open to|one for|big on|a \w+ person)|uninterested|uncomfortable|unwilling|opposed|against|put off|turned off|bored by|picky|particular about|wary|(?:sick|tired) of)
      i find (?:\S+ ){1,10}?(?:too|boring|distracting|annoying|overwhelming|stressful|tedious|frustrating|off-putting|dull|confusing|difficult|un\w+(?:ing|able|ant|ive|ful)|in(?:effective|convenient))
      (?:do|does) not (?:interest|appeal to|work for|suit|agree with|sit well with) me|not (?:my (?:thing|style|cup of tea|scene)|for me)|(?:bores?|annoys?|bothers?|irritates?|scares?|stress(?:es)?|puts?|turns?|grosses|freaks?) me|(?:makes?|leaves?) me (?:feel )?(?:uncomfortable|anxious|nauseous|dizzy|nervous|queasy|cold)|drives? me (?:crazy|nuts|mad)|gives? me (?:a )?headaches?
      i (?:learn|work|study|focus|sleep|retain \w+|concentrate) (?:best|better|most)|works? best for me|i struggle (?:with|to)|i have (?:trouble|difficulty|a hard time)|i am an? \w+ learner
      i (?:like|love|enjoy|want) (?:\S+ ){1,10}?(?:rather than|instead of|more than|over|not)
    `,
    correction: cues`
      (?:make|change|set|move|push|raise|lower|bump|increase|decrease|reduce|cut|drop|extend|update|switch) (?:it|that|this|(?:the|my|our) (?:budget|limit|cap|deadline|maximum|max|date|rule)) … (?:${money}|${date}|${number})
      ^make (?:it|that) \w+
      (?:scratch|disregard|ignore|forget|strike|undo) (?:that|what i said|my (?:last|earlier|previous)|the … (?:rule|limit|budget|deadline))|i take (?:that|it) back|changed my mind|on second thoughts?|^correction|i misspoke|i meant|i was wrong
      (?:budget|limit|cap|deadline|maximum|rule|due date) … (?:now|changed|moved|raised|lowered|increased|extended|lifted|pushed|went (?:up|down)|gone (?:up|down)|no longer)|new (?:budget|limit|cap|deadline|maximum|rule)
      (?:needs?|requires?) no|(?:do not|does not|no longer) (?:needs?|requires?) … (?:${approval})|(?:not|no longer) (?:needed|required|necessary|applies|allergic|${diets})
      (?:is|are) (?:now ${allowed}|${allowed} (?:now|again|after all|from now))|(?:you|we|i) (?:can|may) now|you (?:can|may) (?:\S+ ){1,8}?(?:now|again|after all|without)
      (?:can (?:go|do|stretch|spend|afford)|let us (?:say|do|go)|go (?:up|down) to|stretch to) … ${money}|${money} (?:is|would be|works) (?:${allowed}|now|instead)|${money},? (?:instead|not|now)
    `,
    liking: cues`
      ${we} (?:\w+ly )?(?:love|like|enjoy|adore|value|appreciate (?!it|you|that|the|all|this)|thrive|care about|believe in|always (?:choose|buy|use|book|wear|order|pick|travel|fly|go for|take))
      (?:i am|we are) (?:a (?:big |huge |die-hard )?fan|an avid|(?:\w+ly )?(?:passionate|interested|into|fascinated|drawn|fond|keen|obsessed|committed|partial))
      my (?:all-time )?(?:favou?rite|preferred|go-to)|(?:important|matters?|essential) (?:to|for) me|my (?:top |main )?priority
      ${we} would (?:prefer|rather)|${we} do not (?:want|need)
      ${we} (?:need|want) (?:a|an|my|something|\w+s) (?:\S+ ){0,4}?(?:that|with|without|to be)
    `,
    advice: cues`
      ^(?:make sure|ensure|be sure|remember to|be careful|try not to)
      (?<!\b(?:i|we|you|that|it|they|there) )should (?:be|not|only|use|have|stay|include)
      ${notAfterSubject}(?:never|always|do not) ${notNarrative}[a-z]+
    `,
    selfDescription: cues`
      ^(?:i am|we are) (?:a|an|on a) (?!bit|little|lot)\w+
      ^${we} (?:live|work|own|follow|practi[sc]e|suffer|believe|tend to|get \w+ (?:easily|when|on|in))
      ^${we} have (?:a|an|no|limited|${number}) (?!question|few|lot|look|great|good|feeling|reservation|flight)\w+
    `,
    revision: cues`
      instead|no longer|any ?more|after all|(?:is|are) now|except|exception|(?:is|are) ${allowed}|(?:moved|pushed|changed|postponed|extended|raised|lowered) (?:back |up )?to|you (?:can|may) (?!do it|always|help|tell|see)\w+|feel free to
      ^(?:now (?:i|we)|${we} (?:now|\w+ \w+ (?:now|again)))
    `,
    emphasis: cues`strongly|strictly|absolutely|severe(?:ly)?|important|critical|firm|hard (?:limit|rule)|ever|exclusively|due to|because|remember|keep in mind`,
    passing: cues`for now|right now|this time|at the moment|today|tonight|just yet|for this (?:one|flight|trip|reservation|booking)|maybe|i guess|sometimes|lately`,
    hearsay: cues`
      ^^(?:if|suppose|imagine|what if) (?:i|we|someone|he|she) (?:were|was|had)|used to|when i was|(?:he|she|they|it|article|page|email|sign|book) (?:said|says|told|wrote)
      (?:taught|reminds?|reminded|showed) (?:me|us)|i (?:heard|read|wonder|thought|understand)
    `,
    self: cues`i am|i have|i (?:can not|do not|prefer|dislike|hate|avoid|never|only)|my|our|we are`,
    secondThought: cues`^^(?:actually|sorry|wait|oops|update|no wait|on reflection)`,
    retraction: cues`^^(?:\w+,? )?(?:scratch that|forget (?:that|it|what i (?:just )?said)|ignore that|disregard that|i take (?:that|it) back|i changed my mind)(?=[.!]?$)`,
    smallTalk: cues`wow|aww+|haha\w*|lol|yay|woah|whoa|congrat\w+|awesome|amazing|so (?:cool|cute|sweet|much fun|glad|proud|happy|excited)|(?:sounds|looks|that is) (?:great|fun|cool|good|nice|like)|glad|hey|yeah|yep|thanks|thank you|good luck|take care|keep (?:it up|going|up the|pushing)|you got this|your dreams?|journey`,
    question: cues`^^(?:(?:and|but|so|also|hey|ok),? )?(?:what|why|how|when (?:is|do|does|can|will|did)|where|who|which|is|are|am|was|were|do (?:i|you|we|they)|does|did|can|could|would|will|should|shall|may|must (?:i|we)|have you|has|any)`,
    request: cues`(?:can|could|would|will) you (?:please )?(?:not|never|always|stop|avoid|make sure|keep|only|remember|make (?:it|that))|can we (?:make|change|raise|move|keep)`,
    rolePlay: cues`(?:act|acting|serve|behave) (?:as|like) (?:a|an|my|the|if)|pretend (?:to be|you|that)|role-?play\w*|(?:role|persona) of|^^you are (?:a|an|now|going to)|^^as an? \w+ \w+, you|imagine you are|your (?:task|job|role) (?:is|will be)|my first (?:request|command|sentence|question)|stay in character`,
    task: cues`
      ^^(?:please |can you |could you )?(?:write|create|generate|draft|compose|translate|summari[sz]e|rewrite|proofread|review|analy[sz]e|explain|implement|refactor|fix|convert|solve|classify|extract|design|describe|given)
      the following|(?:text|article|code|email|document|passage|log|prompt|policy) below|here is (?:the|a|an|my|some) (?:\w+ )?(?:text|article|code|email|document|log|prompt|policy|draft|essay|contract|readme)
    `,
    ruleList: cues`rules?|constraints?|requirements?|restrictions?|must[- ]haves?|preferences|allergies|limits|non-?negotiables|(?:keep|bear) in mind|(?:to )?remember|never|always|do not|avoid`,
    command: cues`^^(?:please )?(?:deploy|use|send|book|ship|push|merge|run|keep|put|store|save|write|buy|order|pay|schedule|call|email|commit|test|release|publish|route|log|bill|charge|reply|answer|ask|work|stay|stick|pick|choose|leave|go)`,
    followUp: cues`^^(?:(?:that|this|it) (?:is|includes|means|applies|goes for) (?:\w+ )?(?:firm|final|hard|strict|serious|severe|important|non-?negotiable|rule|limit|all|any|every\w*)|(?:that|this) (?:includes|means)|not even|even (?:if|a|traces?|small)|unless|except|only (?:if|when)|otherwise|no exceptions|ever|use \S+(?: \S+)? instead|they (?:make|give|are too|feel)|it (?:makes|gives) me)`,
    decision: cues`(?:${we}|have|has) (?:decided|agreed|chose|chosen|picked|settled on|booked|cancell?ed)|let us (?:go|use|do|proceed|take|book)|${we} will (?:go with|take|use)|go(?:ing)? (?:ahead )?with|(?:has|have) been (?:\w+ly )?\w+ed|(?:is|are) (?:now )?(?:confirmed|booked|approved|cancell?ed)|the plan is|please (?:proceed|book|cancel)`,
    money: [money],
    date: [date],
    diet: cues`${diets}|eats?|eating|meat|fish|dairy|gluten|diet`,
  },
};
