import { conditions, diets, month, spelled } from './english.js';
import { type Facts, nextWords } from './facts.js';
import { cues } from './language.js';

const adverbs =
  '(?:(?:now|currently|already|finally|recently|even|always|often|both|all|only|then|also) ){0,2}';
const i = `(?:i|we) ${adverbs}`;
const iAm = `(?:i am|we are|(?<=\\bi .{1,80})and am) ${adverbs}`;
const iHave = `${i}(?:have |had )?${adverbs}`;
/** Also the second verb of "I live in Lisbon and work at Acme". */
const iOrAnd = `(?:(?:i|we)|(?<=\\b(?:i|we) (?!am \\w+ing|will|would|can|want|need|think).{1,80})and(?! live (?!in|with))) ${adverbs}`;
const count = `(?:\\d[\\d.,]*|${spelled}|eleven|(?:thir|four|six|seven|eigh|nine)teen|(?:six|seven|eigh|nine)ty|a dozen)`;
const weekday = '(?:mon|tues|wednes|thurs|fri|satur|sun)day';
const period = '(?:day|week|weekend|month|year|decade|semester|season)';
const people =
  '(?:wife|husband|spouse|partner|(?:girl|boy)friend|fiancee?|(?:grand|step)?(?:son|daughter|kid|child|children|mother|father|parent|mom|mum|dad)|grand[mp]a|baby|toddler|twin|brother|sister|sibling|aunt|uncle|cousin|niece|nephew|roommate|best friend|family)s?';
const pets =
  '(?:dog|cat|pupp(?:y|ie)|kitten|pet|parrot|rabbit|hamster|horse|guinea pig|turtle|retriever|labrador)s?';
const acquaintance =
  '(?:my|our) (?:\\w+ )?(?:friend|colleague|co-?worker|boss|manager|neighbou?r|therapist|doctor)';
const kin = `(?:my|our) (?:\\S+ ){0,2}?(?:${people}|${pets})`;
const trades =
  '(?:[a-z]{3,}(?<!tour|l|tw|ass)ist|(?:styl|journal|special|novel)ist|assistant|[a-z]{3,}ician|(?:engin|teach|develop|design|manag|programm|lawy|writ|research|photograph|farm|driv|plumb|carpent|bak|offic|work|own|found|train|wait|market|lectur|freelanc|firefight|paint|sing|danc|produc|recruit|bank|report|barb|bartend|cashi)e?er|(?:doct|profess|direct|edit|auth|act|translat|contract|instruct|counsel|administrat|coordinat|supervis|tut|advis|realt|illustrat)or|nurse|student|chef|cook|pilot|accountant|consultant|analyst|architect|attorney|surgeon|vet|veterinarian|librarian|mechanic|paramedic|midwife|entrepreneur|coach|executive|intern|soldier|actress|waitress|ceo|cto)';
const tongues =
  'english|german|french|spanish|portuguese|japanese|chinese|mandarin|cantonese|italian|dutch|russian|arabic|hindi|korean|polish|turkish|swedish|greek|hebrew|ukrainian|vietnamese';
const noPlace =
  '(?!(?:an?|my|our|this|that|it|fear|hope|constant|downtown area|apartments|houses|dorms|front|there|here)\\b|the (?!u[sk]a?\\b|united|netherlands|philippines|bay))';
const noEmployer = `(?!(?:an? (?:while|bit|few|living|\\w+ pace)|hours|it|this|that|night|home|least|about|around|long|my (?:desk|own)|the (?:moment|weekend|same))\\b|${count} ?(?:[ap]m|hours|days|weeks|months|years)\\b)`;
const irregularPast =
  'got|gotten|went|gone|been to|made|took|taken|saw|seen|had|found|bought|met|ran|run|won|lost|left|built|wrote|written|began|spent|paid|sold|gave|given|did|done|read|drove|driven|flew|flown|came|caught|grew|kept|led|rode|sang|swam|taught|threw|wore|worn|broke|brought|sent|set up|put|hit|beat|ate|lent|woke|became';
const mental =
  '(?:want|need|redeem|found out|applied|wonder|ask|mention|realiz|realis|notic|suppos|assum|figur|expect|hop|lik|consider|guess|imagin|forg|miss|decid|tri(?=ed to)|us(?=ed to)|look|think|thought|struggl|typ|past|provid|shar|attach|mean|plann|interest|search)';
