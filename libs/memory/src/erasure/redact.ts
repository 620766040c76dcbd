import { invalidField, type RequestOf, type ResponseOf, TurnlogError } from '#contracts';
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
import type { ConversationStreams } from '#store';
import { Catalog } from '../catalog/catalog.js';
import { Conversations, HandlesCommand, Ports, userIdOf } from '../core/index.js';
import type { Call, Committed, Conversation } from '../core/index.js';
import { changedAnswer } from '../turns/answers.js';
import { countErased } from './count-erased.js';
import { idsErasedWith, messageIdsOf, withQuotes } from './erase-quotes.js';
import { completeAllErasures, Eraser } from './eraser.js';
import { InputScan } from './input-scan.js';
import { QuoteIndexes } from './quote-index.js';
import { eraseQuotesAmong } from './quotes-elsewhere.js';
import { repairsAbout } from './scan-contents.js';
import { TextScan } from './text-scan.js';

/** Says what to erase. It runs under the lock, so the long reading is done before it. */
type Decision = () => Promise<Erasure>;

@HandlesCommand('redact')
export class RedactHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly eraser: Eraser,
    private readonly catalog: Catalog,
    private readonly quotes: QuoteIndexes,
  ) {}

  async execute(call: Call<'redact'>): Promise<ResponseOf<'redact'>> {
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
    const later = pattern ? [] : await this.eraseQuotesElsewhere(call, conversation);
    await this.ports.store.keys.purged();
    const commits = [own, ...later];
    const events = commits
      .filter((commit) => commit.conversation.streams.events.id === conversation.streams.events.id)
      .flatMap((commit) => commit.events);
    return {
      ...changedAnswer({ conversation, events }),
      redactedTurns: redactedTurns(events),
      erased: await countErased(commits),
    };
  }

  private async prepareText(conversation: Conversation, pattern: Pattern, reason: string): Promise<Decision> {
    const scan = new TextScan(conversation, pattern);
    await scan.catchUp();
    await this.quotes.of(conversation, 'all');
    return async () => {
      await scan.catchUp();
      const { occurrences, receiptRevisions } = scan;
      const redaction = textRedaction(conversation.state, { pattern, reason, occurrences, receiptRevisions });
      return withQuotes(conversation, redaction, { index: await this.quotes.of(conversation, 'all') });
    };
  }

  private async prepareTurns(
    conversation: Conversation,
    turns: readonly number[],
    reason: string,
  ): Promise<Decision> {
    const { state } = conversation;
    const scan = new InputScan(conversation);
    await scan.catchUp();
    await this.quotes.of(conversation, 'all');
    return async () => {
      const inputs = await scan.catchUp();
      const repairs = await repairsAbout(conversation, toRuns(turns));
      const redaction = turnRedaction(state, { turns, reason, inputs }, repairs);
      const index = await this.quotes.of(conversation, 'all');
      return withQuotes(conversation, redaction, { index, ids: messageIdsOf(state, turns) });
    };
  }

  /** The memory tools span a user's conversations, so any of them may quote these turns. */
  private async eraseQuotesElsewhere(
    { caller, request }: Call<'redact'>,
    conversation: Conversation,
  ): Promise<Committed[]> {
    const commits: Committed[] = [];
    const commit = async (other: Conversation, decide: Decision): Promise<void> => {
      commits.push(await this.commit(other, caller.actor, decide));
    };
    try {
      const userId = await userIdOf(conversation);
      if (userId === undefined) return [];
      const among: ConversationStreams[] = [];
      for await (const streams of this.catalog.streams(caller.tenant, { userId })) among.push(streams);
      const ids = idsErasedWith(conversation.state, request.turns ?? []);
      await eraseQuotesAmong({ quotes: this.quotes, conversations: this.conversations, commit }, among, ids);
      return commits;
    } catch (error) {
      throw unfinished(error);
    }
  }

  private async commit(conversation: Conversation, actor: string, decide: Decision): Promise<Committed> {
    const { state } = conversation;
    let followsErasure = false;
    const events = await this.eraser.commit(conversation, actor, async () => {
      followsErasure = !state.erasures.isEmpty || !state.inputErasures.isEmpty;
      return erase(state, await decide());
    });
    // An earlier erasure may have taken some of the same text, and crashed before its keys went.
    if (followsErasure) await completeAllErasures(conversation);
    return { conversation, events };
  }
}

/** For a failure that comes after the named turns are erased. */
function unfinished(cause: unknown): TurnlogError {
  const { code, message } =
    cause instanceof TurnlogError ? cause : new TurnlogError('internal', 'The server log has the cause.');
  const detail =
    "The turns are erased in this conversation, but the user's other conversations may still quote them. " +
    `${message} Repeat the call, without expectedHistoryRevision, to mask those quotes. It will count only them.`;
  return new TurnlogError(code, detail, {}, { cause });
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
