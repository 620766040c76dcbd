/** Wordings that give an attribute its one value, which they capture. One that captures nothing ends the old value. */
export const attributeCues = [
  'name',
  'nickname',
  'residence',
  'employer',
  'occupation',
  'age',
  'maritalStatus',
  'replyLanguage',
] as const;

/** What people say of themselves. The kinds of memory that these show are in `memories/kinds.ts`. */
export type FactWording =
  | (typeof attributeCues)[number]
  /** "My favourite colour is green." Captures the name of an attribute, and then its value. */
  | 'namedAttribute'
  /** Of the speaker or their family, so plainly that it holds inside a request too. */
  | 'health'
  /** Captures the name of the speaker's diet. */
  | 'ownDiet'
  /** How the assistant should always treat the speaker. */
  | 'standingWish'
  /** "Remember that I …" */
  | 'toRemember'
  | 'identity'
  | 'household'
  /** What the speaker chooses or shuns, beside the rule cues `preference` and `restriction`. */
  | 'taste'
  /** The rule cues take it for a preference, but it is a mood or a trouble of the day, unless a `plainTaste` is with it. */
  | 'passingFeeling'
  | 'plainTaste'
  | 'fondness'
  | 'routine'
  | 'possession'
  | 'lifeEvent'
  /** A count or an amount that the speaker has reached. */
  | 'tally'
  /** Something notable done, which is a memory only with a name or an `occasion`. */
  | 'deed'
  /** An event or a thing that people still speak of months later. */
  | 'occasion'
  /** Something of the speaker's, which is a memory only where its name follows. */
  | 'belonging';

/** The form of a clause, which says whether its wording can be believed and what it does to earlier statements. */
export type FactMark =
  /** In the first person. */
  | 'speaker'
  /** Its subject is someone close to the speaker. */
  | 'ofRelative'
  /** It gives a role to the subject of the next clause: "as a teacher". */
  | 'inRole'
  /** It goes on to a second fact: "and work nights". */
  | 'secondVerb'
  /** What the speaker is after just now. */
  | 'wish'
  | 'asksListener'
  /** About this chat, its task or the assistant's last answer. */
  | 'aboutChat'
  /** What follows in the sentence is supposed, or someone else's word. */
  | 'unreal'
  /** What follows in the message is made up. */
  | 'fiction'
  /** What follows is a text to work on. */
  | 'handsOver'
  /** The text to work on follows at once. */
  | 'pointsAtText'
  /** The first line of a letter. */
  | 'salutation'
  /** A clause that only changes the subject: "by the way". */
  | 'aside'
  /** After a paste, it shows that the user speaks again. */
  | 'resumes'
  /** The speaker or something of theirs is its subject, and comes first. */
  | 'premise'
  /** Starts a statement inside a question: "given that". */
  | 'givesReason'
  /** A statement in the form of a question: "remember when I …?" */
  | 'reminds'
  /** A question with it holds a fact that is not in question: "with my nut allergy". */
  | 'takesForGranted'
  /** It starts like a question and is none: "which is why". */
  | 'relativeClause'
  /** Returns from what was supposed to what is so: "but I". */
  | 'contrast'
  /** It means nothing without the sentence before it. */
  | 'dangling'
  /** A word that may stand for something in an earlier clause. */
  | 'pronoun'
  /** "I usually", whose adverb is a filler to the wordings. */
  | 'ownHabit'
  | 'when'
  | 'longAgo'
  | 'quantity'
  | 'negation'
  /** Something has stopped being so. */
  | 'ended'
  /** Something is different now. */
  | 'changed'
  /** Something is so as well: "also". */
  | 'added';

export type FactCue = FactWording | FactMark;

/** How a language states facts about the speaker. The cues are written as those of `Language` are. */
export interface Facts {
  /** A word that starts a clause without a comma, with a look-ahead for the clause's subject. Matched as written. */
  readonly joints: string;
  /** Space-separated. Words that frame a fact and are no part of what it is about, such as "love" and "recently". */
  readonly frameWords: string;
  /** Separated by bars, and without accents. */
  readonly numberWords: string;
  readonly cues: Readonly<Record<FactCue, readonly string[]>>;
}

/** Captures the next few words. */
export const nextWords = String.raw`(?=([^\s,;!?]+(?: [^\s,;!?]+){0,3}))`;
