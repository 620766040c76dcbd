import { Injectable } from '@nestjs/common';
import type { Settings } from '#contracts';
import { endRepairs, expiredTurns, type Work } from '#conversation';
import { type Change, Commits } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import { completeErasures } from '../erasure/destroy-keys.js';
import { prepareExpiry } from '../erasure/expire.js';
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
    const decide = await this.prepare(conversation, work, settings, signal);
    const events = await this.commits.commit(conversation, actor, { decide });
    await completeErasures(this.ports.store, conversation.streams, events);
    for (const { type, data } of events) {
      if (type === 'RepairEnded') this.ports.signals.emit('repairEnded', { status: data.status });
    }
  }

  /** Does the slow part while others can still write, and answers the decision that records it. */
  private async prepare(
    conversation: Conversation,
    work: Work,
    settings: Settings,
    signal: AbortSignal,
  ): Promise<Change['decide']> {
    const { store, clock } = this.ports;
    const { state } = conversation;
    const { retention } = settings;
    switch (work.kind) {
      case 'summarize':
        return attemptSummary(this.ports, conversation, { target: work.target, settings, signal });
      case 'expire':
        return prepareExpiry(store.log, conversation, {
          keepSummaries: retention?.keepSummaries,
          expiredTurns: () =>
            expiredTurns(state, retention, { now: clock.now(), sighting: work.sighting }, work.beforeTurn),
        });
      case 'endRepairs':
        return () => endRepairs(state);
    }
  }
}
