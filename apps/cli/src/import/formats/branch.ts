import { invalidField } from '#contracts';

/** The nodes from the root to `leaf`. */
export function branchTo<Node>(leaf: Node | undefined, parentOf: (node: Node) => Node | undefined): Node[] {
  const branch = new Set<Node>();
  for (let node = leaf; node !== undefined; node = parentOf(node)) {
    if (branch.has(node)) throw invalidField('parent', 'the messages are linked in a circle.');
    branch.add(node);
  }
  return [...branch].reverse();
}

/** Of leaves that are equally new, the last in the file. */
export function newestLeaf<Node>(
  nodes: readonly Node[],
  parentOf: (node: Node) => Node | undefined,
  timeOf: (node: Node) => string | undefined,
): Node | undefined {
  const parents = new Set(nodes.map(parentOf));
  let newest: Node | undefined;
  for (const node of nodes) {
    if (parents.has(node)) continue;
    if (newest === undefined || (timeOf(node) ?? '') >= (timeOf(newest) ?? '')) newest = node;
  }
  return newest ?? nodes.at(-1);
}

export const otherBranches = 'messages on other branches';