const did = `(?!${mental})(?:[a-z]{2,}[^e\\W]ed|used(?! to)|${irregularPast})(?! (?:to (?:say|ask|admit)|(?:a|an|one|another) (?:\\w+ )?(?:question|idea|thought|feeling|error|mistake|look)|no idea|it\\b|that\\b|somewhere))`;
/** What one still has a year after buying it. That includes a thing that goes by its brand or model. Other shopping is a chore. */
const durable =
  '(?= it\\b|(?: an?)? \\w+(?:[.,]| last | in | yesterday)|(?: \\S+){1,4}? [a-z]+\\d|(?: \\S+){0,7}? (?:car|truck|bike|bicycle|motorcycle|scooter|boat|kayak|house|home|apartment|flat|condo|land|laptop|computer|pc|macbook|ipad|tablet|\\w*phone|camera|lens|tv|console|watch|tracker|guitar|piano|violin|keyboard|drum|amp|bow|telescope|sofa|couch|bed|desk|table|mattress|machine|maker|mixer|fryer|oven|grill|tank|tent|rare|vintage|antique|signed|first edition|collection|dog|cat|puppy|kitten)s?\\b)';
/** What people still speak of weeks later, unlike a meal or a chore. */
const notable = `(?:attended|visited|travell?ed|(?:got|came|gotten) back from(?!.* (?:mall|store|sales?|local park)\\b)|returned from|(?:went|been|gone|flew|drove) (?:to|on)(?! (?:the )?(?:store|grocery|supermarket|mall|gym|work|my|walmart|target|costco))|took (?:a|an|my first|part)|taken (?:a|an|some)|(?:bought|purchased|got (?:an?|my|myself))${durable}|got my first|inherited|adopted|sold|upgraded|switched|finished|completed|started (?!to|the|think|reflect|notic|wonder|feel|look)\\w+|signed up|enrolled|subscribed|joined|launched|published|won|ran|participated(?!.* chat\\b)|volunteered|competed|performed|hiked|raised|donated|landed|passed|built|renovated|booked|celebrated|(?:already|have) read|learned (?:how )?to)`;
const achieved =
  '(?:finished|completed|tried|visited|collected|wrote|lost|gained|added|caught|reached|hit|won|raised|ran|earned|scored|bought|attended|watched|read|sold|set|beat|got (?:pre-)?approved)';
/** A number of things, as against a date or the time since. */
const tally = `(?<!(?:${month}|may|at|past|last|next) )(?:cur (?:\\d{4}|\\d+[,k])[\\d,.]*|(?<!cur )(?!one\\b|(?:19|20)\\d\\d)${count}(?: ?k)? (?![ap]m\\b|of\\b|and\\b|likes|comments|drafts|minutes? (?:earlier|later)|(?:\\w+ )?(?:ago|back)\\b)[a-z]+|twice)`;
const fleeting =
  '(?:think|reflect|prepar|experiment|deal|wonder|mean|try|look|consider|plan|want|hop|feel|debat|ey[e]?|toy|ponder|hear|see|search|notic|contemplat|dream|itch|lean|lov|ask|struggl|hav|get|research|explor|brows|putt)\\w*ing';
const often = `(?:every (?:other |single )?(?:${period}|morning|evening|night|${weekday}|${count} ${period}s)|(?:once|twice|\\S+ (?:times|days|hours|nights)) (?:a|per|each) ${period}|on (?:${weekday}s|weekends|weekdays)|each (?:morning|${period})|daily(?! \\w)|weekly(?! \\w)|regularly)`;

