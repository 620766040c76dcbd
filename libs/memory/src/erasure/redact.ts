import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { hasErrorCode, invalidField, type RequestOf, type ResponseOf } from '#contracts';
import {
  erase,
  type Erasure,
  expectHistoryRevision,
  redactedTurns,
  textRedaction,
  toRuns,
  turnRedaction,
} from '#conversation';
import { Pattern } from '#messages';
import { ApiCommand, type Call } from '../api/call.js';
import { Projector } from '../background/projector.js';
import { Commits, type Committed } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { userIdOf } from '../conversations/texts.js';
import { Ports } from '../ports.js';
import { Catalog } from '../profile/catalog.js';
import { changedAnswer } from '../turns/answers.js';
import { countErased } from './count-erased.js';
import { completeErasures } from './destroy-keys.js';
import { messageIdsOf, withQuotes } from './erase-quotes.js';
import { InputScan } from './input-scan.js';
import { QuoteIndex } from './quote-index.js';
import { repairsAbout } from './repairs-about.js';
import { TextScan } from './text-scan.js';

/** Says what is to go. It runs while writers wait, so the long reading is done before it. */
type Decision = () => Promise<Erasure>;

export class Redact extends ApiCommand<'redact'> {}

@CommandHandler(Redact)
export class RedactHandler implements ICommandHandler<Redact> {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly projector: Projector,
    private readonly catalog: Catalog,
  ) {}

  async execute({ call }: Redact): Promise<ResponseOf<'redact'>> {
    const { request, caller } = call;
    const { turns = [], reason } = request;
    const pattern = patternOf(request);
    const conversation = await this.conversations.get(call);
    const decide = pattern
      ? await this.prepareText(conversation, pattern, reason)
      : await this.prepareTurns(conversation, turns, reason);
    const own = await this.commit(conversation, caller.actor, () => {
      expectHistoryRevision(conversation.state, request.expectedHistoryRevision);
      return decide();
    });
    const answer = { ...changedAnswer(own), redactedTurns: redactedTurns(own.events) };
    const others = pattern ? [] : await this.eraseQuotesElsewhere(call, conversation);
    await this.ports.store.keys.purged();
    return { ...answer, erased: await countErased(this.ports.store.log, [own, ...others]) };
  }

  private async prepareText(conversation: Conversation, pattern: Pattern, reason: string): Promise<Decision> {
    const scan = new TextScan(this.ports.store, conversation, pattern);
    await scan.catchUp();
    await QuoteIndex.of(conversation);
    return async () => {
      await scan.catchUp();
      const { occurrences, receiptRevisions } = scan;
      return withQuotes(
        conversation,
        textRedaction(conversation.state, { pattern, reason, occurrences, receiptRevisions }),
      );
    };
  }

  private async prepareTurns(
    conversation: Conversation,
    turns: readonly number[],
    reason: string,
  ): Promise<Decision> {
    const { state } = conversation;
    const scan = new InputScan(this.ports.store.log, conversation);
    await scan.catchUp();
    await QuoteIndex.of(conversation);
    return async () => {
      const inputs = await scan.catchUp();
      const repairs = await repairsAbout(conversation, toRuns(turns));
      const redaction = turnRedaction(state, { turns, reason, inputs }, repairs);
      return withQuotes(conversation, redaction, { messageIds: messageIdsOf(state, turns) });
    };
  }

  /** The search tool spans a user's conversations, so any of them may quote these turns. */
  private async eraseQuotesElsewhere(
    { caller, request }: Call<'redact'>,
    conversation: Conversation,
  ): Promise<Committed[]> {
    const userId = await userIdOf(conversation);
    if (userId === undefined) return [];
    const messageIds = messageIdsOf(conversation.state, request.turns ?? []);
    const erasure: Erasure = { cause: 'redaction', reason: 'It quoted a redacted turn.', summaries: [] };
    const commits: Committed[] = [];
    for await (const other of this.catalog.list(caller.tenant, { userId })) {
      if (other.streams.events.id === conversation.streams.events.id) continue;
      try {
        if ((await QuoteIndex.of(other)).revisionsQuoting(messageIds).size === 0) continue;
        commits.push(
          await this.commit(other, caller.actor, () => withQuotes(other, erasure, { messageIds })),
        );
      } catch (error) {
        // It was deleted meanwhile.
        if (!hasErrorCode(error, 'not_found')) throw error;
      }
    }
    return commits;
  }

  private async commit(conversation: Conversation, actor: string, decide: Decision): Promise<Committed> {
    const { state, streams } = conversation;
    let followsErasure = false;
    const events = await this.commits.commit(conversation, actor, {
      decide: async () => {
        followsErasure = !state.erasures.isEmpty || !state.inputErasures.isEmpty;
        return erase(state, await decide());
      },
    });
    await completeErasures(this.ports.store, streams, events);
    // An earlier erasure may have taken some of the same text, and crashed before its keys went.
    if (followsErasure || events.length === 0) await this.projector.catchUp();
    return { conversation, events };
  }
}

/** Undefined where the request names turns. */
function patternOf({ turns, text, loose }: RequestOf<'redact'>): Pattern | undefined {
  if ((turns === undefined) === (text === undefined))
    throw invalidField('text', 'give either turns or text.');
  if (text === undefined) {
    if (loose) throw invalidField('loose', 'says how to match a text. Leave it out with turns.');
    return undefined;
  }
  const pattern = new Pattern(text, { loose });
  if (pattern.isEmpty)
    throw invalidField('text', 'has only spaces and dashes, which loose ignores. Leave loose out.');
  return pattern;
}
