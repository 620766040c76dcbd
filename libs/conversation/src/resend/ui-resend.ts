import {
  callIdsOf,
  isModelMessage,
  isQuestionFrom,
  isUi,
  type Message,
  sameMessage,
  stepMessagesOf,
  uiIdOf,
} from '#messages';
import type { Proposed } from '../events.js';
import { publicId } from '../ids.js';
import { addTo } from '../multimap.js';
import { groupNeighbours } from '../neighbours.js';
import { callDigest } from '../state/call-index.js';
import type { ConversationState } from '../state/state.js';
import type { Turn } from '../state/transcript.js';
import type { IsUnchanged, StoredMessages } from '../turns/edit.js';
import type { NewMessage } from '../turns/history-change.js';
import { isReplyRole, savedIn } from '../ui/shown-messages.js';
import { saveUiCopy } from '../ui/ui-copies.js';
import type { SentTurn, TurnPair } from './alignment.js';
import { hasCallIds, type HiddenVersions } from './hidden-versions.js';
import { type Respelling, UiTurn } from './ui-turn.js';

/** Resent messages, and those that stand in for them. */
interface Group extends Respelling {
  readonly sent: SentTurn;
  /** The last that stands in. The aligner may replace the others, if they are reasoning items. */
  readonly last: NewMessage | undefined;
}

/**
 * A `useChat` app resends each turn in two spellings: as UI messages when it saves, and as ModelMessages when it calls
 * the model. This puts the stored messages in the place of either, so that neither reads as an edit of the other.
 */
export class UiResend {
  /** The resend as it is to be aligned and compared. */
  readonly messages: SentTurn;
  /** For those questions of `messages` whose id tells it: the stored turn that they open. */
  readonly namedTurns = new Map<NewMessage, Turn>();
  private readonly groups = new Map<NewMessage, Group>();
  private readonly turns: readonly Turn[];
  /** Indexes in `turns`, ascending, by `id ID` for a UI message and `call DIGEST` for a call. */
  private readonly index = new Map<string, number[]>();

  constructor(
    private readonly state: ConversationState,
    sent: SentTurn,
    private readonly stored: StoredMessages,
    private readonly hidden: HiddenVersions,
  ) {
    const involvesUi =
      sent.some(({ message }) => isUi(message)) ||
      (sent.some(({ message }) => isModelMessage(message)) && [...stored.values()].some(isUi));
    this.turns = involvesUi ? [...state.transcript.standing()] : [];
    for (const [at, turn] of this.turns.entries())
      for (const key of this.keysOf(turn)) addTo(this.index, key, at);
    this.messages = involvesUi ? this.respell(sent) : sent;
  }

  /** A turn that is not stored after all is recorded as it was sent, unless it may be a copy of erased messages. */
  asSent(turn: SentTurn): SentTurn {
    if (turn.some((own) => this.groups.has(own) && this.mayBeHidden(own.message))) return turn;
    return turn.flatMap((own) => {
      const group = this.groups.get(own);
      return !group ? own : group.last === own ? group.sent : [];
    });
  }

  /** The UI copies for a turn that the resend leaves with these messages. `masked` gives them as they are recorded. */
  copiesFor({ stored: turn, sent }: TurnPair, masked: () => SentTurn, isUnchanged: IsUnchanged): Proposed[] {
    if (!sent.some((own) => this.groups.get(own)?.ui)) return [];
    const recorded = masked();
    return sent.flatMap((own, index) => {
      const group = this.groups.get(own);
      if (!group?.ui || group.last !== own) return [];
      // The steps may have been recorded anew since the redaction, so that the turn has no masked copy to compare with.
      if (this.hidden.maskedUi.inPlaceOf(group.ui)) return [];
      const start = index + 1 - group.messages.length;
      if (start < 0) return [];
      let isChanged = false;
      const messages = recorded.slice(start, start + group.messages.length).map(({ message }, offset) => {
        const entry = turn.messages[start + offset];
        if (entry && isUnchanged(entry, message)) return this.stored.get(entry.revision);
        isChanged = true;
        return message;
      });
      return saveUiCopy(this.state, turn, { ui: group.ui, start, messages, isChanged }, this.stored);
    });
  }

  private respell(sent: SentTurn): SentTurn {
    const sentTurns = groupNeighbours(sent, (_, { message }) => message.role !== 'user');
    let from = 0;
    return sentTurns.flatMap((sentTurn) => {
      const at = this.find(sentTurn, from);
      if (at !== undefined) from = at + 1;
      const isLast = sentTurn === sentTurns.at(-1);
      const respelled = this.respellTurn(sentTurn, at === undefined ? undefined : this.turns[at], isLast);
      const named = this.turnNamedBy(sentTurn[0]!.message, isLast);
      if (named) this.namedTurns.set(respelled[0]!, named);
      return respelled;
    });
  }

  private respellTurn(sent: SentTurn, stored: Turn | undefined, isLast: boolean): SentTurn {
    const first = sent[0]!;
    const turn = stored && new UiTurn(this.state, stored, this.stored);
    if (first.message.role !== 'user') turn?.skipQuestion();
    const isStep = ({ message }: NewMessage): boolean => isReplyRole(message) && isModelMessage(message);
    const runs = groupNeighbours(sent, (before, own) => isStep(before) && isStep(own));
    const respelled = runs.flatMap((run) => {
      const messages = run.map(({ message }) => message);
      const respelling = respellingOf(messages, turn, isLast && run.at(-1) === sent.at(-1));
      const isWhole = respelling.ui !== undefined && respelling.messages[0] === respelling.ui;
      return isWhole ? this.wholeUiMessage(run[0]!) : this.standIns(run, respelling);
    });

    // The SDK gives the model nothing of a reply that has only unanswered calls. The aligner counts messages, so the
    // gap would shift all that follows.
    const lacksReply =
      !isLast && sent.length === 1 && first.message.role === 'user' && isModelMessage(first.message);
    return turn && lacksReply
      ? [...respelled, ...this.standIns([], turn.modelReply([], false), first)]
      : respelled;
  }

