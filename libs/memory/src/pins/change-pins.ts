import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { addPin, pinOf, removePin } from '#conversation';
import { ApiCommand } from '../api/call.js';
import { countInSteps } from '../api/count-in-steps.js';
import { Commits, eventOf } from '../conversations/commits.js';
import { idempotent } from '../conversations/idempotency.js';
import { pinView, type PinView } from './pin-view.js';

export class AddPin extends ApiCommand<'addPin'> {}

@CommandHandler(AddPin)
export class AddPinHandler implements ICommandHandler<AddPin> {
  constructor(private readonly commits: Commits) {}

  async execute({ call }: AddPin): Promise<PinView> {
    const { conversation, events } = await this.commits.write(call, {
      idempotent: idempotent('addPin', call.request),
      decide: ({ state }) => countInSteps(() => addPin(state, call.request)),
    });
    return pinView(conversation, pinOf(eventOf(events, 'PinAdded')));
  }
}

export class RemovePin extends ApiCommand<'removePin'> {}

@CommandHandler(RemovePin)
export class RemovePinHandler implements ICommandHandler<RemovePin> {
  constructor(private readonly commits: Commits) {}

  async execute({ call }: RemovePin): Promise<ResponseOf<'removePin'>> {
    const { pinId } = call.request;
    await this.commits.change(call, {
      idempotent: idempotent('removePin', call.request),
      decide: ({ state }) => removePin(state, pinId),
    });
    return { pinId };
  }
}