export const englishFacts: Facts = {
  joints: String.raw`(?:and|but|so|since|because|as|though|although|given that|now that|considering)(?= (?:i|im|ive|we|my|our)\b)|(?:and|but|so)(?= (?:can|could|would|do) you\b| (?:what|how|please|was wondering)\b)`,
  frameWords:
    'love like enjoy hate dislike prefer avoid stand fan adore own drive wear finish start bought buy pair spent recently lately currently already finally usually generally typically often tend way new lot bit few quite pretty especially definitely anymore stopped quit gave given sold longer turns days ago last week month year today yesterday time far been got thinking planning looking trying wondering speaking severely strongly mistake wrong sorry correction meant used changed mind update',
  numberWords: `${spelled}|eleven|once|twice`,
  cues: {
    name: cues`
      my (?:first |full |real )?name(?: is|'s) (?:now )?(?!not\b|on\b|in\b|spel|mis)${nextWords}|i (?:am called|changed my name to) ${nextWords}
    `,
    nickname: cues`
      (?:^|you can |^^just )call me (?!(?:back|later|when|if|any\w*|at|on|an?|crazy|old\S*|tomorrow|after|before|in)\b)${nextWords}
      i go by (?!(?:the|an?|car|bus|train|bike|to|in|on)\b)${nextWords}
    `,
    residence: cues`
      (?:${iOrAnd}(?:live|reside)|${iAm}(?:living|based|located)|${iHave}(?:been living|lived(?=.* (?:since|all my life)))) (?:now |here |alone )?in ${noPlace}${nextWords}|my home is in ${noPlace}${nextWords}
      (?:${iHave}|${kin} and i )(?:moved|relocated) (?:back |house |here |from (?:\S+ ){1,3})?to ${noPlace}(?!(?:step|page|section|(?!beijing|nanjing|chongqing|wyoming|reading)\w+ing|linux|windows|mac\w{0,2}|android|ios|python|typescript|react|postgres\w*|aws|azure|version|plan|using)\b)${nextWords}
    `,
    employer: cues`
      (?:${iOrAnd}work|${iAm}(?:working|employed)|${iHave}(?:been|started|began) working) (?:now |remotely |\w+-time |as an? (?:\S+ ){1,3}?)?(?:at|for|by) ${noEmployer}${nextWords}
      ${iHave}(?:started|got|took|landed|accepted|have) (?:a|my) (?:new )?(?:job|position|role) (?:as an? (?:\S+ ){1,3}?)?(?:at|with(?! an? )) ${nextWords}
      ${iHave}started at (?!(?:\d+\w*|the|an?|noon|dawn|night|level|page|step|about|around|zero)\b)${nextWords}
      ${iAm}an? (?:\S+ ){0,2}?${trades} at ${nextWords}|my (?:new |current )?employer is ${nextWords}
      ${iHave}(?:(?:quit|left|lost) my job|(?:changed|switched) jobs|(?:got|was|been) (?:laid off|fired)|retired(?! (?:my|the|it))|(?:started|got|landed|have) a new job)|i am (?:now )?(?:retired|unemployed)
    `,
    occupation: cues`
      (?:${iOrAnd}work|${iAm}working|${iHave}(?:been|started) working) (?:now )?as an? ${nextWords}
      (?:i am (?:now |currently )?|^as )an? ((?:(?!(?:bit|little|lot|simulated|fictional|big|huge|fan|of|for|to|with)\b)\S+ ){0,3}?${trades})(?![-'])
      ${iHave}(?:got |was |been )promoted to ${nextWords}|my (?:job|profession|occupation|job title) is ${nextWords}
    `,
    age: cues`i am (?:now |an? )?(\d\d?)(?:[- ]years?[- ]old| ?y/?o|(?=[.,!]?$| and | now))|i (?:have )?turned (\d\d)(?! ?(?:degrees|%))|as an? (\d\d)-year-old`,
    maritalStatus: cues`(?:${iAm}|i (?:recently )?got )(?:happily |newly )?(married|single(?![- ](?!and|now|again)\w)|divorced|engaged(?! (?:in|with))|widowed|separated)`,
    replyLanguage: cues`(?:answer|reply|respond|write|speak|talk)\w* (?:to )?(?:me )?(?:only |always )?in (${tongues})`,
    namedAttribute: cues`
      my (${people}|${pets})(?:'s name is| is called| is named) ${nextWords}
      my (?:new |current |all-time )?(favou?rite (?:\S+ ){0,1}?\S+|(?:home |e-?mail )?address|e-?mail|(?:phone|mobile|cell)(?: number)?|birthday|(?:wedding )?anniversary|time ?zone|blood type|\w+ size|pronouns|salary|rent|weight|height|personal (?:best|record)|major|(?:native|first) language|boss|manager|doctor|dentist|car) (?:is|are) (?:now )?(?!(?:not|\w+ing|too|so|in (?:the|good|bad)|broken|dead|out|an? bit|on (?:vacation|leave))\b)${nextWords}
    `,
    health: cues`
      (?:${iAm}|${kin}(?: \S+)?,? (?:who )?(?:is|are) )(?:(?:not|no longer|an?|deathly|mildly|slightly|type \w+|\w+ (?:weeks|months)|\w+ and) ){0,2}(?:allergic|\w+[- ]intolerant|intolerant|${conditions}|blind|sober)
      (?:${iOrAnd}|${kin}(?: \S+)?,? (?:who )?)(?:do not |no longer )?(?:have|has|suffers? from|(?:was|(?:have|has) been|got) diagnosed with|(?:have )?(?:developed|outgr[eo]wn?)) (?:got )?(?:(?!(?:been|to|heard|read|questions?|friends?|about|\w+ed)\b)\S+ ){0,3}?(?:allerg(?:y|ies)|intolerance|${conditions}|cancer|depression|anxiety)
      my (?:(?!(?:of|for|on|about|to|with)\b)\S+ ){0,2}?(?:allerg(?:y|ies)|intolerance|${conditions})(?! (?:\S+ ){0,3}?(?:task|project|model|paper|research|essay|study|app|class|patients?))|i (?:was|have been|got) diagnosed with
      ^as an? (?:type \w+ )?(?:diabetic|c(?:o)?eliac|asthmatic|epileptic)(?=[,.]|$| (?:i|what|how|can|should))
      ^^(?:allergic to \w+(?: and \w+)?(?=[.!,]?$)|(?:food )?allergies(?=:))
    `,
    ownDiet: cues`
      (?:${iAm}|${iHave}(?:been|went|gone|became|become|turned) |^as (?:someone who(?: is|'s) )?)(?:(?:not|no longer|an?|strict|fully|mostly|\w+ and) ){0,3}(${diets})
      (?:i|we|someone who) (?:now )?(?:follows?|keeps?|eat|am on|are on|have been (?:on|following)|switched to) (?:an? |the )?(?:strict )?(${diets})
    `,
    standingWish: cues`
      (?:^|you (?:to |should |must )?)(?:always|never|do not ever) (?:answer|reply|respond|address|call me|speak|talk|write (?:to me|in|your)|give me|show me|send me|tell me|remind me|ask me|suggest|recommend|book me|explain|use (?:\S+ )?(?:metric|imperial|celsius|fahrenheit|emojis?|spelling|english|bullet \w+|units))
      (?:from now on|going forward|in (?:the )?future|in (?:all|every) (?:\w+ )?(?:chats?|conversations?)),? (?:please )?(?:always |only |never |do not )?(?:answer|reply|respond|address|call me|speak|talk|write to me|use (?:metric|imperial)|keep (?:your )?(?:answers|replies))
      ^(?:answer|reply|respond|speak|talk|write to me|call me) (?:\S+ ){1,6}?(?:from now on|going forward|always)
      i (?:always )?(?:want|like|prefer) (?:my |your |all )?(?:\w+ )?(?:answers|replies|responses|explanations)
    `,
    toRemember: cues`(?:^|(?:can|could|will) you )(?:remember|do not forget|keep in mind|for future reference,?)(?: that|:)? (?:i|my|we|our) (?!(?:said|asked|told|mentioned|want\w*|need|are (?:doing|writing|using))\b)\w+`,
    identity: cues`
      ${iAm}(?:originally )?from (?!the (?:future|\w+ team))\w+|i (?:come from|grew up|was (?:born|raised)|graduated|majored|hold an? \w+ degree)|my (?:hometown (?:is|of)|birthday is|native language|degree|\w+'s degree)
      ${iOrAnd}(?:speak|am fluent in|am learning|have been learning) (?:\w+ )?(?:${tongues})|i am (?:left-handed|\d ?(?:feet|ft|')|\d+ ?cm|in my (?:\w+[- ])?(?:\d0s|\w+ties)|(?:an? )?(?:muslim|jewish|christian|catholic|hindu|buddhist|atheist|gay|lesbian|trans|non-?binary|american|british|canadian|australian|indian|brazilian|mexican|irish|${tongues}))
      (?:i am|^as) an? (?:\S+ ){0,2}?(?:mom|mum|dad|mother|father|parent|widow|veteran|beginner (?:at|in)|native|resident|member of|introvert|extrovert|night owl|morning person|runner|cyclist|gamer|collector|enthusiast|senior|junior|freshman|sophomore|retiree|immigrant|citizen)
      ${iOrAnd}(?:live|(?<!while i )study|teach|work (?:in|from|remotely|nights?|as|at|\w+-time|with (?:kids|children))|run (?:a|an|my own)|volunteer|commute|rent)(?! (?:for|by|it|that|this|best|better))|${iAm}(?:studying|majoring|pursuing (?:a|an|my)|enrolled|living|training for)
      i weigh \d+\w*|is my (?:first|second|native) language|(?:my|our) (?:new |current )?(?:job|role|position|work) as
    `,
    household: cues`
      ${iOrAnd}(?:have|adopted|got|own) (?:got )?(?:an?|${count}|no|twin) (?:\S+ ){0,3}?(?:${people}|${pets}|boys?|girls?)(?![-']| (?:\w+ing|of|who (?:said|told)|food|toy|bed|gathering|picnic|trip|vacation|photo|member|friend|reunion|event|dinner|party|shower))
      ${kin}(?:'s name is|'s birthday is|(?: \S+)?,? (?:is|are) (?:called|named|an? (?!bit|little|lot|great|good)\w+|\d+|due|turning|from|into|pregnant)|(?: \S+)? (?:who )?${adverbs}(?:lives?|works?|stud(?:y|ies)|loves|likes|hates|enjoys|prefers|plays|goes to|moved|passed away|died|was born|turned|turns|got (?:married|engaged)|graduated|had a baby))
      (?:my|our) \S+[- ](?:year|month)[- ]old|${acquaintance}(?: \S+)? (?:who )?${adverbs}(?:lives|works|moved|is (?:called|named))
    `,
    taste: cues`
      (?:i|and|but) (?:tend to|have (?:always|never) (?:hated|preferred)|have never (?:liked|enjoyed|been (?:a fan|into))|will not consider)(?! (?:agree|think|believe|forget))
      ${i}(?:can not stand|refuse to|no longer (?:like|enjoy|love|eat|drink|smoke|play|use))|^as someone who
    `,
    passingFeeling: cues`
      (?:and|or|my|a|no|specific \w+) preferences?(?! (?:is|are|for (?!in-)\w+ \w*\.?$))|will not (?!consider|eat|drink|wear|buy|use|watch|fly|drive|touch|support|book)\w+|(?:sick|tired) of|do not (?:want (?:any|to be)|care about|trust (?:them|that))
      (?:works?|would work) best for me|s[kc]eptical|hesitant|against my|got \w* ?sick|not afraid|struggle (?:with|to)|can not (?:just )?(?:focus|do|be|have|take)|(?:to|me|and) prioriti[sz]e|(?:me|can|(?<!due )to) (?:\S+ ){1,6}and avoid|find it \w+ing to|tend to (?:do|lose)|(?:have|feel) no control
    `,
    plainTaste: cues`i (?:\w+ ){0,2}(?:prefer|avoid|dislike|hate|detest|refuse)|i (?:do not (?:like|enjoy)|can not stand)|aversion|i am not (?:a (?:\w+ )?fan|interested)|(?:strong|have a) preference for`,
    fondness: cues`
      ${iOrAnd}(?:do )?(?:love|like|enjoy|adore) (?!(?:the|i|to (?:know|see|hear|learn)|most|both|all|some of|about|you\w*|it|that|this|these|those|how|what)\b)\w+
      i have always (?:loved|liked|enjoyed|been (?:an? (?:\w+ )?fan|into|fascinated|drawn|interested|passionate))
      ${iAm}(?:an? (?:\w+ )?(?:fan|lover)|an avid|passionate about|(?:into|obsessed with|fond of|hooked on)(?! (?:the|it|this|that)\b))|(?:^|(?:is|are|of|become) )my (?:all-time )?(?:favou?rites?|go-to|hobby|hobbies|passion)
    `,
    routine: cues`
      ${i}(?!(?:will|would|can|could|should|might|may|need|want|think|hope|plan|am|are|was|had|have to)\b)\w+ (?:\S+ ){0,9}?${often}
      ${iHave}been (?!${fleeting})\w+ing (?:\S+ ){0,12}?(?:for (?:\S+ ){0,4}?${period}s?|since(?! then))
      ${iOrAnd}(?:play|practi[sc]e|collect|drive|ride|smoke|meditate|(?:wake|get) up (?:at|around|early)|go to (?:bed|church|the gym)|wear|drink|eat)(?! (?:it|that|this|them))
      i always (?!(?:thought|knew|wonder\w*|forget|get|have|feel|find|seem|end|make sure|try|want\w*|\w+[^e]ed)\b)\w+ (?!it\b|that\b)\w+|^i (?:use|code in|program in|support|root for) (?:an? )?(?!(?:it|that|this|them|both|you|your)\b)\S+(?=[.!]?$)
      my (?:own |usual )?(?:weekly|monthly) \w+ (?:sessions?|class(?:es)?|lessons?|games?|runs?|appointments?)
      ${i}(?:keep|store) (?:my|our) (?:\S+ ){1,4}(?:in|on|under|at)|${iHave}been keeping (?:my|our)
      ${iHave}(?:stopped|quit|gave up|given up|took up|taken up) (?!${fleeting})(?:\w+ing|meat|coffee|alcohol|sugar)|${iHave}started (?!${fleeting}|using|making|updating|implementing)\w+ing|${i}(?:no longer (?!need|want)\w+|do not (?!know|understand|care|want|need|have any)(?:\S+ ){1,5}any ?more)
    `,
    possession: cues`
      (?:i|we) do not (?:have|own) (?:an?|any) (?:car|tv|oven|microwave|garden|kids|children|pets|smartphone|driver's licen[sc]e)
      ${iOrAnd}(?:own|drive|(?:have )?(?:(?:bought|purchased)${durable}|inherited|adopted|sold|upgraded to|switched to)) (?:an?|my|our|some|this|${count})
      ${iOrAnd}have (?:got )?(?:(?:about|around|over|only|a total of) )?(?:${count} (?!(?:more |other |quick )?(?:more|\w+ trips|ingredients|questions?|requests?|options?|ideas?|things?|minutes?|hours?|days?|columns?|tables?|files?|rows?))\w+|an? (?:\S+ ){0,3}?(?:car|truck|bike|bicycle|motorcycle|house|apartment|flat|condo|garden|backyard|balcony|piano|guitar|camera|laptop|iphone|macbook|collection|degree|phd|membership|subscription|business|mortgage))
    `,
    lifeEvent: cues`
      ${iHave}(?:got (?:married|engaged|divorced|promoted)|graduated|retired|gave birth|had (?:a baby|(?:\w+ ){0,2}surgery)|moved (?:to|into|in|house|out)|broke (?:up|my)|joined|was promoted|been promoted)
      ${iAm}(?:getting married|expecting (?:a|our|my|twins)|moving (?:to|into|house)|retiring|graduating|starting (?:a|my) new job)
    `,
    deed: cues`
      ${iHave}${notable}(?! (?:that|this|somewhere|about|online|bed|a (?:look|break|walk|nap|\w+ idea)|the (?:event|sale|store|mall|session|meeting))\b)
      ${iHave}been (?:using(?! (?:a|this|my) (?:new|\d))|playing|taking|attending|learning|working (?:on|with|at)|seeing|going to|collecting|studying|training|volunteering|keeping)(?!.*(?:recently|so far)$)|${iAm}(?:reading|using|taking|attending|leading)|${i}(?:use|lead|manage|attend|take)
      (?:the|this|my) (?:\S+ ){1,4}(?:that )?i got (?:yesterday|today|last|recently|from|for)
    `,
    occasion: cues`
      trips?|vacation|holiday|getaway|cruise|wedding|funeral|graduation|reunion|ceremony|workshops?|class(?:es)?|courses?|lessons?|lectures?|seminar|conference|retreat|concerts?|festival|marathon(?<!movie marathon)|race|triathlon|tournament|league|club|degree|certification
      surgery|job|business|house|apartment|car|bike|laptop|phone|camera|lens|guitar|piano|dog|cat|puppy|kitten|volunteered|new \w+
    `,
    belonging: cues`(?<!including )my (?:new|vintage) \w+|(?<!with )${kin}|${iHave}got an?${durable}`,
    speaker: cues`i|me|my|we|our|myself`,
    ofRelative: cues`^(?:${kin}|${acquaintance})(?! and i\b)|${kin},? who`,
    secondVerb: cues`and (?:am|have|had|do|can|was|work|live|love|like|hate|own|drive|play|study|teach|speak|never|\w+ed)|with (?:my|our|\w+ (?:kids|children|cats|dogs))`,
    wish: cues`
      (?:i am|we are|i was|(?:i|we) have (?:\w+ )?been) (?!not interested)(?:\w+ ){0,2}?(?:thinking|wondering|writing (?:an?|about)|researching|asking|meaning|trying|looking|considering|planning|wanting|hoping|leaning|debating|going to|gonna|curious|interested|excited|open to|not sure|worried|concerned|glad)
      (?:i|we) (?:\w+ly |also |just |still |do )?(?:will(?! not|never)|would(?! never| rather)|might|may|could|should|want(?! to avoid)|wanted|need(?! \d| to avoid)|hope|plan|wonder|guess)
    `,
    asksListener: cues`(?:can|could|would|will|do|did|have) you|if you (?:could|can|have|had|know)|wondering (?:if|what|how|about|whether)|^^(?:(?:and|but|so) )?(?:please(?!,? (?:remember|note|know|keep in mind|bear in mind))|help me|tell me|give me|let me know|any (?:tips|ideas|suggestions|advice|recommendations))`,
    aboutChat: cues`
      you (?:mentioned|suggested|said|provided|gave|recommended|listed|wrote)|your (?:answer|response|suggestions?|help|advice|tips|point|recommendations?)|(?<!(?:dislike|hate|averse to) )(?:the|these|those|this|that) (?:\w+ )?(?:ideas?|suggestions?|tips|options?|sound of|recommendations?|examples?|approach|version|code|error|prompt|script|function|answer|response|output)
      (?:first|second|third|last|other) one|option \w|for (?:now|this (?:one|task|trip|flight|booking|reservation))|this time(?! around)|the (?:tests?|server|build|file|command|query)|\d+ (?:lines?|errors?|tests?|files?|warnings?|rows?)|in this (?:chat|conversation|case|chapter|section|story|essay|scene)|^^(?:(?:and|but) )?i (?:\w+ )?(?:feel like|believe(?! in)|do not understand|can (?:\w+ )?see)|i think it is a|i think (?:i (?:need|remember|have|had|got|sent)|it would|the most)|i remember (?:i |\w+ing (?:about|some))|on that day|temporary|user id|reservations?|i (?:appreciate|apologi[sz]e|agree|understand|see what)|(?:i have|i) (?:\w+ )?heard|thanks?(?! to)|i (?:did|do) not (?:know|reali[sz]e)|^^(?:it|that|this) (?:is|was|will|would|sounds) (?:a |an )?(?:good|great|nice|helpful|interesting)|my (?:\w+ )?preferences(?! are|:)|help (?:\S+ ){1,4}and avoid|with you|fits? me|a bunch of|^^and (?:prioriti[sz]e|skip|avoid) (?:my|the|any)|for this(?=[.,!]|$)|that time|the (?:payment|refund)
    `,
    unreal: cues`
      ^^(?:(?:and|but|so|even|only|what) )?(?:if|unless|assuming|in case|whether)(?! (?:that|it) (?:helps|matters)| you (?:must know|remember|recall))|(?:if|whether|unless|wish|as though|in case) (?:i|we|my)|like i am|i (?:dreamt|dreamed|lied|pretended)|(?:not true|false) that
      (?:he|she|they|someone|friend|character|narrator|people|it|\w+ (?:email|letter|message|post)) (?:\w+ )?(?:said|says?|wrote|writes|thinks?|claims?|told me|reads)|^^(?:say|write|type|repeat|translate|print|output|tell (?:him|her|them))|how (?:do|would) (?:i|you) say
    `,
    fiction: cues`^^(?:(?:now|so|ok|okay|please|just),? )?(?:suppose|imagine|pretend|assume|hypothetically|say i|let us (?:say|pretend|imagine|assume|suppose|play))|in (?:this|my|the|our) (?:story|novel|scenario|game|scene|screenplay),|my character|(?:respond|answer|write|speak) (?:\S+ ){0,6}?first-person|(?:i will|i am going to) (?:play|be) (?:the|a|an|your) (?:role|part|customer|candidate|patient)|in the (?:voice|first person|style) of|(?:perspective|point of view) of`,
    handsOver: cues`
      ^^(?:(?:please|can you|could you|now|help me) ){0,2}(?:translate|proofread|rewrite|re-write|rephrase|reword|paraphrase|summari[sz]e|edit|correct (?:this|the|my)|(?:fix|check|improve|polish|review|shorten|grade|continue|complete|classify|analy[sz]e|read) (?:this|these|the|my)|(?:reply|respond) to (?:this|the))
      the following|(?:text|article|e-?mail|letter|message|passage|essay|review|post|transcript) below|(?:here is|this is|below is|got|received) (?:the|a|an|my|this|some|his|her) (?:\w+ ){0,2}(?:text|article|(?:web ?)?page|document|results?|output|e-?mail|letter|message|passage|essay|review|post|transcript|draft|story|poem|resume|cv|bio)(?=.{0,40}:)|(?:wrote|writes|said|says|reads|sent (?:me )?this)(?=:)|forwarded message|original message
    `,
    pointsAtText: cues`this|these|following|below|here is|translate`,
    salutation: cues`^^(?:dear \w+|to whom it may concern)`,
    aside: cues`^^(?:(?:oh|and|also|but|so|well|anyway|ok|okay|hi|hello|hey|yes|yeah|btw|by the way|fyi|p\.?s|for context|on (?:a|an|another) (?:\w+ )?note|speaking of (?:which|that)|thanks|thank you)[,.!: ]*)+$`,
    resumes: cues`^^(?:by the way|btw|fyi|anyway|for context|unrelated|question(?=:))`,
    premise: cues`^^(?:(?:and|but|especially|oh) )?(?:(?:since|because|as|given|considering|now|seeing|remember|(?:keeping|bearing) in mind)(?: that| when)? )?(?:i|we|my|our)`,
    givesReason: cues`^^(?:especially )?(?:since|because|as|given|considering|now that|seeing|keeping|bearing)`,
    reminds: cues`remember (?:when|that)|did i (?:mention|tell you)`,
    relativeClause: cues`^^(?:which|who|where) (?!(?:one|do|does|should|would|can)\b)\w+(?!.*\?)`,
    contrast: cues`^^(?:but|though|since|because|as) (?:i|we|my)`,
    dangling: cues`
      ^^(?:(?:and|but|so) )?(?:i|we) (?:\w+ ){1,4}?(?:it|him|her(?! \w{4})|one|those|these|that|this)(?=[,.!]|$| (?:for|at|in|on|from|to|a|last|about|since|with|before|yesterday|recently|and|so|too)\b)
      ^^(?:(?:and|but|so) )?(?:i|we) (?:\w+ ){0,3}?(?:practi[sc]|play|train|watch|read|work|us)(?:e|ed|ing)? (?:regularly|daily|a lot|every|for (?:\S+ ){1,3}(?:minutes|hours))(?!.*\b(?:on|with|at|in|for) (?:an?|my|the) )
      ^^(?:(?!(?:my|our)\b)[^\s░]+ ){1,10}?(?:(?:of|about|on|in|with) (?:them|those|these|it)|\w+ing (?:it|him|them))|my (?:old|new) ones?
      ^^(?:(?!(?:my|our|an?|the|some|\w{3,}[^s]s)\b)\S+ ){1,12}?(?:them|its|their|him|his|her(?= \w{4})|the (?:sport|instrument|event|show|series|game|app)(?! of| [^\s,.]+ (?:of|by))|ones|those|these(?! days)|this(?= (?!(?:week|month|year|morning|summer|winter|spring|fall|past|season|semester|new|amazing|great)\w*)\w+)|her(?= (?:at|in|on|to|a|for)\b)|there(?! (?:is|are|was|were)))
    `,
    when: cues`yesterday|today|tonight|ago|recently|(?:last|this|past|next) (?:\w+ )?(?:${period}s?|night|morning|summer|winter|spring|fall|autumn|${weekday})|${month}|(?:in|on|since) (?:may|${weekday}|(?:19|20)\d\d)|so far|i (?:have )?just|the other day`,
    longAgo: cues`used to|when i was|years ago|in (?:19|20)\d\d|as a (?:child|kid)|back then`,
    quantity: [`(?!one\\b)${count}\\w*|twice|once a|${often}|${weekday}s`],
    negation: cues`not(?! (?:only|just))|never|no|hate|dislike|avoid|detest`,
    ended: cues`no longer|any ?more|stopped|quit|g[ia]ven? (?:up|away)|sold|got rid of|outgr[eo]wn?|used to|passed away|died|broke up|left|moved (?:out|away)|cancell?ed|^^(?:and |but )?not(?! (?:only|just))`,
    changed: cues`now|actually|these days|nowadays|instead|switched|changed|moved|relocated|new job|promoted|became|turned|turns out|correction|i meant|after all|again|from now on|so far`,
    added: cues`also|too|as well|another|second|on the side|part-time`,
    tally: cues`
      (?:${i}have ${adverbs}${did}|${i}${achieved}|${i}have ${adverbs}been (?:averaging|gaining|getting|spending|earning|making|doing|waking)|${i}(?:keep|spend|pay|earn|make|lead|manage|need(?= \d+ \w+ to)))(?: \S+){0,7}? ${tally}
      ${iAm}(?:on (?:page|day|level|episode|season|chapter)|up to|down to|at) ${count}|${iHave}been (?:in|at|with) my (?:\S+ ){1,6}?${tally}
      (?:my|our) (?:\S+ ){0,3}?(?:best|record|score|time|count|total|goal|collection|commute|rent|salary|mortgage|weight|team(?= of| has)|streak|followers?) (?:\S+ ){0,5}?(?:is|was|of|at|to|has|takes) (?:(?:now|about|around|only|currently|over|at) ){0,2}(?:cur )?${count}
      (?:${iAm}(?:aiming|determined) to|my goal is to) (?:hit|reach|beat|save|lose|run|read) (?:\S+ ){0,2}?${count}
    `,
    ownHabit: cues`(?:i|we) (?:\w+ ){0,2}(?:usually|typically|normally|generally)|(?:usually|typically|normally|most of the time),? (?:i|we)`,
    pronoun: cues`it|its|them|they|their|there|ones?|this|that|these|those|he|she|him|her|his|similar|same`,
    takesForGranted: cues`my (?:\S+ ){0,2}?(?:allerg(?:y|ies)|intolerance|${conditions})|who (?:is|are|has|have)|(?:with|considering|knowing) (?:that )?i (?:am|have)`,
    inRole: cues`^^as (?:an?|someone)`,
  },
};