  /**
   * The stored turn whose question has this one's id. Some apps number the messages of each request anew, so the words
   * must agree too, except in the last question, which the user may have edited.
   */
  private turnNamedBy(question: Message, isLast: boolean): Turn | undefined {
    const id = question.role === 'user' && uiIdOf(question);
    const found = (id && this.index.get(`id ${id}`)) || [];
    const turn = found.length === 1 ? this.turns[found[0]!] : undefined;
    return isLast || this.mayOpen(turn, question) ? turn : undefined;
  }

  /**
   * For a UI message that no stored steps stand in for, so that it may be recorded whole. An old tab sends one after a
   * rewind or a regenerate, and it must not bring back what was redacted meanwhile.
   */
  private wholeUiMessage(sent: NewMessage): SentTurn {
    const ui = this.hidden.maskedUi.inPlaceOf(sent.message) ?? sent.message;
    // A redaction that came before the UI copy was saved has left only masked steps, which are recognised one by one.
    const messages = ui === sent.message && this.hasHiddenStep(ui) ? stepMessagesOf(ui) : [ui];
    return this.standIns([{ ...sent, message: ui }], { messages, ui });
  }

  private hasHiddenStep(ui: Message): boolean {
    if (this.state.erasures.isEmpty || callIdsOf(ui).length === 0) return false;
    // A reply that was stored whole is recognised whole.
    if (this.hidden.possibleOriginals(ui).some(({ message }) => !message || isUi(message))) return false;
    return stepMessagesOf(ui).some((step) => hasCallIds(step) && this.mayBeHidden(step));
  }

  private mayBeHidden(message: Message): boolean {
    return this.hidden.possibleOriginals(message).length > 0;
  }

  /** Messages that were not sent take their path and other details from `like`. */
  private standIns(sent: SentTurn, respelling: Respelling, like = sent.at(-1)!): SentTurn {
    const bySent = new Map(sent.map((own) => [own.message, own]));
    const standIns = respelling.messages.map((message): NewMessage => {
      const { path, sentAt, model, finish, receipt } = like;
      const ofReply = message.role === 'assistant' ? { model, finish, receipt } : {};
      return bySent.get(message) ?? { message, path, sentAt, ...ofReply };
    });
    const group = { ...respelling, sent, last: standIns.at(-1) };
    for (const standIn of standIns) this.groups.set(standIn, group);
    return standIns;
  }

  /** The stored turn that a resent one is a copy of, as an index in `turns` from `from` on. */
  private find(sent: SentTurn, from: number): number | undefined {
    const messages = sent.map(({ message }) => message);
    const having = (keys: string[]): number[] =>
      keys.flatMap((key) => this.index.get(key) ?? []).filter((at) => at >= from);
    const [byId] = having(messages.flatMap((message) => (uiIdOf(message) ? `id ${uiIdOf(message)}` : [])));
    if (byId !== undefined) return byId;
    // Some providers number their calls anew in each turn, so a call's id alone proves nothing.
    const byCall = having(
      messages
        .flatMap(callIdsOf)
        .slice(0, 1)
        .map((id) => `call ${callDigest(id)}`),
    );
    return [...byCall, from].find((at) => this.mayOpen(this.turns[at], messages[0]!));
  }

  private mayOpen(turn: Turn | undefined, sent: Message): boolean {
    const [entry] = turn?.messages ?? [];
    if (!turn || !entry) return false;
    const question = this.stored.get(entry.revision);
    if (!question || sent.role !== 'user' || this.state.erasures.isErasedOrMasked(entry.revision))
      return true;
    if (sameMessage(question, sent)) return true;
    if (isUi(sent)) return isQuestionFrom(sent, question);
    const ui = savedIn(this.state, turn, this.stored).get(0)?.ui;
    return ui !== undefined && (sameMessage(ui, sent) || isQuestionFrom(ui, sent));
  }

  private keysOf(turn: Turn): Set<string> {
    const saved = Array.from(savedIn(this.state, turn, this.stored).values(), ({ ui }) => ui);
    const ids = [
      ...saved.map(uiIdOf),
      ...turn.messages.map(({ messageId }) => publicId(this.state, 'message', messageId)),
    ];
    const calls = [
      ...turn.messages.flatMap((entry) => entry.calls ?? []),
      ...saved.flatMap(callIdsOf).map(callDigest),
    ];
    return new Set([...ids.map((id) => `id ${id}`), ...calls.map((call) => `call ${call}`)]);
  }
}

/** `messages` is one message, or the ModelMessages of one reply. */
function respellingOf(messages: readonly Message[], turn: UiTurn | undefined, isLast: boolean): Respelling {
  const first = messages[0]!;
  if (!turn || !(isUi(first) || isModelMessage(first)))
    return { messages, ui: isUi(first) ? first : undefined };
  if (!isReplyRole(first)) return turn.question(first);
  return isUi(first) ? turn.uiReply(first) : turn.modelReply(messages, isLast);
}
