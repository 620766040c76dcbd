import { answerIdsOf, callIdsOf, type Message, withoutAnswers } from '#messages';

/** Stored messages that a resent reply has either whole or not at all. */
export interface Stretch {
  /** The index in the turn after its last message. */
  readonly end: number;
  readonly messages: readonly Message[];
  /** How a client knows it: as the UI message that was saved for it, or else as its one message. */
  readonly knownAs: Message;
  /** The model was stopped, and the client may have read less than was stored. */
  readonly isCutOff: boolean;
}

/** How far into a reply a walk has got. */
interface Progress {
  readonly chars: number;
  readonly calls: number;
}

const keyOf = ({ chars, calls }: Progress): string => `${chars} ${calls}`;

/**
 * Finds how much of a resent reply is stored, going by its words and the ids of its calls. The tools' inputs and outputs
 * do not count, because the SDK changes them between the model and the UI: it fills in defaults, hides the text of
 * errors, rewords denials and applies `toModelOutput`.
 */
export class ReplyMatch {
  private readonly text: string;
  private readonly calls: ReadonlySet<string>;
  private readonly answers: ReadonlySet<string>;
  /** By `keyOf`: how many of the steps make up that much of the reply. */
  private readonly stepEnds = new Map<string, number>();
  private progress: Progress = { chars: 0, calls: 0 };
  private readonly taken: Message[] = [];
  /** The most that has matched and that ends where a step does. */
  private matched = { messages: 0, steps: 0 };

  /**
   * `steps` are the reply as ModelMessages. `edited` names the calls whose input or output the app means to change.
   * `mayLack` names the calls that it need not have, since the SDK can leave out those that were never answered.
   */
  constructor(
    private readonly steps: readonly Message[],
    private readonly rules: { readonly edited: ReadonlySet<string>; readonly mayLack: ReadonlySet<string> },
  ) {
    this.text = steps.map(({ unspacedText }) => unspacedText).join('');
    this.calls = new Set(steps.flatMap(callIdsOf));
    this.answers = new Set(steps.flatMap(answerIdsOf));
    let [chars, calls] = [0, 0];
    for (const [index, step] of steps.entries()) {
      chars += step.unspacedText.length;
      calls += callIdsOf(step).length;
      this.stepEnds.set(keyOf({ chars, calls }), index + 1);
    }
    if (!this.stepEnds.has(keyOf(this.progress))) this.stepEnds.set(keyOf(this.progress), 0);
  }

  get isComplete(): boolean {
    return this.matched.steps === this.steps.length;
  }

  /** The stored messages that the reply begins with. */
  get stored(): readonly Message[] {
    return this.taken.slice(0, this.matched.messages);
  }

  /** What the reply has beyond `stored`: new results for the stored calls, then its later steps. */
  get rest(): Message[] {
    const answered = new Set(this.stored.flatMap(answerIdsOf));
    const made = new Set(this.stored.flatMap(({ calls }) => calls));
    // A UI message can show a call that the transcript has under another id, or not at all.
    const unwanted = new Set([...answered, ...[...this.calls].filter((id) => !made.has(id))]);
    const results = this.steps
      .slice(0, this.matched.steps)
      .flatMap((step) => (step.role === 'tool' ? (withoutAnswers(step, unwanted) ?? []) : []));
    return [...results, ...this.steps.slice(this.matched.steps)];
  }

  /** Whether the reply goes on with this stretch. */
  take({ messages, knownAs, isCutOff }: Stretch): boolean {
    const { edited, mayLack } = this.rules;
    const { chars } = this.progress;
    const calls = callIdsOf(knownAs).filter((id) => this.calls.has(id) || !mayLack.has(id));
    const answers = knownAs.role === 'tool' ? answerIdsOf(knownAs) : [];
    const touched = messages.flatMap((message) => [
      ...callIdsOf(message).map((id) => `call ${id}`),
      ...answerIdsOf(message).map((id) => `result ${id}`),
    ]);
    const words = knownAs.unspacedText;
    const hasWords =
      this.text.startsWith(words, chars) ||
      (isCutOff && chars < this.text.length && words.startsWith(this.text.slice(chars)));
    const hasTools = calls.every((id) => this.calls.has(id)) && answers.every((id) => this.answers.has(id));
    // A format that pairs by name cannot take a new result that goes by an id.
    const known = new Set([...answerIdsOf(knownAs), ...messages.flatMap((message) => message.calls)]);
    const takesAnswers = calls.every((id) => known.has(id) || !this.answers.has(id));
    if (!hasWords || !hasTools || !takesAnswers || touched.some((key) => edited.has(key))) return false;
    this.advance(messages, {
      chars: Math.min(this.text.length, chars + words.length),
      calls: this.progress.calls + calls.length,
    });
    return true;
  }

  /** Takes these messages for all that is left of the reply, whatever it says. */
  takeAsRest(messages: readonly Message[]): void {
    for (const message of messages) this.taken.push(message);
    this.matched = { messages: this.taken.length, steps: this.steps.length };
  }

  private advance(messages: readonly Message[], progress: Progress): void {
    for (const message of messages) this.taken.push(message);
    this.progress = progress;
    const steps = this.stepEnds.get(keyOf(progress));
    if (steps !== undefined) this.matched = { messages: this.taken.length, steps };
  }
}
