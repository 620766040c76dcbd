import { Injectable } from '@nestjs/common';
import { callDigest } from '#conversation';
import { type Addressed, Conversations } from '../core/index.js';
import { scanTurns, type TurnView } from './turn-view.js';

/** What `listTurns` would say of the latest turn, with only its last messages. */
export interface TurnEnd {
  /** Empty where the conversation has no turn. */
  readonly turns: readonly TurnView[];
  readonly historyRevision: number;
  readonly isWhole: boolean;
  /** Whether any message of the turn makes or answers one of the calls. */
  readonly usesCall: (callIds: readonly string[]) => boolean;
}

/** Reads the end of the latest turn, which in a tool loop can have thousands of messages. */
@Injectable()
export class LatestTurn {
  constructor(private readonly conversations: Conversations) {}

  /** The caller must be known to have the scope `read`. */
  async end(call: Addressed, messageCount: number): Promise<TurnEnd> {
    const conversation = await this.conversations.get(call);
    const { head, transcript } = conversation.state;
    const { historyRevision } = head;
    const [turn] = transcript.standingBackFrom(Infinity);
    if (!turn) return { turns: [], historyRevision, isWhole: true, usesCall: () => false };

    const { messages } = turn;
    const end = { ...turn, messages: messages.slice(-messageCount) };
    const turns: TurnView[] = [];
    // An erasure takes all that a turn holds at the time, so it always takes the first message.
    for await (const view of scanTurns(conversation, [end]))
      turns.push({ ...view, erased: view.erased ?? messages[0]?.erased });
    return {
      turns,
      historyRevision,
      isWhole: messages.length <= messageCount,
      usesCall(callIds) {
        const digests = new Set(callIds.map(callDigest));
        const isSought = (digest: number): boolean => digests.has(digest);
        return messages.some(({ calls, results }) => calls?.some(isSought) || results?.some(isSought));
      },
    };
  }
}
