import type { ResponseOf } from '#contracts';
import { addPin, pinOf, removePin } from '#conversation';
import { runCounting } from '#threads';
import { type Call, Commits, eventOf, HandlesCommand, idempotent } from '../core/index.js';
import { type PinView, pinView } from './pin-view.js';

@HandlesCommand('addPin', { withoutStoredText: (answer, { text }) => ({ ...answer, text }) })
export class AddPinHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'addPin'>): Promise<PinView> {
    const { conversation, events } = await this.commits.write(call, {
      idempotent: idempotent('addPin', call.request),
      decide: ({ state }) => runCounting(() => addPin(state, call.request)),
    });
    return pinView(conversation, pinOf(eventOf(events, 'PinAdded')));
  }
}

@HandlesCommand('removePin')
export class RemovePinHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'removePin'>): Promise<ResponseOf<'removePin'>> {
    const { pinId } = call.request;
    await this.commits.change(call, {
      idempotent: idempotent('removePin', call.request),
      decide: ({ state }) => removePin(state, pinId),
    });
    return { pinId };
  }
}
