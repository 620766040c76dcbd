/** The kinds of rule that a sentence may state. Their weights are in `rules/weigh-sentence.ts`. */
export const ruleCues = [
  'need',
  'priceLimit',
  'approval',
  'deadline',
  'standing',
  'prohibition',
  'limit',
  'manner',
  'obligation',
  'restriction',
  'preference',
  'correction',
  'liking',
  'norm',
  'advice',
  'condition',
  'selfDescription',
  'revision',
] as const;
export type RuleCue = (typeof ruleCues)[number];

/** Marks: the tone, form and topic of a sentence, which raise or lower the weight of its rule. */
export type MarkCue =
  | 'emphasis'
  | 'passing'
  | 'hearsay'
  | 'story'
  | 'self'
  | 'habit'
  | 'secondThought'
  | 'retraction'
  | 'smallTalk'
  | 'question'
  | 'request'
  | 'rolePlay'
  | 'task'
  | 'ruleList'
  | 'command'
  | 'followUp'
  | 'event'
  | 'listener'
  | 'pointsBack'
  | 'bareReply'
  | 'decision'
  | 'introduces'
  | 'selfCorrection'
  | 'habitual'
  | 'acknowledges'
  | 'job'
  | 'home'
  | 'money'
  | 'date'
  | 'diet'
  | 'tongue';

/**
 * A language, as data. Each cue is a regular expression, matched in lower case and without accents, between
 * word boundaries where the script has them. In a cue, a leading `^` is the start of any clause, `^^` is the start
 * of the sentence, and `…` is a gap of a few words.
 */
export interface Language {
  readonly script: 'latin' | 'kana' | 'han';
  /** Space-separated. A full stop after one of these ends no sentence. */
  readonly abbreviations: string;
  /** Space-separated. They identify the language, and are no part of a rule's subject. */
  readonly stopWords: string;
  /** Space-separated. Words of praise, thanks and feeling, which tell nothing however rare they are. */
  readonly vagueWords: string;
  /** Words after which a new clause starts, even without punctuation. */
  readonly clauseOpeners: string;
  /** Spellings made uniform before any cue is matched. */
  readonly spellings: readonly (readonly [RegExp, string])[];
  /** Removed before rule cues are matched, so that cues need not allow for them. */
  readonly fillers: readonly string[];
  /** They look like rules and are not: "never mind", "can't wait". */
  readonly idioms: readonly string[];
  readonly cues: Readonly<Record<RuleCue | MarkCue, readonly string[]>>;
}

/** One cue a line, with backslashes as written. */
export function cues(parts: TemplateStringsArray, ...values: string[]): string[] {
  return String.raw(parts, ...values)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Currency signs are spelled out before matching, since they have no word boundary. */
export const currencySign = 'cur';
export const figure = String.raw`\d[\d.,]{0,14}`;
export const numericDate = String.raw`\d{4}-\d\d-\d\d|\d{1,2}/\d{1,2}|\d{1,2}\.\d{1,2}\.(?:\d{2,4})?|\d{1,2}:\d\d`;

export function amountIn(currencies: string): string {
  const unit = `(?:${currencySign}|usd|eur|gbp|chf|jpy|cny|brl|mxn|inr|cad|aud|${currencies})`;
  return `(?:${unit} ?${figure}k?|${figure} ?k? ?${unit})`;
}
