import { amountIn, cues, figure, type Language, numericDate } from './language.js';

export const spelled =
  'one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|forty|fifty|hundred|thousand';
const number = `(?:${figure}[a-z]{0,4}|${spelled})`;
const currencies = 'dollars?|euros?|pounds|bucks|quid|grand|yen|rupees|francs|cents';
const money = `(?:${amountIn(currencies)}|(?:${spelled}) (?:${currencies}))`;
export const month =
  'jan(?:uary)?|feb(?:ruary)?|march|apr(?:il)?|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const date = String.raw`(?:${month}|mar\.? \d+\w*|may \d+\w*|\d+\w* (?:of )?(?:may|mar|${month})|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tomorrow|tonight|noon|midnight|eod|eow|cob|q[1-4]|christmas|thanksgiving|easter|new year|halloween|(?:month|quarter|year)[- ]end|close of business|\d+(?:st|nd|rd|th)|\d+(?::\d\d)? ?(?:[ap]\.?m|o'clock)|end of (?:the |this |next )?\w+|(?:next|this) (?:week|month)|the weekend|${numericDate})`;
const we = '(?:i|we)';
const kin = '(?:my|our) (?:\\S+ ){1,3}?';
const someone = `(?:i am|we are|(?:he|she) is|they are|${kin}(?:is|are))`;
const patient = '(?:me|him|her|us|(?:my|our) \\w+)';
const period = `(?:${number}|a) (?:more |working |business )?(?:hours?|days?|weeks?|months?)`;
export const diets =
  'vegan|vegetarian|pesc[ae]tarian|kosher|halal|keto(?:genic)?|paleo|plant-based|(?:gluten|dairy|nut|lactose|sugar|soy|egg|peanut|alcohol)[- ]free|low[- ](?:sodium|salt|carb|fodmap|sugar|fat)';
export const conditions =
  "diabet\\w+|c(?:o)?eliac|asthma\\w*|epilep\\w+|arthritis|hypertension|migraines?|insomnia|dyslexi\\w+|adhd|hiv|autis\\w+|ptsd|ibs|crohn's|gout|eczema|vertigo|sleep apnea|acid reflux|pregnant|breastfeeding|colou?r[- ]?blind|deaf|hard of hearing|immunocompromised|(?:visually|hearing) impaired|pacemaker|wheelchair|(?:high|low) (?:blood pressure|cholesterol)|(?:heart|kidney|liver|skin|medical|health|chronic|autoimmune|thyroid|respiratory|mobility|back|knee|joint|digestive|sleep|anxiety) (?:conditions?|disease|disorder|pain|illness|failure|issues|problems|injury)|(?:bad|injured) (?:back|knees?|hip|shoulder)";
const allergens =
  'gluten|wheat|dairy|milk|lactose|\\w*nuts?|almonds?|cashews?|sesame|sugar|alcohol|caffeine|eggs?|soya?|\\w*fish|shrimp|seafood|pork|salt|latex';
const approval =
  "approvals?|permission|sign[- ]?offs?|authori[sz]ation|consent|go-ahead|clearance|blessing|thumbs[- ]up|yes from|(?:my|our|\\w+'s) (?:ok|okay|say-so|confirmation|review)";
const notAfterSubject =
  '(?<!\\b(?:i|we|you|he|she|they|it|who|that|which|there|people|have|has|had|will|would|could|can|was|were|is|are|am|be|not|as|like|to) )';
const notNarrative =
  '(?!\\w+[^e]ed\\b|\\w{3,}ing\\b|\\w+[^su\\W]s\\b|(?:up|full|saw|been|seen|had|done|gone|heard|thought|knew|felt|got|was|were|a|an|the|so|such|there|here|good|great|nice|fun|happy|glad|on|in|too|ever)\\b)';
const feelings =
  '(?:amaz|excit|reward|thrill|inspir|frustrat|exhaust|relax|satisfy|kidd|jok|challeng)ing|fun|hard|tough|nice|great|awesome|proud|happy|cool|difficult|tired|thrilled|excited|wonderful|incredible|journey|relief|blast|wrong';
const momentary =
  'just|really|actually|also|still|am|have|had|do|did|will|would|can|could|might|should|need|want|think|hope|guess|know|see|mean|agree|understand|appreciate|believe|bet|wish|wonder|remember|confirm|made|took|went|found|met|won|lost|bought|ran|said|told|gotta|that|it';
const allowed = '(?:fine|ok|okay|allowed|permitted|acceptable|exempt|optional)';

export const english: Language = {
  script: 'latin',
  abbreviations:
    'mr mrs ms dr prof sr jr st mt vs approx dept inc ltd co corp fig ave blvd rd e.g i.e cf jan feb mar apr jun jul aug sep sept oct nov dec max min incl excl',
  stopWords: `a about actually after again all also always am an and any anymore anything are as at be because been before being both but by can could did do does doesn don dont didn isn ll re s t m ve for from get go going got had has have he hello her here hers hey hi him his how i if im in instead into is it its just know let like longer luck make may me might more most much must my need needs never no not now of off oh ok okay on once one only or other our out over please really said say scratch she should so some such sure than thank thanks that the their them then there these they thing things think this those to too under until up us use using very wait want was we well were what when where which while who why will with without worries would yeah yes you your`,
  vagueWords:
    'amazing awesome beautiful best better big blast blessed brilliant bye challenge cheers congrats cool crazy cute definitely dream easy encourage enjoy enjoyed excellent excited experience fantastic favorite feel feeling feels felt fun glad goal gonna good goodbye gorgeous gotta grateful great guess happy hard heart hello hey hope huge idea impact important incredible inspiration inspire inspired inspiring joy journey keep kind kinda life lot lots love loved lovely luck lucky matter means memories mind moment moments motivate motivated motivation much nice okay passion passionate peace perfect pic picture photo photography please positive pretty proud remind reminder reminds reminded share shares sorry sounds special stoked strength strong stuff super support sure sweet thank thanks thing things thrilled together tough true vibe vibes wait wanna way whoa wild woah worth wow yay yeah yep yes yup',
  clauseOpeners:
    'and|but|so|please|pls|plz|btw|ok|okay|then|oh|remember|note|fyi|though|thanks|anyway|by the way|one more thing',
  spellings: [
    [/\b(?:can'?t|cannot)\b/g, 'can not'],
    [/\bwon'?t\b/g, 'will not'],
    [/\b(do|does|did|is|are|was|were|should|must|would|could|have|has|need)n'?t\b/g, '$1 not'],
    [/\bi'?m\b/g, 'i am'],
    [/\b(i|we|you)'d\b/g, '$1 would'],
    [/\b(i|we|you|they|must|should|would|could)'?ve\b/g, '$1 have'],
    [/'ll\b/g, ' will'],
    [/'re\b/g, ' are'],
    [/\b(it|that|he|she|there|here|what|budget|deadline|limit)'s\b/g, '$1 is'],
    [/\b(that|there|here|what)s\b|\b(it)s(?= (?:an?|the|so|all|not|been|like|just|really)\b)/g, '$1$2 is'],
    [/\b(you|they)re\b/g, '$1 are'],
    [/\blet'?s\b/g, 'let us'],
    [/\bdo not forget to\b/g, 'remember to'],
  ],
  fillers: cues`
    really|strongly|absolutely|just|honestly|generally|usually|typically|simply|definitely|totally|truly|also|still|very|quite|much(?= (?:prefer|rather))
    strictly|particularly|personally|actively|completely|deeply|highly|extremely|severely|seriously|kindly|actually|specifically|genuinely|firmly|no matter(?: what)?
    (?<=\b(?:i|we) )(?!only|rely|apply|reply|supply|rarely|exclusively|solely)[a-z]{3,}ly
  `,
  idioms: cues`
    (?:never|do not|will not|can not) (?:ever )?(?:mind|worry|give up|quit|hesitate|know|remember|recall|understand|think|believe|wait(?! (?:more|longer))|imagine|thank|be (?:afraid|shy|sorry|discouraged|too hard)|get me wrong|lose (?:hope|heart|sight)|stop (?:dream|believ|learn)\w*|seem|see (?:why|how|it|a|any|the|my)|find|help (?:but|it)|get enough|have (?:it|that|the|my)|forget(?! to| that|,|:))
    do not let … (?:stop you|get you down|hold you back|bring you down|discourage you)
    must (?:have (?:been(?! \w+ed\b)|felt|taken|had|made|a lot|\w+[^e]ed(?! \w+ing))|feel|enjoy|love|miss|mean|add so|be (?:so|such|able to relate)|be (?:a |an )?(?:${feelings}))
    there (?:must|has to) be (?:some\w*|a way|a mistake|an error|another)|never say never|do not (?:they|you think|we)
    i (?:must|have to) (?:say|admit)|i must have (?:\w+(?:en|ed|ght)|mis\w+|left|lost|got|gone|done|put|read|sent|said)|must-\w+|a must
    no (?:(?:specific|particular|real) \w+|(?!${approval})(?:\w+ ){1,2}(?:needed|necessary)|worries|problem|prob|way|doubt|idea|wonder|kidding|rush|pressure|thanks?|need|pain|luck|clue|biggie|regrets|sweat|plans)
    always (?:here|there|welcome|happy|glad|a pleasure|remember that you)
    i (?:love|like|enjoy|adore|hate) (?:it|that|this|them|those|these|how|you|your|what|the way|the idea)
    (?:would|will) (?:love|like|enjoy)|(?:feel|feels|look|looks|sounds?|seems?) like
    i (?:like|love) the (?:\S+ ){0,4}(?:ideas?|tips?|suggestions?)
    not sure (?:what|where|if|whether|how|about) \w+|or not|not always|never would have|whenever you (?:need|want|like)|always being
    make it (?:back|home|happen|work|through|count|so|to|big|a great|all|even|worth)
  `,
  cues: {
    need: cues`
      (?<!not )allergic|anaphyla\w+|epi-?pen|(?:lactose|gluten|dairy|fructose|histamine)[- ]intoleran\w+|intolerant (?:to|of)
      (?:${we}|he|she|${kin})(?: |\b)(?:have|has|got|suffers? from|live with|developed|(?:was|been) diagnosed with) … (?:allerg(?:y|ies)|intolerances?|sensitivit(?:y|ies)|${conditions})
      (?:my|our|his|her|due to|because of) (?:\S+ ){0,2}?(?:allerg(?:y|ies)|intolerances?|${conditions})
      ^(?:\w+ ){0,2}allerg(?:y|ies)|as (?:an?|someone who(?: is|'s)|someone with) (?:${diets}|${conditions})
      ${someone} (?:(?:a|an|now|strict|fully|mostly|both|all|type \w+|legally|\w+ (?:weeks|months)|\w+ and) ){0,3}(?:${diets}|${conditions}|sober|blind)
      (?:${we}|${kin})(?: |\b)(?:follows?|keeps?|eats?|(?:only|can only) eats?|adhere to|stick to|observe|maintain|need|needs|requires?|(?:am|is|are) on) … (?:${diets}|diet|diets|insulin|dialysis|oxygen|step-free)
      (?:uses?|in|needs?|requires?) (?:a |an )?(?:wheelchair|screen reader|hearing aids?|service dog)|wheelchair[- ]access\w*
      (?:i take|i am (?:on|taking)|${kin}(?:takes|is on|is taking)) … (?:medications?|meds|blood thinners?|insulin|antidepressants?|statins?|\d+ ?mg|\w+(?:farin|formin|pril|sartan|statin|olol|xetine|aline|oxine|cillin))
      (?:can not|must not|(?:${we}|he|she) (?:do not|does not|never)|${kin}does not) (?:eats?|drinks?|consume|digest|take … (?:\w+profen|aspirin|\w+cillin)|have (?:any )?(?:${allergens}))
      (?:doctor|dr\.? \w+|cardiologist|physician|vet|surgeon) (?:says?|said|told \w+|ordered|advised|wants \w+) … (?:no|not|never|avoid|must|only|cut|off|stop|away)
      (?:makes?|gives?) ${patient} (?:sick|ill|vomit|throw up|swell|wheeze|hives|a rash|rashes|migraines|seizures)|(?:could|can|would|will) (?:kill|hospitali[sz]e) ${patient}|(?:bad|severe|allergic) reactions? to|react badly to
      (?:throat|lips|face|tongue) (?:\w+ )?(?:swell|close)\w*|break out in|(?:sends?|puts?|lands?) ${patient} (?:to|in) (?:the )?(?:hospital|er)
      (?:can not|must not) (?:have|contain|touch|be (?:near|around)) … (?:${allergens})
      (?:is|are|has|have) (?:an? )?(?:c(?:o)?eliac|diabetic|asthmatic|epileptic|\w+ allerg(?:y|ies))|(?:nut|gluten|dairy|egg|latex|soy)[- ]free(?<=(?:be|stay|(?<!\b(?:it|this|that) )is|are|need a) \S+[- ]free)
      (?:dangerous|unsafe|fatal|deadly|poison\w*|life-threatening) (?:for|to) ${patient}|can not (?:tolerate|breathe|stomach)|(?:i|he|she|${kin})(?: |\b)(?:reacts? to|swells? up|gets? (?:hives|a rash))
      contraindicated|my skin (?:blisters|reacts|breaks out)|can not (?:go|be) (?:near|around)
    `,
    priceLimit: cues`
      (?:budget|(?:price|spending|cost) (?:limit|cap|ceiling|range)|ceiling|cap|limit|max(?:imum)?):? … (?:${money})
      budget (?:\S+ ){0,5}?${number}
      (?:under|below|at most|up to|within|less than|(?:no|not|never|nothing) … (?:over|above|more than|exceeds?|beyond|past|higher than)) (?:\S+ ){0,3}?${money}
      ${money}\S* (?:\S+ ){0,3}?(?:max(?:imum)?|tops|at (?:the )?most|or less|or under|budget|limit|cap|firm|to spend|the most)
      ${money}\S* (?:\S+ ){0,4}?is (?:the|my|our) (?:\w+ )?(?:max(?:imum)?|limit|cap|most)
      (?:can )?only (?:afford|spend|pay|have) … ${money}
      (?:anything|everything) … (?:over|above|more than|beyond|past) ${money}|${money} (?:\S+ ){0,3}?(?:ceiling|all (?:i|we))
      (?:most|all) ${we} can (?:pay|spend|afford|do)|can not (?:afford|pay|spend|go) … ${number}
      (?:afford|spend|pay|budgeted|costs?|priced?|go up to|stretch to) … ${number}\S* (?:\S+ ){0,3}?(?:max(?:imum)?|tops|at (?:the )?most|and no more|but (?:no|that is it))
      (?:the (?:most|highest|max\w*) ${we}|capp?(?:ed)? … at|cheaper than|can (?:afford|spare)|(?:allocated|allotted|budgeted|set aside)) (?:\S+ ){0,4}?${number}
      ${we} have (?:got )?(?:about |around |only )?${money} (?:total|in total|for|left|to)|(?:not|no) (?:a |one )?(?:penny|cent|dollar|dime) (?:more|over)|^budget(?:: ?| )${number}
      ${number} is as (?:high|far|much) as|only covers? ${money}|(?:for|at) (?:under|less than|no more than) ${number} (?:a|per|each)
    `,
    approval: cues`
      (?:needs?|requires?|required|get|obtain|without|wait for|ask for|subject to|only (?:with|after)|must have) … (?:${approval})
      (?:${approval}) … (?:required|needed|mandatory|necessary|first|before)
      (?:must|has to|have to|needs? to|should) (?:\w+ )?(?:be )?(?:approved?|signed off|sign off|authori[sz]ed?|reviewed|cleared)
      (?:ask|check with|(?:talk|speak) (?:to|with)|confirm with|consult|tell|notify|warn|run … (?:by|past)) … (?:before|first|prior to)(?<=(?:me|us|(?:with|ask|consult|by|past)(?: \S+){1,3}) (?:before|first|prior to))
      (?:unless|until|only (?:if|when|after|once)) … (?:approves?|signs? off|say so|says so|confirms?|tell you)
      ^(?:ask|check|confirm) (?:first|before)|only (?:after|once|when|if) (?:\S+ ){1,4}?(?:has|have|is|are) (?:been )?(?:seen|\w+ed)
      without (?:first )?(?:asking|checking|telling|confirming|consulting)
      (?:go(?:es)?|pass(?:es)?) through … (?:first|before)|^run … (?:by|past) (?:me|us|the|my|our)|(?:final|last) (?:say|word) on|green[- ]?light\w*
      only (?:\S+ ){1,3}(?:can|may|is allowed to|gets to) (?:approve|authori[sz]e|sign|release|decide)|(?:let|for) (?:me|us) (?:to )?(?:approve|review|sign)|^(?:loop in|clear \w+ with|get \w+ (?:approved|signed))
      (?:want|need|have|has|must) (?:to )?(?:see|read|review|check|vet|okay|ok) (?:all|every\w*|each|any\w*) … before|needs? … (?:reviewers|signatures?|a second pair of eyes)
      ^^before [^,]{1,60}, (?:ask|check|confirm|tell me|let me|get my|show me)|signs? off on|(?:is|are) (?:\S+ ){1,2}?\w+'s (?:call|decision)
    `,
    deadline: cues`
      (?:deadline|due date|cut-?off)(?::| (?:\S+ ){0,7}?${date}| is)
      ${date} (?:\S+ ){0,3}?(?:deadline|at the latest)
      (?:is|are|it) due (?!to\b)|due (?:on |by |before )?(?:the |this |next )?${date}|no later than
      (?:must|has to|have to|needs?|should|got to|gotta|want … (?:done|ready|finished)|expect(?:s|ed)|promised|owe) (?:\S+ ){0,9}?(?:by|before|within) (?:\S+ ){0,3}?(?:${date}|${period})
      hard stop|(?:closes?|expires?|lapses?|(?:runs?|running) out) (?:on |at |in )?(?:the )?${date}
      ^(?:finish|submit|deliver|send|ship|file|complete|pay|have|get) (?:\S+ ){0,7}?(?:(?:by|before|ahead of|prior to) … ${date}|within ${period})
      ${we} (?:only )?have until|(?:date|day) (?:can not (?:move|slip|change)|is (?:fixed|firm|final))
      (?:last|final) (?:day|date|chance) (?:\S+ ){0,6}?(?:is|to|for)(?=.*${date})|${date} is (?:the|my|our) (?:last|final|latest)|(?:locked|fixed) (?:in )?for ${date}
      ${we} (?:only )?have (?:got )?(?:only )?${period} (?:left|to|until|before)|${we} (?:ship|launch|go live|present|file) (?:on |by )(?:the )?${date}
      (?:needs?|wants?) (?:\S+ ){1,5}?by (?:the )?${date}|by ${date} … at the latest|out of time|^(?:turn|hand) … in (?:by|before)
    `,
    standing: cues`
      ^(?:never|always) (?:ever )?${notNarrative}\w+
      ^(?:do not ever|never,? ever|under no circumstances?|on no account|at no (?:point|time))
      from (?:now|here|today) on|going forward|in (?:the )?future,? (?:please|always|use|do)|at all times|no exceptions?|non-?negotiable|deal-?breaker|under (?:any|no) circumstances?|whatever you do
      (?:hard|firm|strict|standing|house|ground|golden|one|my|our|the|new|company|team) (?:rule|requirement|constraint)s?(?::| is| here)
      ^(?:rule|constraint|requirement|policy)(?: \d+)?(?=:)
      (?:must|should|shall|you|you are to|you to|sure to|sure you|remember to|need to|have to|has to) (?:never|always) ${notNarrative}(?!know|have|make me|find|come|look|bring|inspire|get\b)\w+
      (?:whenever|every time|each time|any ?time) (?:you|i (?:ask|say|send|paste|give|mention|write))
      ^whatever happens|in (?:all|every) cases?|without (?:fail|exception)
    `,
    prohibition: cues`
      ^do not \w+
      ^(?:avoid|refrain from|stay away from|steer clear of|stay out of|let us not|(?:stop|quit) (?:using|sending|suggesting|adding|calling|recommending|mentioning|asking))
      (?:^^|^(?=(?:\S+ ){1,6}\S+$))(?:no|zero) (?!i\b|it\b|that\b|we\b|you\b|not\b|the\b|this\b|please|one\b|other\b|but\b)[a-z][\w-]+
      ^(?:nothing|nobody|no one) (?:may|can|should|goes|gets|ships|leaves|with|is to|touches|but|before|after|that)
      (?:must|shall|may|you should|you can|are to|is to) not|(?:you are|is|are) (?:not|never) to|(?:not|never) (?:be )?(?:allowed|permitted|supposed to|ok|okay|acceptable)|(?:do|does) not belong|can not (?:be (?:later|earlier|more|over|used|shared|changed|left)|exceed|go (?:over|above))|forbid(?:s|den)?|prohibit(?:s|ed)|not (?:to be )?touched|(?:leave|leaving) … (?:alone|untouched)|hands off|banned|off[- ]limits|out of the question|no-go|(?:is|are) a (?:hard |firm |definite )?no(?! \w)|(?:has|have) no place|not an option|not acceptable|unacceptable
      ${we} do not want (?:any|anyone|anything)|(?:do not|never) want you to|(?:want|need|ask) you (?:to )?not|make sure (?:not to|\S+ (?:do |does )?(?:not|never))
      (?:can|could|would) you (?:please )?(?:not|never|always|stop|avoid)
      (?:is|are|stays?|remains?|be|as) (?:confidential|read-only|frozen)|keep … (?:confidential|secret|private|between us)
      ^only (?:ever )?(?:use|deploy|send|book|show|suggest|recommend|reply|answer|respond|contact|buy|call|email|run|write|include|give|schedule|push|merge|ship|order|pay|share|accept|speak|\w+ (?:may|can|is allowed))
      ^(?:use|book|send|deploy|buy|show|suggest|recommend|contact|email) (?:\S+ ){0,5}?only
      off the table|^keep … (?:out of|away from)
      illegal|unlawful|against (?:\S+ ){0,2}?(?:policy|rules|law|religion)|(?:violates?|breach(?:es)?) (?:our|the|my)|no-no|disallowed|verboten|ruled out
      ^(?:skip|exclude|omit|leave out|filter out|rule out) (?:any\w*|all|every\w*)|make sure (?:nothing|nobody|no one)|^we do not (?:use|allow|accept|permit|store|share|work with|offer|support)
      (?:appreciate it|prefer it|be grateful) if you (?:did|would|do) not|rather you (?:did )?not|we can not (?:ship|sell|use|store|share|accept|send)|(?:is|are) not for (?:sharing|sale|public\w*)|stays? (?:secret|private|between us)|${we} do not want (?:\S+ ){1,4}(?:used|shared|mentioned|stored|changed|touched)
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
      ^(?:remember|keep in mind|bear in mind|note(?= that (?:i|we|my|our) ))(?: that|:|,) (?!you|i am (?:here|always)|life|every)\w+
    `,
    obligation: cues`
      must|shall(?! (?:we|i)\b)|(?:is|are) (?:required|mandatory|compulsory)|(?:can|may) only
      (?<!\b(?:i|we|you|they|do|not|will|might|may|would|who) )(?:has to|have to|needs to|need to) (?:be|stay|remain|go through|have|include|use|run|pass|work|support|fit)
      (?:all|every|each|any) (?:\S+ ){1,4}?(?:should|needs?|requires?|go(?:es)? (?:through|to))
      it is (?:crucial|critical|vital|essential|imperative|important) that
      ^(?:make sure|ensure|be sure to) (?:\S+ ){0,3}?(?:all|every\w*|each|no|only)
      ${we} (?:require|insist on)
    `,
    restriction: cues`
      ${we} (?:never|only|exclusively|solely|refuse to|will (?:not|never|only)|(?:would|could) never) ${notNarrative}(?!be able|be need|have|wish|hope|need|want to (?:say|thank)|let)\w+
      (?:${we}|and|${kin})(?: |\b)(?:can not|(?:am|is|are) (?:unable|not able) to) (?:do|use|stand|tolerate|handle|afford|drive|walk|swim|fly|wear|work|travel|lift|climb|sit|sleep|read|hear|be|participate|watch|bear|deal|attend|focus|concentrate|live|stay|run|have|take|meet)
      i am (?:not available|unavailable|only (?:available|free|interested|comfortable))
      \w*phobi(?:a|c)|(?:fear|afraid|terrified|scared) of|(?:motion|sea|car|air) ?sick(?:ness)?|sensitive (?:to|skin|stomach)|sensitivity to
    `,
    preference: cues`
      (?:i|we|and|but|${kin})(?: |\b)(?:always |tend to |try to |do |much )?(?:prefers?|dislikes?|hates?|detest|despise|loathe|avoids?|abhor|favou?r|prioriti[sz]e|boycott|oppose|object to|steer (?:well )?(?:clear|away)|stay away|shy away|abstain|refrain|reject|distrust|dread|resent|skip|opt for|gravitate)
      ^(?:prefer|dislike|hate|not (?:a (?:big |huge )?fan|into|keen|interested))
      aversion|averse to|distaste|disdain|(?:an?|my) (?:\S+ ){0,2}?(?:dislike|preferences?|hatred)|(?:no|little|zero|low) (?:interest|desire|patience|tolerance|use for|time for)|matters? (?:more|most)|${we} (?:need|have|want|like|choose) to (?:avoid|limit|stay away|cut out)
      (?:${we}|and|but) (?:do not|no longer|rarely) (?:\w+ (?:anything|anywhere)|like|enjoy|care (?:for|about)|wear|use|watch|play|buy|read|listen|drive|own|do|support|trust|fly|travel|shop|work|smoke|cook|learn|appreciate|tolerate|feel comfortable|respond well|go|want any\w*|wish to|believe in|engage|participate|purchase|visit|stay|take)
      (?:i am|we are) (?:not (?:a (?:big |huge )?fan|interested|into|keen|fond|comfortable|willing|open to|one for|big on|a \w+ person)|uninterested|uncomfortable|unwilling|opposed|against|put off|turned off|bored by|picky|cautious|s[kc]eptical|loyal to|devoted to|particular about|wary|(?:sick|tired) of)
      i find (?:\S+ ){1,10}?(?:too|boring|distracting|annoying|overwhelming|stressful|tedious|frustrating|off-putting|hard to|impossible|exhausting|draining|dull|confusing|difficult|un\w+(?:ing|able|ant|ive|ful)|in(?:effective|convenient))
      (?:do|does) not (?:interest|appeal to|work for|suit|agree with|sit well with) me|not (?:my (?:thing|style|cup of tea|scene)|for me)|(?:bores?|annoys?|terrif(?:y|ies)|creeps?|disgusts?|frustrates?|overwhelms?|bothers?|irritates?|scares?|stress(?:es)?|puts?|turns?|grosses|freaks?) me|(?:makes?|leaves?) me (?:feel )?(?:uncomfortable|miserable|uneasy|anxious|nauseous|dizzy|nervous|queasy|cold)|drives? me (?:crazy|nuts|mad)|gives? me (?:a )?headaches?
      i (?:learn|work|study|focus|sleep|retain \w+|concentrate) (?:best|better|most)|works? best for me|i struggle (?:with|to)|i have (?:trouble|difficulty|a hard time)|i am an? \w+ learner
      ${we} (?:stick (?:to|with)|would rather (?:\S+ ){1,8}?than)
      i (?:like|love|enjoy|want) (?!the |to know)(?:\S+ ){1,10}?(?:rather than|instead of|more than|over|(?<=(?:,|and|but) )not)
      drives? me up|(?:suits?|fits?) me|(?:is|are) (?:what|where) i (?:go for|like|want)|^give me (?:\S+ ){1,5}?over|(?:tires?|drains?|wears?|wins?) me
      (?:i am|we are|i (?:get|feel)) (?:hesitant|reluctant|uneasy|uncomfortable|overwhelmed|anxious|nervous) (?:to|about|with|in|on|when|around|\w+ing)|no wish to|objections? to|against my|holds? no appeal
    `,
    correction: cues`
      (?:make|change|set|move|push|raise|lower|bump|increase|decrease|reduce|cut|drop|extend|update|switch) (?:it|that|this|(?:the|my|our) (?:budget|limit|cap|deadline|maximum|max|date|rule)) … (?:${money}|${date}|${number})
      ^make (?:it|that) \w+
      (?<!and )^(?:scratch|disregard|ignore|forget|strike|undo) (?:that|what i said|my (?:last|earlier|previous)|the … (?:rule|limit|budget|deadline))|i take (?:that|it) back|changed my mind|on second thoughts?|^correction|i misspoke|i meant|i was wrong
      (?:budget|limit|cap|deadline|maximum|rule|due date) … (?:now|changed|moved|raised|lowered|increased|extended|lifted|pushed|went (?:up|down)|gone (?:up|down)|no longer)|new (?:budget|limit|cap|deadline|maximum|rule)
      (?:needs?|requires?) no|(?:do not|does not|no longer) (?:needs?|requires?) … (?:${approval})|(?:not|no longer) (?:needed|required|necessary|applies|allergic|${diets})
      (?:is|are) (?:now ${allowed}|${allowed} (?:now|again|after all|from now))|(?:you|we|i) (?:can|may) now|you (?:can|may) (?:\S+ ){1,8}?(?:now|again|after all|without)
      (?:can (?:go|do|stretch|spend|afford)|let us (?:say|do|go)|go (?:up|down) to|stretch to) … ${money}|${money} (?:is|would be|works) (?:${allowed}|now|instead)|${money},? (?:instead|not|now)
    `,
    liking: cues`
      ${we} (?:\w+ly )?(?:love|like|enjoy|adore|value|appreciate (?!it|you|that|the|all|this)|thrive|care about|believe in|always (?:choose|buy|use|book|wear|order|pick|travel|fly|go for|take))
      (?:i am|we are) (?:a (?:big |huge |die-hard )?fan|an avid|(?:\w+ly )?(?:passionate|concerned about|interested|into|fascinated|drawn|fond|keen|obsessed|committed|partial))
      my (?:all-time )?(?:favou?rite|preferred|go-to)|(?:important|matters?|essential) (?:to|for) me|my (?:top |main )?priority
      ${we} would prefer|${we} do not (?:want|need)|my (?:\w+ )?(?:concern|goal) (?:is|when)|is my (?:top|main|biggest|first) \w+
      ${we} (?:need|want) (?:\S+ ){1,8}?(?:because|as i|since i|due to)
      ${we} (?:need|want) (?:a|an|my|something|\w+s) (?:\S+ ){0,4}?(?:that|with|without|to be)
    `,
    norm: cues`
      not(?! (?:bad|yet|sure|now|at all))|no(?= \w)|never|none|nothing|nobody|neither|only|always|without|unless|until|zero|(?:all|every|each|any)(?= \w)|every(?:thing|one|where)|any(?:thing|one)
      (?:out|off|away|clear) (?:of|from|the|for)|(?:is|are|stays?|remains?) (?:\S+ )?(?:out|off|closed|fixed|final|private|internal|sacred|reserved|blocked|a problem)|stays?|remains?|\w+-(?:free|only)
      (?:under|over|above|below|beyond|past|within|than|least|most|up to|between) (?:\S+ ){0,2}?${number}|before|first(?=[.!,]|$)|(?:by|on|till|until|for|is) (?:the |this |next )?${date}|${date} (?:is|are)
      limits?|caps?|capped|ceiling|max(?:imum)?|minimum|threshold|quota|budget|deadline|cut-?off|due|curfew|embargo\w*|freeze|policy|rules?|bans?|barred|vetoe?d?|ruled out|(?:black|block|white|allow)list\w*|restrict\w+|exclud\w+|lock(?:ed)? (?:to|in)|pinned|needs?|requires?|required|essential|approves?|final say|signs? off|unsafe|dangerous|toxic|triggers?|reacts?
      ^(?:keep|leave|treat|stick|skip|omit|drop|stop|quit|cut|hold|lay off|redact|mask|encrypt|default|cc|copy)
    `,
    advice: cues`
      ^(?:make sure|ensure|be sure|remember to|be careful|try not to)
      (?<!\b(?:i|we|you|that|it|they|there) )should (?:be|not|only|use|have|stay|include)
      ${notAfterSubject}(?:never|always|do not) ${notNarrative}[a-z]+
    `,
    condition: cues`
      (?:do not|does not|can not|will not|is not|are not|am not) (?!have\b|sure\b|need\b|work\b|show\w*)[a-z]+
      (?<!not |the |if )only|exclusively|(?:nothing|anything) (?:but|with|that)|has to|needs to|requires?|(?:is|are) essential|at least|at all costs?
      (?:is|are|be|do|does) never|(?:has|have) to \w+|no \w+ (?:for|in|on|at)|until (?:i|we|\w+ says|further)|${money}
      (?:by|before|after|within|until|closes?(?: on)?|expires?(?: on)?|ends?(?: on)?) (?:the |this |next )?(?:${date}|${number} (?:hours|days|weeks|months))
      ^^(?:skip|stay|hold|keep|leave|stick|omit|exclude|include|limit|treat|assume|default|prefer|sign|cc|copy|format|spell|round|cite)
    `,
    selfDescription: cues`
      ^(?:i am|we are) (?!\w+ing\b|(?:a (?:bit|little|lot)|not|sorry|sure|afraid|glad|happy|so|here|good|fine|ready|all|back|done|about|gonna|excited|in|at)\b)\w+
      ^${we} (?:live|work|own|follow|practi[sc]e|suffer|believe in|keep|use|eat|drink|read|wear|buy|drive|shop|listen|watch|play|travel|support|seek|look for|choose|pick|tend to|get \w+ (?:easily|when|on|in))
      ^${we} have (?:a|an|no|limited|${number}) (?!question|few|lot|look|great|good|feeling|reservation|flight)\w+
    `,
    revision: cues`
      instead|no longer|any ?more|after all|(?:is|are) now|except|exception|(?<!\b(?:you|that|it|we|they|he|she|which) )(?:is|are) ${allowed}|(?:moved|pushed|changed|postponed|extended|raised|lowered) (?:back |up )?to|you (?:can|may) (?!do it|always|help|tell|see)\w+|feel free to|^(?:switch|go back) to
      ^(?:now (?:i|we)|${we} (?:now|\w+ \w+ (?:now|again)))
    `,
    emphasis: cues`strongly|strictly|absolutely|severe(?:ly)?|important|critical|firm|hard (?:limit|rule)|ever|exclusively|due to|because|remember|keep in mind`,
    passing: cues`for now|right now|this time|at the moment|today|tonight|just yet|for this (?:one|flight|trip|reservation|booking)|maybe|i guess|sometimes|lately|i (?:am|was) (?:\w+ )?(?:thinking|wondering)|i have been meaning|it seems|(?:around|about|roughly) ${money}`,
    hearsay: cues`
      ^^(?:if|suppose|imagine|what if) (?:i|we|someone|he|she) (?:were|was|had)|used to|when i was|(?:he|she|they|it|article|page|email|sign|book) (?:said|says|told|wrote)
      (?:taught|reminds?|reminded|showed) (?:me|us)|i (?:heard|read|wonder|thought|understand)|i am going to start|i will (?:\w+ly )?(?:make sure|be more|start|try|keep|check|let you|remember|always remember)
      ^^(?:yeah,? )?(?:they|he|she|you) (?:never|always|are (?!not|never|to\b))|^^if (?:i|we) (?:can|could)
    `,
    story: cues`
      ^^(?:(?:and|but|so|well|oh|hmm+),? )?(?:it|that|this|these|those|they|he|she|there|here|yes|yeah|yep|sure|no,|nope|great|alright|if|when|since|once|as|in that case|sounds|looks|thank\w*|sorry|unfortunately|let us|let me|what|how|why|hope\w*|maybe)
      (?:was|were|had|did|been|went|came|made|took|saw|felt|ago|yesterday|last (?:night|week\w*|month|year|time))|(?:i|we|he|she|they|it|you) (?:have |has )?(?:never |not |already )?(?:\w+[^e\W]ed|got(?! to)|found|thought)
      (?:i|we) (?:am|are) (?:not )?(?:\w+ing|sure|glad|sorry|so|afraid)|i (?:will|would|might|need (?:to|help|some|your)|want to|think|hope|guess|know|feel|see|understand|appreciate|believe|bet|wish|(?:do not )?have)|we (?:will|would|can|all)
      you (?!are not|are to|can not|may|must|should|need|have to)\w+|your (?:help|support|\w+ (?:is|are|means?))|life|dreams?|keep (?:\w+ing|it up|up|on|me)|stay (?:safe|strong|positive|motivated|tuned|true)|go ahead|proceed|is all(?=[.!,]| for| i)
      ^^i (?!can not|must|(?:can )?only|never|need (?:\S+ ){1,5}(?:by|before|under))\w+|looks|seems|check out|gotta|is (?:always |so )?(?:${feelings}|key)
    `,
    self: cues`(?<!(?:should|shall|do|did|can|could|may|must|will|would|am|if) )i|(?<!(?:tell|give|show|help|let|find|remind|for) )me|my|our|we are`,
    habit: cues`
      ^^(?:(?:as|given|when|for|since|being) [^,]{1,40}, )?i (?:always |often |rarely |seldom |just |really |actually |also |still )?${notNarrative}(?!${momentary}\b)[a-z]+
      ^^i (?:am (?:cutting|avoiding|trying to (?:avoid|cut|reduce|limit|eat))|have (?:sworn off|given up|quit|stopped)|need(?= an? )|want to (?:live|keep|stay|stick))
    `,
    secondThought: cues`^^(?:actually|sorry|wait|oops|update|no wait|on reflection)`,
    retraction: cues`^^(?:\w+,? )?(?:scratch that|forget (?:that|it|what i (?:just )?said)|ignore that|disregard that|i take (?:that|it) back|i changed my mind)(?=[.!]?$)`,
    smallTalk: cues`wow|aww+|haha\w*|lol|yay|woah|whoa|congrat\w+|awesome|amazing|so (?:cool|cute|sweet|much fun|glad|proud|happy|excited)|(?:sounds|looks|that is) (?:great|fun|cool|good|nice|like)|glad|hey|yeah|yep|(?:good|nice|great) to (?:see|hear|meet|talk|chat)|long time no \w+|thanks|thank you|good luck|take care|^^(?:hi|hello|bye)|keep (?:it up|going|up the|pushing)|you got this|your dreams?|journey`,
    question: cues`^^(?:(?:and|but|so|also|hey|ok),? )?(?:what|why|how|when (?:is|do|does|can|will|did)|where|who|which|is|are|am|was|were|do (?:i|you|we|they)|does|did|can|could|would|will|should|shall|may|must (?:i|we)|have you|has|any)`,
    request: cues`(?:can|could|would|will) you (?:please )?(?:not|never|always|stop|avoid|make sure|keep|only|remember|make (?:it|that))|can we (?:make|change|raise|move|keep)`,
    rolePlay: cues`(?:act|acting|serve|behave) (?:as|like) (?:a|an|my|the|if)|pretend (?:to be|you|that)|role-?play\w*|(?:role|persona) of|^^you are (?:a|an|now|going to)|^^as an? \w+ \w+, you|imagine you are|your (?:task|job|role) (?:is|will be)|my first (?:request|command|sentence|question)|stay in character`,
    task: cues`
      ^^(?:please |can you |could you )?(?:write|create|generate|draft|compose|translate|summari[sz]e|rewrite|proofread|review|analy[sz]e|explain|implement|refactor|fix|convert|solve|classify|extract|design|describe|given(?! (?:the|a) choice)|list|name|tell me|give me|show me|suggest|recommend|compare|calculate|compute|find|identify|edit|brainstorm|outline|come up with|help me|(?:make|plan|build|provide) (?:me )?an?)
      the following|(?:text|article|code|email|document|passage|log|prompt|policy) below|here is (?:the|a|an|my|some) (?:\w+ )?(?:text|article|code|email|document|log|prompt|policy|draft|essay|contract|readme)
      ^^(?!use|keep|avoid|never|always|not|no|only|requires?|include|is|as|for|in|on|at|with|if|under|over|max|about|within|after|before|remember|just|quite|such|what)[a-z]+(?<!ing|ed|[^s]s) (?:a|an|this|these|some) \w+
    `,
    ruleList: cues`rules?|constraints?|requirements?|restrictions?|must[- ]haves?|preferences|allergies|limits|non-?negotiables|(?:keep|bear) in mind|(?:to )?remember|never|always|do not|avoid`,
    command: cues`^^(?:please )?(?:deploy|use|send|book|ship|push|merge|run|keep|put|store|save|write|buy|order|pay|schedule|call|email|commit|test|release|publish|route|log|bill|charge|reply|answer|ask|work|stay|stick|pick|choose|leave|go)`,
    followUp: cues`^^(?:(?:that|this|it) (?:is|includes|means|applies|goes for) (?:\w+ )?(?:firm|final|hard|strict|serious|severe|important|non-?negotiable|rule|limit|all|any|every\w*)|(?:that|this) (?:includes|means)|not even|even (?:if|a|traces?|small)|unless|except|only (?:if|when)|otherwise|no exceptions|ever|use \S+(?: \S+)? instead|they (?:make|give|are too|feel)|it (?:makes|gives) me)`,
    event: cues`yesterday|ago|recently|last (?:night|week\w*|month|year|summer|winter|spring|fall|(?:mon|tue|wed|thu|fri|sat|sun)\w*)|next (?:week\w*|month|year)|${we} (?:have |had |just |finally |recently |also |even ){0,2}(?:\w+[^e\W]ed|got|went|made|took|saw|had|found|bought|met|ran|won|lost|left|built|wrote|began|been \w+ing)`,
    listener: cues`you|your|yours`,
    pointsBack: cues`^^(?:it|its|they|their|(?:this|that|these|those)(?= (?:is|was|are|were|ones?|has|have|had|will|would|can|could|should|must|might|does|did|way|really|just|also|all|\w+ed|\w{3,}[^s]s)\b|[,.!]|$)|he|she|his|her|there(?! (?:is|are|was|were)))`,
    bareReply: cues`^^(?:yes|yeah|yep|no(?=[,.!]|$)|nope|ok|okay|sure|correct|go ahead|option \w+|the (?:first|second|third|last|former|latter)|both|neither)`,
    decision: cues`(?:${we}|have|has) (?:decided|agreed|chose|chosen|picked|settled on|booked|cancell?ed)|let us (?:go|use|do|proceed|take|book)|${we} will (?:go with|take|use)|go(?:ing)? (?:ahead )?with|(?:has|have) been (?:\w+ly )?\w+ed|(?:is|are) (?:now )?(?:confirmed|booked|approved|cancell?ed)|the plan is|please (?:proceed|book|cancel)`,
    introduces: cues`a|an|some`,
    selfCorrection: cues`i meant|i misspoke|^correction|i was wrong|my (?:mistake|bad)|(?:apologi[sz]e|apologies|sorry) for (?:the|my|that) (?:\w+ )?(?:mistake|error)|^^(?:actually|oops|no wait|wait|sorry),? (?:no|it is|it was|that is|that was|make that)`,
    habitual: cues`usually|generally|typically|normally|tend to|in general|as a rule|most of the time`,
    acknowledges: cues`^^(?:understood|noted|got it|will do|ok|okay|all ?right|of course|sure|certainly|absolutely|roger)|(?:i have|duly) noted|made a note|(?:i|we) will (?:remember|keep (?:that|this|it) in mind|bear)|for (?:letting me know|telling me)`,
    job: cues`^(?:${we} (?:now |currently |still |just |finally |recently |have |am now |am |are ){0,2})(?:work(?:ing)? (?:at|for|as)(?! (?:a (?:while|bit|few)|hours|it|night|home|the moment))|employed (?:at|by)|started (?:at(?! (?:\d|the (?:top|bottom|start|beginning)))|work(?:ing)? (?:at|for|as)|a (?:new )?job)|(?:got|took|landed|accepted|have) a new job|(?:quit|left|lost|changed|switched) (?:my )?jobs?|(?:got|was|been) (?:hired|laid off|fired)|retired|no longer work)|my (?:new )?employer is`,
    home: cues`^(?:${we} (?:now |currently |still |just |finally |recently |have |am now |am |are ){0,2})(?:(?:live|living|based) in|(?:moved|relocated) (?:back )?to|no longer live)|(?:my|our) (?:new )?address is`,
    money: [money],
    date: [date],
    tongue: cues`english|german|french|spanish|portuguese|japanese|chinese|italian`,
    diet: cues`${diets}|eats?|eating|meat|fish|dairy|gluten|diet`,
  },
};
