// Steps for specs about forks.
import { copyHistory } from '../forks/copy-history.js';
import { type ForkPoint, forkRange } from '../forks/fork-range.js';
import { startConversation } from '../profile/profile.js';
import { Past, type Step } from './given.js';

/** As the first step it takes revision 1, so turn n of `turns` has the revisions 2n and 2n + 1. */
export function start(tag: string): Step {
  return startConversation({ conversationId: tag, tag });
}

/** The events of a fork after its start. */
export function copy(source: Past, point: ForkPoint = {}): Step {
  return ({ state }) =>
    copyHistory(source.state, forkRange(source.state, point), state.head.tag).map((own) =>
      'reads' in own
        ? own.make({ event: source.events[own.reads - 1]!, json: source.contentOf(own.reads)! })
        : own,
    );
}

export function forkOf(source: Past, tag: string, point?: ForkPoint, ...later: Step[]): Past {
  return new Past([start(tag), copy(source, point), ...later]);
}
