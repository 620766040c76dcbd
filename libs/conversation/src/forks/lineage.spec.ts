import { describe, expect, it } from 'vitest';
import { append, rewind, turns } from '../testing/commands.js';
import { forkOf, start } from '../testing/forks.js';
import { Past } from '../testing/given.js';
import { familyOf, lastSharedTurn, originOf, ownIdOf } from './lineage.js';

const root = new Past([start('r'), append(...turns(1, 6))]);
const child = forkOf(root, 'c', { toTurn: 4 }, append(...turns(5, 7)));
const [early, late] = [forkOf(child, 'e', { toTurn: 2 }), forkOf(child, 'l', { toTurn: 6 })];

describe('in a family', () => {
  it('all have the same name for it, which no other conversation has', () => {
    const names = [root, child, late, new Past([start('x')])].map(({ state }) => familyOf(state));
    expect(names).toEqual(['r.0', 'r.0', 'r.0', 'x.0']);
  });

  it('a copy of a copy names the first', () => {
    expect([2, 11].map((revision) => originOf(late.state, revision))).toEqual([
      { tag: 'r', revision: 2 },
      { tag: 'c', revision: 11 },
    ]);
  });

  it.each([
    ['a fork and its source', child, root, 4],
    ['a fork of a fork and the root', late, root, 4],
    ['a fork of a fork and its source', late, child, 6],
    ['two forks', early, late, 2],
    [
      'a fork that went on from an earlier turn',
      forkOf(child, 'g', { toTurn: 2 }, append(...turns(3, 9))),
      root,
      2,
    ],
    ['a fork that was rewound', forkOf(root, 'w', { toTurn: 4 }, rewind({ toTurn: 1 })), root, 4],
  ])('%s share their first turns', (_, a, b, turn) => {
    expect([lastSharedTurn(a.state, b.state), lastSharedTurn(b.state, a.state)]).toEqual([turn, turn]);
  });

  it("a fork knows its ancestors' ids for what it copied", () => {
    const ids = ['msg_r_2', 'msg_c_11', 'msg_r_11', 'msg_x_2'].map((id) => ownIdOf(late.state, id));
    expect(ids).toEqual(['msg_l_2', 'msg_l_11', undefined, undefined]);
  });

  it('the ancestors of a fork do not grow with forks that added nothing to it', () => {
    const last = ['a', 'b', 'c', 'd'].reduce((source, tag) => forkOf(source, tag, { toTurn: 2 }), root);
    expect(last.state.head.fork?.ancestors.map(({ tag }) => tag)).toEqual(['r', 'c']);
  });
});
