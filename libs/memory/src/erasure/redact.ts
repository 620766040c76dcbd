import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { invalidField, type RequestOf, type ResponseOf } from '#contracts';
import {
  expectHistoryRevision,
  type Proposed,
  redactedTurns,
  redactText,
  redactTurns,
  toRuns,
} from '#conversation';
import { ApiCommand } from '../api/call.js';
import { Projector } from '../background/projector.js';
import { Commits } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { Ports } from '../ports.js';
import { changedAnswer } from '../turns/answers.js';
import { completeErasures } from './destroy-keys.js';
import { repairsAbout } from './repairs-about.js';
import { TextScan } from './text-scan.js';

export class Redact extends ApiCommand<'redact'> {}

@CommandHandler(Redact)
export class RedactHandler implements ICommandHandler<Redact> {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly projector: Projector,
  ) {}

  async execute({ call }: Redact): Promise<ResponseOf<'redact'>> {
    const { request, caller } = call;
    if ((request.turns === undefined) === (request.text === undefined))
      throw invalidField('text', 'give either turns or text.');
    const conversation = await this.conversations.get(call);
    const redaction = await this.prepare(conversation, request);
    const { erasures, inputErasures } = conversation.state;
    let followsErasure = false;
    const events = await this.commits.commit(conversation, caller.actor, {
      decide: () => {
        followsErasure = !erasures.isEmpty || !inputErasures.isEmpty;
        expectHistoryRevision(conversation.state, request.expectedHistoryRevision);
        return redaction();
      },
    });
    await completeErasures(this.ports.store, conversation.streams, events);
    // An earlier erasure may have taken some of the same text, and crashed before its keys went.
    if (followsErasure || events.length === 0) await this.projector.catchUp();
    await this.ports.store.keys.purged();
    return { ...changedAnswer({ conversation, events }), redactedTurns: redactedTurns(events) };
  }

  private async prepare(
    conversation: Conversation,
    { turns = [], text, reason }: RequestOf<'redact'>,
  ): Promise<() => Promise<Proposed[]>> {
    const { state } = conversation;
    if (text === undefined)
      return async () =>
        redactTurns(state, { turns, reason }, await repairsAbout(conversation, toRuns(turns)));
    const scan = new TextScan(this.ports.store, conversation, text);
    await scan.catchUp();
    return async () => {
      await scan.catchUp();
      return redactText(state, {
        text,
        reason,
        occurrences: scan.occurrences,
        receiptRevisions: scan.receiptRevisions,
      });
    };
  }
}
