import { fieldPath, type RequestOf, type ResponseOf } from '#contracts';
import { appendMessages, claimForUser, type Proposed } from '#conversation';
import { Commits, HandlesCommand, idempotent, userIdOf } from '../core/index.js';
import type { Addressed, Call, Committed, Conversation } from '../core/index.js';
import { receiptRevisionOf } from '../receipts/receipt-log.js';
import { appendedAnswer } from './answers.js';
import { isReply, newMessages, withReasoningTokens } from './new-messages.js';

export interface AppendOptions {
  /** The path of these fields in the request, for errors. */
  readonly base?: readonly string[];
  /** Can refuse the events before they are stored. */
  readonly validate?: (conversation: Conversation, events: readonly Proposed[]) => Promise<void>;
}

/** Records the messages of a request. `buildContext` can begin with this too. */
export async function commitAppend(
  commits: Commits,
  call: Addressed & { readonly request: RequestOf<'appendMessages'> },
  { base = [], validate }: AppendOptions = {},
): Promise<Committed> {
  const { userId, receiptId, reasoningTokens, expectedHistoryRevision } = call.request;
  const sent = withReasoningTokens(await newMessages(call.request, { base }), reasoningTokens);
  return commits.write(call, {
    idempotent: idempotent('appendMessages', call.request),
    decide: async (conversation) => {
      const receipt = await receiptRevisionOf(conversation, receiptId, fieldPath([...base, 'receiptId']));
      const messages = receipt ? sent.map((added) => (isReply(added) ? { ...added, receipt } : added)) : sent;
      const events = [
        ...(await claimFor(conversation, userId)),
        ...appendMessages(conversation.state, { messages, expectedHistoryRevision }),
      ];
      await validate?.(conversation, events);
      return events;
    },
  });
}

export async function claimFor(conversation: Conversation, userId: string | undefined): Promise<Proposed[]> {
  return userId === undefined ? [] : claimForUser(await userIdOf(conversation), userId);
}

@HandlesCommand('appendMessages')
export class AppendMessagesHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'appendMessages'>): Promise<ResponseOf<'appendMessages'>> {
    return appendedAnswer(await commitAppend(this.commits, call));
  }
}
