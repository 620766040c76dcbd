import { redactionMark, TurnlogError } from '#contracts';
import type { RepairContent } from '../repair/repairs.js';
import { covers, hasNumber, type Runs, toRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { type Summary, versionsOf } from '../state/summary-tree.js';
import { instructionsTurn, type Turn } from '../state/transcript.js';
import { type Erasure, remarksOn, repairsOn } from './erase.js';
import { inputsOfTurns, type PromptInput } from './erase-inputs.js';

/** The content of the repairs that `repairsOn` names, where it is not erased. */
export type RepairContents = ReadonlyMap<number, RepairContent>;

export interface RedactTurns {
  readonly turns: readonly number[];
  readonly reason: string;
  /** The inputs of all recorded prompts. */
  readonly inputs?: readonly PromptInput[];
}

/** Erases whole turns, retracted ones too, with all that was derived from them or written about them. */
export function turnRedaction(
  state: ConversationState,
  command: RedactTurns,
  repairs: RepairContents,
): Erasure {
  const { inputs = [] } = command;
  const turns = command.turns.flatMap((number, index): Turn | [] => {
    const turn = state.transcript.get(number);
    if (turn) return turn;
    // An app may store no instructions, and send them with each request.
    if (number === instructionsTurn && inputs.some(({ kind }) => kind === 'instructions')) return [];
    const path = `turns[${index}]`;
    throw new TurnlogError('not_found', `${path}: there is no turn ${number}.`, { path });
  });
  const { revisions, copies, summaries } = derivedFrom(state, toRuns(command.turns), repairs);
  const unerased = [...new Set(turns)].filter((turn) => holdsText(state, turn));
  return {
    cause: 'redaction',
    reason: command.reason,
    turns: unerased,
    summaries: summaries.filter((summary) => unerased.length > 0 || predatesErasure(state, summary, turns)),
    revisions,
    copies,
    receiptRevisions: inputsOfTurns(state, inputs, new Set(command.turns), (turn) => holdsText(state, turn)),
  };
}

/** Erases turns that have expired. Their pins stay, and with `keepSummaries` so does all that was made from them. */
export function turnExpiry(
  state: ConversationState,
  expiry: { turns: Runs; keepSummaries?: boolean },
  repairs: RepairContents,
): Erasure {
  const turns = expiry.turns.flatMap(([first, last]) => [...state.transcript.numbered(first, last)]);
  if (expiry.keepSummaries) return { cause: 'retention', turns, summaries: [] };
  const { summaries, revisions, copies } = derivedFrom(state, expiry.turns, repairs);
  // A pin was made to outlast its turn.
  const unpinned = revisions.filter((revision) => !state.head.pins.some((pin) => pin.pinId === revision));
  return { cause: 'retention', turns, summaries, revisions: unpinned, copies };
}

/** Whether a readable revision of the summary was made before one of these turns was erased, and so may quote it. */
function predatesErasure(
  { erasures }: ConversationState,
  summary: Summary,
  erased: readonly Turn[],
): boolean {
  const covered = erased.filter(({ turn }) => covers(summary, turn));
  return versionsOf(summary).some(
    ({ revision, sourceHistoryRevision }) =>
      erasures.holderOf(revision) !== undefined &&
      covered.some(({ historyRevision }) => sourceHistoryRevision < historyRevision),
  );
}

/** The summaries, remarks and repairs that may repeat text of these turns. */
function derivedFrom(
  state: ConversationState,
  turns: Runs,
  repairs: RepairContents,
): Required<Pick<Erasure, 'summaries' | 'revisions' | 'copies'>> {
  const copies = repairsOn(state, turns).flatMap((repairId) => {
    const [repair, content] = [state.repairs.get(repairId), repairs.get(repairId)];
    if (!repair || !content) return [];
    // Its quotes of other turns stay, so that rebuilds must still include them.
    const masked: RepairContent = {
      reason: redactionMark,
      mustInclude: repair.quotes.map(({ turn }, index) =>
        hasNumber(turns, turn) ? redactionMark : (content.mustInclude[index] ?? redactionMark),
      ),
      mustNotInclude: content.mustNotInclude.map(() => redactionMark),
    };
    const json = JSON.stringify(masked);
    return json === JSON.stringify(content) ? [] : [{ of: repairId, content: json }];
  });
  return { summaries: state.summaries.thatRead(turns), revisions: remarksOn(state, turns), copies };
}

/** Whether any version of its messages is left to erase, edited and retracted ones included. */
export function holdsText({ erasures }: ConversationState, turn: Turn): boolean {
  return (
    turn.tokens > 0 || (turn.superseded ?? []).some((revision) => erasures.holderOf(revision) !== undefined)
  );
}
