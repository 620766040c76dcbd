import { Injectable } from '@nestjs/common';
import type { Settings } from '#contracts';
import { endRepairs, expiredTurns, expireTurns, type Proposed, type Work } from '#conversation';
import { Commits } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import { completeErasures } from '../erasure/destroy-keys.js';
import { repairsAbout } from '../erasure/repairs-about.js';
import { Ports } from '../ports.js';
import { attemptSummary } from '../summaries/make-summary.js';

/** The actor of the events that no caller asked for. */
const actor = 'system';

/** Does one piece of background work and records it. */
@Injectable()
export class Steps {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
  ) {}

  async take(conversation: Conversation, work: Work, settings: Settings, signal: AbortSignal): Promise<void> {
    const decide =
      work.kind === 'summarize'
        ? await attemptSummary(this.ports, conversation, { target: work.target, settings, signal })
        : () =>
            work.kind === 'expire'
              ? this.expire(conversation, work, settings)
              : endRepairs(conversation.state);
    const events = await this.commits.commit(conversation, actor, { decide });
    await completeErasures(this.ports.store, conversation.streams, events);
    for (const { type, data } of events) {
      if (type === 'RepairEnded') this.ports.signals.emit('repairEnded', { status: data.status });
    }
  }

  private async expire(
    conversation: Conversation,
    { sighting, beforeTurn }: Extract<Work, { kind: 'expire' }>,
    settings: Settings,
  ): Promise<Proposed[]> {
    const { state } = conversation;
    const { retention } = settings;
    const turns = expiredTurns(state, retention, { now: this.ports.clock.now(), sighting }, beforeTurn);
    return expireTurns(
      state,
      { turns, keepSummaries: retention?.keepSummaries },
      await repairsAbout(conversation, turns),
    );
  }
}
