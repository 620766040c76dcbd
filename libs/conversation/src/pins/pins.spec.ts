import { describe, expect, it } from 'vitest';
import { append, pin, redactTurns, rewind, turns } from '../testing/commands.js';
import { given, type Step } from '../testing/given.js';
import { removePin } from './pins.js';

describe('pins', () => {
  const unpin: Step = ({ state }) => removePin(state, 'pin_t_1');

  it('records a text with its size and the turn that it came from', () => {
    given(append(...turns(1)))
      .when(pin('No nuts', 1))
      .thenEvents({ type: 'PinAdded', tokens: 2, sourceTurn: 1, content: { text: 'No nuts' } });
  });

  it.each([
    ['erased', 1],
    ['retracted', 2],
    ['not there yet', 3],
  ])('refuses a source turn that is %s', (_, turn) => {
    given(append(...turns(1, 2)), redactTurns([1]), rewind({ toTurn: 1 }))
      .when(pin('No nuts', turn))
      .thenRefused('invalid_request', `sourceTurn: there is no turn ${turn}`);
  });

  it('refuses more than 1,000', () => {
    given(...Array.from({ length: 1000 }, () => pin('No nuts')))
      .when(pin('No milk'))
      .thenRefused('too_large', 'at most 1000 pins');
  });

  it('removes the named pin only', () => {
    const { head } = given(pin('No nuts'), pin('No milk'))
      .when(unpin)
      .thenEvents({ type: 'PinRemoved', pinId: 1 });
    expect(head.pins).toMatchObject([{ pinId: 2 }]);
  });

  it('refuses to remove a pin twice', () => {
    given(pin('No nuts'), unpin).when(unpin).thenRefused('not_found', 'no such pin');
  });
});
